#include "arch/legality.h"

#include <fmt/ranges.h>

#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "arch/fit.h"
#include "support/error.h"

namespace graft {
namespace {

enum class Resource : uint8_t { issue, finish, unit, link, reg, write_port, read_port };

/// Claims on one resource in one slot agree only if `what` and `when` do.
struct SlotClaim {
  int64_t what = 0;
  int64_t when = 0;
  NodeId op = kNoNode;
};

class MappingChecker {
 public:
  MappingChecker(const Graph& graph, const Mapping& mapping, const Array& array)
      : graph_(graph), mapping_(mapping), array_(array) {}

  void run() {
    check_outline();
    for (const Route& route : mapping_.routes) {
      if (!routes_.emplace(std::tuple(route.user, route.operand, route.feed), &route).second) {
        fail_whole("the mapping has two routes for one operand");
      }
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!is_wiring(graph_[id].op)) check_placement(id);
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!is_wiring(graph_[id].op)) check_operands(id);
    }
    for (const Misfit& misfit : misfits(graph_, array_)) {
      graph_.fail(misfit.node, describe(misfit, graph_, array_));
    }
    if (!routes_.empty()) fail_whole("the mapping has a route that leads to no operand");
  }

 private:
  [[noreturn]] void fail_whole(std::string_view message) const {
    throw Error(fmt::format("{}{}{}", graph_.file, graph_.file.empty() ? "" : ": ", message));
  }
  [[noreturn]] void fail(NodeId id, std::string_view message) const {
    graph_.fail(id, fmt::format("{} does not fit the array {}: {}", graph_.op_name(id), array_.name,
                                message));
  }

  std::string tile_name(int tile) const { return array_.tile_name(tile); }
  int tile_of(NodeId id) const { return array_.tile_at(mapping_.placements[id]); }
  int64_t finish_of(NodeId id) const {
    return int64_t{mapping_.placements[id].time} + array_.latencies.of(graph_, id) - 1;
  }

  std::string resource_name(Resource resource, int tile, int index) const {
    switch (resource) {
      case Resource::issue:
        return tile_name(tile);
      case Resource::finish:
        return "the output of " + tile_name(tile);
      case Resource::unit:
        return fmt::format("the unpipelined unit '{}' of {}", array_.latencies.unpipelined[index],
                           tile_name(tile));
      case Resource::link:
        return fmt::format("link {}", index);
      case Resource::reg:
        return fmt::format("register {} of {}", index, tile_name(tile));
      default:
        return fmt::format("the {} port of register file {} of {}",
                           resource == Resource::write_port ? "write" : "read", index,
                           tile_name(tile));
    }
  }

  void claim(Resource resource, int tile, int index, int64_t time, const SlotClaim& wanted) {
    const int64_t slot = time % mapping_.ii;
    const SlotClaim& held =
        claims_.try_emplace({resource, tile, index, slot}, wanted).first->second;
    if (held.what == wanted.what && held.when == wanted.when) return;
    fail(wanted.op,
         fmt::format("{} is already taken in slot {}, for {}", resource_name(resource, tile, index),
                     slot, graph_.describe(held.op)));
  }

  void check_outline() const {
    if (graph_.form != Form::predicate) fail_whole("only predicate form can have a mapping");
    if (mapping_.ii < 1 || mapping_.ii > array_.ctrl_mem_items) {
      fail_whole(fmt::format("II {} does not fit the array {}, whose ctrl_mem_items is {}",
                             mapping_.ii, array_.name, array_.ctrl_mem_items));
    }
    if (mapping_.placements.size() != graph_.size()) fail_whole("the mapping is of another graph");
  }

