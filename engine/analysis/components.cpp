#include "engine/analysis/components.h"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace graft {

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
