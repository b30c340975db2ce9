#include "engine/analysis/recurrences.h"

#include <algorithm>

#include "engine/analysis/components.h"

namespace graft {

Recurrences::Recurrences(const Graph& graph) : depths_(graph.size()) {
  Arcs arcs;
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (const Value value : graph.operands(id)) {
      if (value.is_wire()) arcs.emplace_back(id, value.node());
    }
  }
  components_ = strong_components(graph.size(), arcs);
  for (const auto& [user, used] : arcs) {
    if (graph[user].op == Op::prev || components_[user] != components_[used]) continue;
    depths_[user] = std::max(depths_[user], depths_[used] + (is_wiring(graph[user].op) ? 0 : 1));
  }
}

}  // namespace graft
