// Modulo placement and routing. Every graph given here must be legal (see `legalize`).
#pragma once

#include <climits>
#include <functional>
#include <string_view>

#include "arch/array.h"
#include "engine/analysis/alias_sets.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft {

struct MapProgress {
  std::string_view stage;  // "mapping" or "refuting"
  int ii = 0;
  int lower_bound = 0;
};

struct MapOptions {
  double effort = 1;        // scales every step budget
  int max_ii = 0;           // if not 0: above this II, give up without throwing
  bool prove = true;        // whether to spend steps on refuting the IIs below the one found
  int useful_ii = INT_MAX;  // of a mapping above this only the II counts: no proof, no polish
  std::function<void(const MapProgress&)> progress;  // called on the caller's thread
};

/// IIs below which no mapping exists.
struct IIBound {
  int recurrence = 1;  // from cycles of wires and order edges
  int resource = 1;    // from the ops for each class of tile
  int ii = 1;          // at least both: it also counts fan-out and the distance between units
};

struct MapResult {
  Mapping mapping;
  int lower_bound = 0;   // every smaller II is impossible
  bool optimal = false;  // mapping.ii == lower_bound
  int length = 0;        // the cycles from the first op of a round to its return
  double stalls = 0;     // the cycles that each round is expected to wait for a scratchpad

  /// The cycles from one round to the next. Whatever compares mappings goes by this.
  double pace() const { return mapping.ii + stalls; }
  /// False only where MapOptions::max_ii was set.
  bool found() const { return mapping.ii != 0; }
};

/// Takes microseconds. Throws an Error if the graph is not in predicate form or an op has no unit.
IIBound ii_bound(const Graph& graph, const Array& array);

/// The mapping with the lowest pace found, the same for every number of threads. Throws an Error
/// that says why if there is none.
MapResult map_graph(const Graph& graph, const Array& array, const MapOptions& options = {});

}  // namespace graft
