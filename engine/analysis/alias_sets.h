#pragma once

#include <cstdint>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// A set of arrays, one bit each. Arrays past the 64th share bits, which only loses precision.
using ArraySet = uint64_t;
inline constexpr ArraySet kAnyArray = ~ArraySet{0};

/// Which arrays each address can point into, in a graph of any form.
class AliasSets {
 public:
  explicit AliasSets(const Graph& graph) : AliasSets(graph, graph.aliasing) {}
  AliasSets(const Graph& graph, const Aliasing& assumed);

  ArraySet behind(Value address) const;
  /// The arrays that a node can read or write; empty for one that does neither.
  ArraySet touched_by(NodeId id) const;
  /// Whether the two can name one array, and one of them writes.
  bool conflict(NodeId a, NodeId b) const;
  /// Whether it is a load from arrays that nothing writes.
  bool reads_constant_memory(NodeId id) const {
    return is_load(graph_[id].op) && (touched_by(id) & written_) == 0;
  }

 private:
  const Graph& graph_;
  Aliasing aliasing_;
  std::vector<ArraySet> sets_;
  ArraySet written_ = 0;
};

}  // namespace graft
