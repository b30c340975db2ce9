#include "engine/analysis/recurrences.h"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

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

std::vector<uint32_t> strong_components(uint32_t vertices, const Arcs& arcs) {
  std::vector<uint32_t> components(vertices);
  if (vertices == 0) return components;
  const boost::compressed_sparse_row_graph<> graph(boost::edges_are_unsorted_multi_pass,
                                                   arcs.begin(), arcs.end(), vertices);
  boost::strong_components(graph, boost::make_iterator_property_map(
                                      components.begin(), get(boost::vertex_index, graph)));
  return components;
}

}  // namespace graft
