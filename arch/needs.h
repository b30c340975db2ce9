// What a mapping asks of hardware beyond the shipped array `plain`, which Neura's stack can run.
#pragma once

#include <string>
#include <vector>

#include "engine/analysis/ordering.h"
#include "engine/graph/mapping.h"

namespace graft {

struct Needs {
  std::vector<std::string> capabilities;  // the keys that it would break, in alphabetical order
  std::vector<std::string> units;         // that no tile of `plain` has, in the same order

  bool empty() const { return capabilities.empty() && units.empty(); }
  /// For a function with several mappings.
  void add(const Needs& other);
  /// One line for a report, which also says how to do without them.
  std::string text() const;
};

/// Of a mapped or placed graph. The caller of staged form adds the capability "sequencer".
Needs needs_of(const Graph& graph, const Mapping& mapping);

// Which ops keep their order on an array without lock step.

/// Whether stores that have stalled past the return still act. An array drains, but Zeonica stops
/// at once on a return_value, and 100 cycles after a return_void.
enum class Draining : uint8_t { always, never };

/// The order edges that stalls could break, because no chain of wires and shared tiles keeps them.
std::vector<OrderEdge> unprotected_edges(const Graph& graph, const Mapping& mapping,
                                         Draining draining = Draining::always);

}  // namespace graft
