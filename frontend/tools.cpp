#include "frontend/tools.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "support/error.h"

namespace graft::frontend {

Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

std::string require_tool(const Source& source, const std::string& name, int preferred,
                         std::string_view package) {
  if (const auto path = find_tool(name, preferred)) return *path;
  throw Error(fmt::format("{}: reading this needs {}, which is not on PATH; install the package {}",
                          source.name, name, package));
}

std::string output_of(ToolResult result, const Source& source, std::string_view tool) {
  if (result.succeeded) return std::move(result.output);
  constexpr size_t kShownErrorBytes = 4000;
  std::string errors = result.errors.substr(0, kShownErrorBytes);
  errors.erase(errors.find_last_not_of('\n') + 1);
  boost::replace_all(errors, "<stdin>", source.name);
  throw Error(fmt::format("{}: {} rejects it:\n{}", source.name, tool, errors));
}

}  // namespace graft::frontend
