#pragma once

#include <climits>
#include <vector>

#include "arch/array.h"
#include "engine/analysis/alias_sets.h"

namespace graft {

inline constexpr int kNoBound = INT_MAX;

/// What a graph costs on an array, as far as that is known without mapping it.
struct Cost {
  int ii = kNoBound;  // the bound on II; kNoBound if the array cannot run the graph
  size_t ops = 0;
  size_t routes = 0;
  int least_ii = 0;  // that the number of ops allows
  /// The cycles that a round needs at the bottleneck: the slowest recurrences, or the ops that
  /// share a few tiles.
  double pace = 0;
  std::vector<NodeId> critical;  // the ops of the bottleneck
};

/// The values that must reach an op: one for each wire, and for each feed of a reserve.
size_t route_count(const Graph& graph);

/// How many ops could store, fault or return in the rounds after the return. Only in lock step
/// does a schedule keep them from it for free.
size_t late_hazards(const Graph& graph);

/// Of a legal graph.
Cost cost_of(const Graph& graph, const Array& array);

}  // namespace graft
