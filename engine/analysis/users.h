#pragma once

#include <span>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// The nodes that use each value, in program order and once for each use.
class Users {
 public:
  explicit Users(const Graph& graph);

  std::span<const NodeId> of(NodeId id) const {
    return {users_.data() + starts_[id], users_.data() + starts_[id + 1]};
  }
  NodeId size() const { return static_cast<NodeId>(starts_.size() - 2); }

 private:
  std::vector<uint32_t> starts_;
  std::vector<NodeId> users_;
};

}  // namespace graft
