#include "rtl/shortage.h"

#include <fmt/format.h>

namespace graft::rtl {

void fail_too_small(const Graph& graph, NodeId id, std::string_view what, Shortage shortage) {
  try {
    graph.fail(id, fmt::format("{}: the hardware has {}; raise that with --size {}={}", what,
                               shortage.has, shortage.name, shortage.needed));
  } catch (const Error& located) {
    throw TooSmall(located, shortage);
  }
}

}  // namespace graft::rtl
