#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "engine/analysis/users.h"

namespace graft {

/// The users of each value in a graph that is being rewritten. A list may still name a node that
/// no longer uses the value.
class UserLists {
 public:
  explicit UserLists(const Graph& graph) : first_(graph) {}

  void add(NodeId used, NodeId user) { later_[used].push_back(user); }

  template <typename Visit>
  void for_each(NodeId used, const Visit& visit) const {
    if (used < first_.size()) {
      for (const NodeId user : first_.of(used)) visit(user);
    }
    if (const auto found = later_.find(used); found != later_.end()) {
      for (const NodeId user : found->second) visit(user);
    }
  }

 private:
  Users first_;
  std::unordered_map<NodeId, std::vector<NodeId>> later_;
};

}  // namespace graft
