// How a kernel is refused for which the hardware is too small.
#pragma once

#include <string_view>

#include "arch/hardware_sizes.h"
#include "engine/graph/graph.h"
#include "support/error.h"

namespace graft::rtl {

/// A size of which a kernel needs more.
struct Shortage {
  std::string_view name;
  int has = 0;
  size_t needed = 0;
};

struct TooSmall : Error {
  TooSmall(const Error& error, Shortage lacking) : Error(error), shortage(lacking) {}
  Shortage shortage;
};

/// Throws a TooSmall at the op: "WHAT: the hardware has 3; raise that with --size indices=4".
[[noreturn]] void fail_too_small(const Graph& graph, NodeId id, std::string_view what,
                                 Shortage shortage);

}  // namespace graft::rtl
