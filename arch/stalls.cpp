#include "arch/stalls.h"

#include <map>

namespace graft {

std::vector<OrderEdge> unprotected_edges(const Graph& graph, const Mapping& mapping,
                                         Draining draining) {
  std::vector<OrderEdge> edges = order_edges(graph);
  const StallOrder order(graph, mapping);
  std::map<std::pair<NodeId, int>, std::vector<int>> reached;
  std::erase_if(edges, [&](const OrderEdge& edge) {
    if (edge.kind == OrderEdge::Kind::before_return && draining == Draining::always) return true;
    // The edge may start in the first round of a run and end in the last.
    const auto [entry, fresh] = reached.try_emplace({edge.from, edge.distance});
    if (fresh) entry->second = order.first_rounds_after(edge.from, 0, edge.distance);
    return entry->second[edge.to] <= edge.distance;
  });
  return edges;
}

}  // namespace graft
