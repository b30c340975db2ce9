#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// The cycles of a graph, and how late in them each value comes.
class Recurrences {
 public:
  explicit Recurrences(const Graph& graph);

  bool on_one_cycle(Value a, Value b) const {
    return a.is_wire() && b.is_wire() && components_[a.node()] == components_[b.node()];
  }
  /// The most ops between a `prev` edge and this value, along its cycles.
  int depth(Value value) const { return value.is_wire() ? depths_[value.node()] : 0; }

 private:
  std::vector<uint32_t> components_;
  std::vector<int> depths_;
};

using Arcs = std::vector<std::pair<uint32_t, uint32_t>>;

/// The strong component of each vertex. An arc never leads to a component of a higher number.
std::vector<uint32_t> strong_components(uint32_t vertices, const Arcs& arcs);

}  // namespace graft
