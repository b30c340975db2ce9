#include "arch/legality.h"

#include <fmt/core.h>

#include <map>
#include <set>

namespace graft::spatial {
namespace {

class PlacementChecker {
 public:
  PlacementChecker(const Graph& graph, const Mapping& mapping, const Array& array)
      : graph_(graph),
        mapping_(mapping),
        array_(array),
        limits_(array.capabilities.steering.value()) {
    for (const Route& route : mapping.routes) routes_[{route.user, route.operand}] = &route;
  }

  void run() {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!is_wiring(graph_[id].op) && !is_everywhere(id)) check_tile(id);
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      for (uint32_t i = 0; !is_wiring(graph_[id].op) && i < graph_[id].operand_count; ++i) {
        if (graph_.operand(id, i).is_wire()) check_route(id, i);
      }
    }
  }

 private:
  [[noreturn]] void fail(NodeId id, const std::string& message) const {
    graph_.fail(id, fmt::format("{} {}", graph_.op_name(id), message));
  }

  std::string name_of(int tile) const { return array_.tile_name(tile); }
  int tile_of(NodeId id) const { return array_.tile_at(mapping_.placements[id]); }
  bool is_everywhere(NodeId id) const { return mapping_.is_on_every_tile(graph_, id); }

  void check_tile(NodeId id) {
    const Placement& place = mapping_.placements[id];
    if (place.tile < 0) fail(id, "is not placed");
    const int tile = tile_of(id);
    if (tile < 0)
      fail(id, fmt::format("is on ({}, {}), where {} has no tile", place.x, place.y, array_.name));
    const Op op = graph_[id].op;
    if (op == Op::true_steer || op == Op::false_steer || op == Op::merge || op == Op::carry ||
        op == Op::invariant || op == Op::order) {
      if (++flow_ops_[tile] > limits_.flow_ops_per_tile) {
        fail(id, fmt::format("is one flow op too many on {}, which holds {}", name_of(tile),
                             limits_.flow_ops_per_tile));
      }
      return;
    }
    if (!array_.runs(tile, graph_, id))
      fail(id, fmt::format("is on {}, which cannot run it", name_of(tile)));
    if (const auto [entry, added] = holders_.emplace(tile, id); !added) {
      fail(id, fmt::format("is on {}, which {} has taken", name_of(tile),
                           graph_.describe(entry->second)));
    }
  }

  void check_route(NodeId user, uint32_t operand) {
    Value value = graph_.operand(user, operand);
    if (graph_.op(value) == Op::prev && graph_[value.node()].operand_count == 1)
      value = graph_.operand(value.node(), 0);
    if (!value.is_wire() || graph_.op(value) == Op::prev) {
      fail(user, fmt::format("reads a reserve that has not one ctrl_mov from an op, as operand {}",
                             operand));
    }
    const auto route = routes_.find({user, operand});
    if (route == routes_.end()) fail(user, fmt::format("has no route for operand {}", operand));
    const NodeId producer = graph_.owner(value.node());
    int at = tile_of(is_everywhere(producer) ? user : producer);
    for (const Hop& hop : route->second->hops) {
      const bool is_link =
          hop.kind == Hop::Kind::link && hop.id >= 0 && hop.id < std::ssize(array_.links);
      if (!is_link || !array_.links[hop.id].exists || array_.links[hop.id].from != at) {
        fail(user,
             fmt::format("gets operand {} by {} {}, which is no link from {}", operand,
                         hop.kind == Hop::Kind::link ? "link" : "register", hop.id, name_of(at)));
      }
      std::set<Value>& values = carried_[hop.id];
      values.insert(value);
      if (std::ssize(values) > limits_.channels) {
        fail(user, fmt::format("gets operand {} by link {}, whose {} channels are taken", operand,
                               hop.id, limits_.channels));
      }
      at = array_.links[hop.id].to;
    }
    if (at != tile_of(user)) {
      fail(user, fmt::format("is on {}, but the route of operand {} ends on {}",
                             name_of(tile_of(user)), operand, name_of(at)));
    }
  }

  const Graph& graph_;
  const Mapping& mapping_;
  const Array& array_;
  const Capabilities::Steering limits_;
  std::map<std::pair<NodeId, uint32_t>, const Route*> routes_;
  std::map<int, NodeId> holders_;
  std::map<int, int> flow_ops_;
  std::map<int, std::set<Value>> carried_;
};

}  // namespace

void check_layout(const Graph& graph, const Mapping& mapping, const Array& array) {
  PlacementChecker(graph, mapping, array).run();
}

}  // namespace graft::spatial
