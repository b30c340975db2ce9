#include "view/infer_array.h"

#include <fmt/core.h>

#include <algorithm>

#include "arch/legality.h"
#include "support/error.h"

namespace graft::view {
namespace {

constexpr size_t kMaxIdleTilesToPair = 24;

bool fits(const Graph& graph, const Mapping& mapping, const Array& array) {
  try {
    check_mapping(graph, mapping, array);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// A route starts in its producer's last cycle.
Latencies infer_latencies(const Graph& graph, const Mapping& mapping) {
  Latencies latencies;
  for (const Route& route : mapping.routes) {
    Value value = graph.operand(route.user, route.operand);
    if (graph.op(value) == Op::prev) value = graph.operand(value.node(), route.feed);
    if (!value.is_wire() || route.hops.empty()) continue;
    const NodeId producer = graph.owner(value.node());
    const int64_t cycles = int64_t{route.hops[0].time} - mapping.placements[producer].time + 1;
    latencies.named[graph.info(producer).name] =
        static_cast<int>(std::clamp<int64_t>(cycles, 1, Array::kMaxLatency));
  }
  return latencies;
}

/// Each tile has the units of the ops that are placed on it.
Array bare_grid(const Graph& graph, const Mapping& mapping) {
  Tile model;
  model.registers = Array::kMaxRegisters;
  Array array(mapping.columns, mapping.rows, model);
  array.name = fmt::format("{}x{}, inferred", mapping.columns, mapping.rows);
  array.ctrl_mem_items = Array::kMaxControlItems;
  array.latencies = infer_latencies(graph, mapping);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const int tile = array.tile_at(mapping.placements[id]);
    if (tile < 0) continue;
    for (const std::string& unit : graph.info(id).units) array.tiles[tile].units.push_back(unit);
  }
  return array;
}

}  // namespace

std::optional<Array> infer_array(const Graph& graph, const Mapping& mapping) {
  if (std::min(mapping.columns, mapping.rows) < 1 ||
      std::max(mapping.columns, mapping.rows) > Array::kMaxSide) {
    return std::nullopt;
  }
  const Array& usual = default_array();
  if (mapping.columns == usual.columns && mapping.rows == usual.rows &&
      fits(graph, mapping, usual)) {
    return usual;
  }
  Array array = bare_grid(graph, mapping);
  std::vector<std::vector<size_t>> gaps(1);
  for (size_t tile = 0; tile < array.tiles.size(); ++tile) {
    if (array.tiles[tile].units.empty()) gaps.push_back({tile});
  }
  const size_t idle = gaps.size() - 1;
  for (size_t a = 1; idle <= kMaxIdleTilesToPair && a <= idle; ++a) {
    for (size_t b = a + 1; b <= idle; ++b) gaps.push_back({gaps[a][0], gaps[b][0]});
  }
  for (const std::vector<size_t>& missing : gaps) {
    for (const size_t tile : missing) array.tiles[tile].exists = false;
    for (const Topology topology : {Topology::mesh, Topology::king_mesh}) {
      array.connect(topology);
      if (fits(graph, mapping, array)) return array;
    }
    for (const size_t tile : missing) array.tiles[tile].exists = true;
  }
  return std::nullopt;
}

}  // namespace graft::view
