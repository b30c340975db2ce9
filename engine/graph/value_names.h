#pragma once

#include <span>
#include <vector>

#include "engine/graph/value.h"

namespace graft {

/// The numbers by which netlists call the values of a graph. They are the nodes' places until a
/// trace begins; from then on a value keeps its number when nodes move.
struct ValueNames {
  bool traced = false;
  std::vector<uint32_t> of_node;
  uint32_t next = 0;  // of the first node past `of_node`

  uint32_t of(size_t id) const {
    return id < of_node.size() ? of_node[id] : next + static_cast<uint32_t>(id - of_node.size());
  }

  /// For a graph of `size` nodes, in which each old node is at its new id, or is gone if that is
  /// kNoNode. The other nodes get unused numbers.
  ValueNames moved(std::span<const NodeId> new_ids, size_t size) const {
    if (!traced) return {};
    ValueNames names{true, std::vector<uint32_t>(size, kNoNode), of(new_ids.size())};
    for (size_t id = 0; id < new_ids.size(); ++id) {
      if (new_ids[id] != kNoNode) names.of_node[new_ids[id]] = of(id);
    }
    for (uint32_t& name : names.of_node) {
      if (name == kNoNode) name = names.next++;
    }
    return names;
  }
};

}  // namespace graft
