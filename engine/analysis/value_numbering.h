#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>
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
  NodeId first_like(NodeId id) const { return is_repeat_[id] ? firsts_.find(id)->second : id; }

 private:
  uint64_t describe(const Graph& graph, NodeId id, std::vector<Value>& key) const;

  std::vector<bool> is_repeat_;
  boost::unordered_flat_map<NodeId, NodeId> firsts_;  // of each repeat
};

}  // namespace graft
