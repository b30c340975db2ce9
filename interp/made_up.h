#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "engine/analysis/alias_sets.h"
#include "engine/graph/graph.h"
#include "interp/arguments.h"
#include "interp/run.h"

namespace graft {

struct MadeUpOptions {
  size_t count = 6;  // at most; more only to reach a loop or a store, or to let arrays overlap
  uint64_t seed = 1;
  size_t edge_count = 6;  // at most so many more, with the limits of each type, NaN and the like
  bool allows_partial = false;  // whether a run that does not end is better than none
};

/// Seeded inputs on which `reference` returns without a fault, each with that outcome as what it
/// expects. The first is a typical one, which enters the most loops. Empty if none was found.
/// Throws an Error for a graph that has an op without a meaning, or globals that the interpreter
/// cannot hold.
std::vector<Run> make_up_runs(const Graph& reference, const MadeUpOptions& options = {});

// The loops and stores that runs did not reach. A check by those runs says nothing of them.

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
