#pragma once

#include <span>
#include <utility>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// The nodes that repeat an earlier one: the same op and type, on the same operands. Operands that
/// are twins count as the same, unless they access memory.
class ValueNumbering {
 public:
  /// Looks only at the nodes whose ops are listed.
  ValueNumbering(const Graph& graph, std::span<const Op> ops);

  /// The first node like this one, which may be itself.
  NodeId first_like(NodeId id) const;

 private:
  struct Candidate;

  void describe(const Graph& graph, const Candidate& candidate, std::vector<Value>& key) const;

  std::vector<std::pair<NodeId, NodeId>> repeats_;  // sorted
};

}  // namespace graft