  void check_placement(NodeId id) {
    const Placement& place = mapping_.placements[id];
    if (place.tile < 0) fail(id, "it is placed on no tile");
    const int tile = tile_of(id);
    if (tile < 0) fail(id, fmt::format("there is no tile ({}, {})", place.x, place.y));
    if (place.time < 0) fail(id, fmt::format("its time is {}, before the start", place.time));
    const OpInfo& info = graph_.info(id);
    if (info.units.empty()) fail(id, "no unit runs it");
    for (const std::string& unit : info.units) {
      if (array_.tiles[tile].has(unit)) continue;
      fail(id, fmt::format("{} has no unit '{}'", tile_name(tile), unit));
    }
    claim(Resource::issue, tile, 0, place.time, {id, 0, id});
    claim(Resource::finish, tile, 0, finish_of(id), {id, 0, id});
    const std::vector<std::string>& unpipelined = array_.latencies.unpipelined;
    for (int unit = 0; unit < std::ssize(unpipelined); ++unit) {
      if (std::ranges::count(info.units, unpipelined[unit]) == 0) continue;
      for (int64_t time = place.time; time <= finish_of(id); ++time) {
        claim(Resource::unit, tile, unit, time, {id, time, id});
      }
    }
  }

  void check_operands(NodeId user) {
    const int64_t time = mapping_.placements[user].time;
    for (uint32_t operand = 0; operand < graph_[user].operand_count; ++operand) {
      const Value value = graph_.operand(user, operand);
      if (graph_.op(value) == Op::prev) {
        uint32_t feed = 0;
        for (const Value fed : graph_.operands(value.node())) {
          check_route(take_route(user, operand, feed++), fed, time + mapping_.ii);
        }
      } else if (value.is_wire()) {
        check_route(take_route(user, operand, 0), value, time);
      }
    }
  }

  const Route& take_route(NodeId user, uint32_t operand, uint32_t feed) {
    const auto entry = routes_.extract({user, operand, feed});
    if (!entry || entry.mapped()->hops.empty()) {
      fail(user, fmt::format("operand {} has no route", operand));
    }
    return *entry.mapped();
  }

  [[noreturn]] void fail_route(const Route& route, std::string_view message) const {
    fail(route.user, fmt::format("the route of operand {} {}", route.operand, message));
  }

  void check_route(const Route& route, Value value, int64_t deadline) {
    if (!value.is_wire() || is_wiring(graph_[graph_.owner(value.node())].op)) {
      fail_route(route, "does not start at an op");
    }
    const NodeId producer = graph_.owner(value.node());
    int tile = tile_of(producer);
    int64_t time = finish_of(producer);
    for (size_t i = 0; i < route.hops.size(); ++i, ++time) {
      const Hop& hop = route.hops[i];
      if (hop.time != time) fail_route(route, fmt::format("has a gap at time {}", time));
      const SlotClaim carried{value.node(), time, route.user};
      if (hop.kind == Hop::Kind::link) {
        tile = follow_link(route, hop, tile, carried);
      } else {
        hold_in_register(route, i, tile, carried);
      }
    }
    if (tile != tile_of(route.user) || time != deadline) {
      fail_route(route,
                 fmt::format("ends on {} at time {}, and is needed on {} at time {}",
                             tile_name(tile), time, tile_name(tile_of(route.user)), deadline));
    }
  }

  int follow_link(const Route& route, const Hop& hop, int tile, const SlotClaim& carried) {
    if (hop.id < 0 || hop.id >= std::ssize(array_.links) || !array_.links[hop.id].exists ||
        array_.links[hop.id].from != tile) {
      fail_route(route,
                 fmt::format("takes link {}, which does not leave {}", hop.id, tile_name(tile)));
    }
    claim(Resource::link, tile, hop.id, hop.time, carried);
    return array_.links[hop.id].to;
  }

