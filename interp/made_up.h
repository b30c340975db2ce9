#pragma once

#include <vector>

#include "engine/analysis/alias_sets.h"
#include "engine/graph/graph.h"
#include "interp/arguments.h"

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

}  // namespace graft
