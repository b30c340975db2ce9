#include "bench/suite/process.h"

#include <fmt/format.h>

#include "support/error.h"

namespace graft::bench {

ToolResult WorkFolder::run(const Words& words) const {
  ToolResult result = run_tool(words);
  if (result.succeeded) return result;
  throw Error(fmt::format("{} failed:\n{}", fmt::join(words, " "), result.errors));
}

}  // namespace graft::bench
