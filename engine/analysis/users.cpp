#include "engine/analysis/users.h"

#include <numeric>

namespace graft {

Users::Users(const Graph& graph) : starts_(size_t{graph.size()} + 2) {
  const auto for_each_use = [&](auto visit) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      for (const Value value : graph.operands(id)) {
        if (value.is_wire()) visit(value.node(), id);
      }
    }
  };
  for_each_use([&](NodeId used, NodeId) { ++starts_[used + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  users_.resize(starts_.back());
  for_each_use([&](NodeId used, NodeId user) { users_[starts_[used + 1]++] = user; });
}

}  // namespace graft