  void hold_in_register(const Route& route, size_t i, int tile, const SlotClaim& carried) {
    const int reg = route.hops[i].tile_register;
    const int time = route.hops[i].time;
    if (reg < 0 || reg >= array_.tiles[tile].registers) {
      fail_route(route, fmt::format("takes register {}, which {} lacks", reg, tile_name(tile)));
    }
    claim(Resource::reg, tile, reg, time, carried);
    const auto stays = [&](const Hop& other) {
      return other.kind == Hop::Kind::reg && other.tile_register == reg;
    };
    const int file = reg / kRegistersPerFile;
    if (i == 0 || !stays(route.hops[i - 1])) {
      claim(Resource::write_port, tile, file, time, {reg, 0, route.user});
    }
    if (i + 1 == route.hops.size() || !stays(route.hops[i + 1])) {
      claim(Resource::read_port, tile, file, time, {reg, 0, route.user});
    }
  }

  const Graph& graph_;
  const Mapping& mapping_;
  const Array& array_;
  std::map<std::tuple<NodeId, uint32_t, uint32_t>, const Route*> routes_;  // not yet checked
  std::map<std::tuple<Resource, int, int, int64_t>, SlotClaim> claims_;
};

std::optional<std::string> fault_of(const Graph& graph, const Mapping& mapping,
                                    const Array& array) {
  try {
    MappingChecker(graph, mapping, array).run();
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

/// The mapping with each link id read as a count of the links that exist.
std::optional<Mapping> with_gaps(Mapping mapping, const Array& array) {
  std::vector<int> ids;
  for (int id = 0; id < std::ssize(array.links); ++id) {
    if (array.links[id].exists) ids.push_back(id);
  }
  if (ids.size() == array.links.size()) return {};
  for (Route& route : mapping.routes) {
    for (Hop& hop : route.hops) {
      if (hop.kind != Hop::Kind::link) continue;
      if (hop.id < 0 || hop.id >= std::ssize(ids)) return {};
      hop.id = ids[hop.id];
    }
  }
  return mapping;
}

bool fits_either_way(const Graph& graph, const Mapping& mapping, const Array& array) {
  if (!fault_of(graph, mapping, array)) return true;
  const std::optional<Mapping> renumbered = with_gaps(mapping, array);
  return renumbered && !fault_of(graph, *renumbered, array);
}

/// If the mapping fits when each op that is not named takes one cycle, this says how to get that.
std::string advice_on_latencies(Graph graph, const Mapping& mapping, Array array) {
  std::set<std::string> lines;
  std::vector<std::string> stated;
  const Latencies latencies = array.latencies;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    if (!latencies.named.contains(graph.info(id).name) && latencies.of(*graph.ops, op) > 1) {
      lines.insert(fmt::format("`{}: 1`", graph.info(id).name));
      array.latencies.named[graph.info(id).name] = 1;
    }
    if (array.latencies.of(graph, id) > array.latencies.of(*graph.ops, op)) {
      stated.push_back(graph.describe(id));
      graph[id].latency = 0;
    }
  }
  if ((lines.empty() && stated.empty()) || !fits_either_way(graph, mapping, array)) return "";
  std::string advice;
  if (!lines.empty()) {
    advice += fmt::format(
        "\nA fused op takes the cycles of its parts, and this mapping allows it one. Map again, or "
        "if the hardware is that fast, add {} to the latency file",
        fmt::join(lines, " and "));
  }
  if (!stated.empty()) {
    advice += fmt::format(
        "\nThis mapping does not allow for the attribute `latency` of {}. Map again, or remove it",
        fmt::join(stated, ", "));
  }
  return advice;
}

}  // namespace

void check_mapping(const Graph& graph, const Mapping& mapping, const Array& array) {
  if (fits_either_way(graph, mapping, array)) return;
  throw Error(fault_of(graph, mapping, array).value_or("") +
              advice_on_latencies(graph, mapping, array));
}

void adopt_link_ids(const Graph& graph, Mapping& mapping, const Array& array) {
  std::optional<Mapping> renumbered = with_gaps(mapping, array);
  if (renumbered && fault_of(graph, mapping, array) && !fault_of(graph, *renumbered, array)) {
    mapping = std::move(*renumbered);
  }
}

}  // namespace graft
