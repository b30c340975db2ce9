// The loops and stores that runs did not reach. A check by those runs says nothing of them.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "interp/run.h"

namespace graft {

struct IdleNodes {
  /// Those that never went round: the header's `block` in control-flow form, else a reserve or a
  /// loop_control. Steering form has none.
  std::set<NodeId> loops;
  std::set<NodeId> stores;

  bool empty() const { return loops.empty() && stores.empty(); }
  /// Drops what is not idle in `other` too. Returns whether there was any such node.
  bool keep_common(const IdleNodes& other);
};

/// Of one run, as far as it gets. The interpreter must have no mapping.
IdleNodes idle_nodes(const Interpreter& interpreter, const Arguments& arguments,
                     uint64_t step_limit);

/// What is idle in all the runs, such as "the loop on line 3". Empty without runs.
std::vector<std::string> never_acted(const Graph& graph, std::span<const Run> runs);

}  // namespace graft
