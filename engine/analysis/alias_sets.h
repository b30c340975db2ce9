#pragma once

#include <cstdint>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// A set of arrays, one bit each, and one more for each group of them that can overlap. Those past
/// the 64th share bits, which only loses precision.
using ArraySet = uint64_t;
inline constexpr ArraySet kAnyArray = ~ArraySet{0};

/// Whether the function must allow for two of its arrays to share an element that it writes. They
/// are numbered by argument, and then by global.
bool can_overlap(const Graph& graph, size_t a, size_t b);
/// The number of the array that an argument or a global is.
size_t array_number(const Graph& graph, const Immediate& array);
/// Whether a pointer that comes out of memory cannot point into this array, unless the function
/// itself has let out its address: a `restrict` argument, or a local.
bool is_private(const Graph& graph, size_t array);
/// Whether the global stands for the null pointer.
inline bool is_null(const Global& global) { return global.count == 0 && global.name == "null"; }
/// Whether an op can hand the address in this operand to something else than its own result.
bool lets_address_out(Op op, const OpInfo& info, size_t operand);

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
  void join_overlapping(const Aliasing& assumed, uint64_t next_bit);

  const Graph& graph_;
  std::vector<ArraySet> named_;  // for each argument, and then each global
  std::vector<ArraySet> sets_;
  ArraySet written_ = 0;
};

}  // namespace graft
