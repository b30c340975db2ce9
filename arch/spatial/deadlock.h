#pragma once

#include <optional>
#include <span>

#include "arch/spatial/netlist.h"

namespace graft::spatial {

struct Liveness {
  bool proved = false;  // no input leads to a deadlock, with these queues or any longer ones
  std::optional<uint32_t> full_queue;  // on the circle of waits of a deadlock that may be possible
};

/// Searches for a deadlock before the return, on any input, given the capacity of each queue.
Liveness check_liveness(const Netlist& netlist, std::span<const int> capacities);

}  // namespace graft::spatial
