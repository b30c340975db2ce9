#include "arch/spatial/layout.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "arch/search/fabric.h"
#include "support/text.h"

namespace graft::spatial {
namespace {

/// Each try after one that could not be routed cares less for speed.
constexpr std::array kSpeeds{1.0, 1.0, 0.3, 0.05, 0.0};

std::optional<Layout> connect(const Floor& floor, Profile& profile, const Annealed& placed,
                              const BufferSites& buffers, Routing& routing) {
  const Netlist& netlist = floor.netlist;
  std::vector<int> counts;
  for (const std::vector<int>& tiles : buffers) counts.push_back(static_cast<int>(tiles.size()));
  Netlist::Buffered made = netlist.with_buffers(counts);
  Mapping mapping{.columns = floor.array.columns,
                  .rows = floor.array.rows,
                  .placements = std::vector<Placement>(made.graph.size()),
                  .queue_depth = floor.limits.queue_depth};
  const auto put = [&](NodeId id, int tile) {
    mapping.placements[id] = {tile, floor.array.tiles[tile].x, floor.array.tiles[tile].y};
  };
  for (size_t cell = 0; cell < made.cells.size(); ++cell) put(made.cells[cell], placed.sites[cell]);

  std::vector<Connection> connections;
  for (uint32_t queue = 0; queue < buffers.size(); ++queue) {
    const Netlist::Queue& ends = netlist.queues[queue];
    Connection next{made.cells[ends.from] + ends.result, 0, placed.sites[ends.from],
                    placed.weights[queue]};
    const auto lead_to = [&](NodeId user, uint32_t operand) {
      next.from = std::exchange(next.to, mapping.placements[user].tile);
      connections.push_back(next);
      mapping.routes.push_back({user, operand});
      next.value = user;
    };
    for (size_t i = 0; i < buffers[queue].size(); ++i) {
      put(made.buffers[queue][i], buffers[queue][i]);
      lead_to(made.buffers[queue][i], 1);
    }
    lead_to(made.cells[ends.to], ends.operand);
  }
  routing = route(floor, connections, floor.limits.channels);
  if (!routing.connected || routing.channels > floor.limits.channels) return std::nullopt;

  std::vector<QueueTiming> queues(buffers.size(), {0, 0, 0});
  for (uint32_t queue = 0, at = 0; queue < queues.size(); ++queue) {
    for (QueueTiming& sum = queues[queue]; sum.stages <= counts[queue]; ++sum.stages, ++at) {
      const int links = static_cast<int>(routing.paths[at].size());
      sum.delay += sum.stages == 0 ? netlist.delay(queue, links) : links;
      sum.capacity += floor.limits.queue_depth + links;
      for (const int link : routing.paths[at])
        mapping.routes[at].hops.push_back({Hop::Kind::link, link});
    }
  }
  std::ranges::sort(mapping.routes, {},
                    [](const Route& r) { return std::pair(r.user, r.operand); });
  return Layout{std::move(made.graph), std::move(mapping), profile.cycles(queues)};
}

/// The array with its last column and row repeated, up to this many.
Array grown(const Array& array, int side) {
  Array larger = array;
  larger.resize(std::max(side, array.columns), std::max(side, array.rows));
  const bool king = std::ranges::any_of(array.links, [&](const Link& link) {
    const Tile& from = array.tiles[link.from];
    return from.x != array.tiles[link.to].x && from.y != array.tiles[link.to].y;
  });
  larger.connect(king ? Topology::king_mesh : Topology::mesh);
  return larger;
}

}  // namespace

Floor::Floor(const Netlist& placed, const Array& target)
    : netlist(placed),
      array(target),
      limits(target.capabilities.steering.value()),
      links_of(target.tiles.size()),
      distances_(target.tiles.size() * target.tiles.size(), kUnreachable) {
  const int count = static_cast<int>(array.tiles.size());
  for (int link = 0; link < static_cast<int>(array.links.size()); ++link) {
    if (array.links[link].exists) links_of[array.links[link].from].push_back(link);
  }
  static_assert(kUnreachable == search::Fabric::kUnreachable);
  const search::Fabric fabric(array, std::max(array.columns, array.rows));
  for (int from = 0; from < fabric.size(); ++from) {
    tiles.push_back(fabric.sites[from].id);
    for (int to = 0; to < fabric.size(); ++to)
      distances_[tiles[from] * count + fabric.sites[to].id] = fabric.distance(from, to);
  }
  for (const Netlist::Cell& cell : netlist.cells) {
    for (int tile = 0; tile < count; ++tile) {
      allowed_.push_back(cell.flow ? array.tiles[tile].exists
                                   : array.runs(tile, netlist.graph, cell.node));
    }
  }
}

std::optional<Sites> Floor::first_sites(std::string& shortage) const {
  const size_t flow_ops = netlist.flow_ops();
  const size_t tile_ops = netlist.cells.size() - flow_ops;
  const size_t flow_room = tiles.size() * limits.flow_ops_per_tile;
  std::vector<std::string> lacks;
  if (tile_ops > tiles.size()) {
    lacks.push_back(
        fmt::format("{} ops need a tile each, and there are {}", tile_ops, tiles.size()));
  }
  if (flow_ops > flow_room) {
    lacks.push_back(fmt::format("it has {} flow ops, and the tiles hold {}", flow_ops, flow_room));
  }
  shortage = fmt::format("{}", fmt::join(lacks, "; "));
  if (!lacks.empty()) return std::nullopt;

  // A bipartite matching by augmenting paths. The tiles that a failed search saw are those short.
  Sites sites(netlist.cells.size());
  std::vector<int> holder(array.tiles.size(), -1);
  std::vector<bool> seen;
  const auto seat = [&](auto& self, uint32_t cell) -> bool {
    for (const bool evicts : {false, true}) {
      for (const int tile : tiles) {
        if (seen[tile] || !allows(cell, tile) || (holder[tile] >= 0) != evicts) continue;
        seen[tile] = true;
        if (evicts && !self(self, holder[tile])) continue;
        holder[tile] = static_cast<int>(cell);
        sites[cell] = tile;
        return true;
      }
    }
    return false;
  };
  size_t flow_seated = 0;
  for (uint32_t cell = 0; cell < netlist.cells.size(); ++cell) {
    seen.assign(array.tiles.size(), false);
    if (netlist.cells[cell].flow) {
      sites[cell] = tiles[flow_seated++ % tiles.size()];
    } else if (!seat(seat, cell)) {
      shortage = describe_shortage(cell, seen);
      return std::nullopt;
    }
  }
  return sites;
}

std::string Floor::describe_shortage(uint32_t unplaced, const std::vector<bool>& wanted) const {
  const auto offered = std::ranges::count(wanted, true);
  if (offered == 0) return "no tile runs " + netlist.graph.describe(netlist.cells[unplaced].node);
  size_t ops = 0;
  std::set<std::string> units;
  for (uint32_t cell = 0; cell < netlist.cells.size(); ++cell) {
    const auto elsewhere = [&](int tile) { return allows(cell, tile) && !wanted[tile]; };
    if (netlist.cells[cell].flow || std::ranges::any_of(tiles, elsewhere)) continue;
    ++ops;
    const std::vector<std::string>& needed = netlist.graph.info(netlist.cells[cell].node).units;
    units.insert(needed.begin(), needed.end());
  }
  return fmt::format("{} ops need the unit {}, and {} {}", ops, fmt::join(units, " or "), offered,
                     offered == 1 ? "tile has it" : "tiles have it");
}

std::optional<Layout> lay_out(const Floor& floor, Profile& profile, double effort, uint64_t seed,
                              std::string& shortage) {
  const std::optional<Sites> first = floor.first_sites(shortage);
  if (!first) return std::nullopt;
  AnnealOptions options{effort, seed * kSpeeds.size()};
  const BufferSites none(floor.netlist.queues.size());
  for (const double speed : kSpeeds) {
    options.speed = speed;
    ++options.seed;
    const Annealed placed = anneal(floor, profile, *first, options);
    const BufferSites buffers = add_buffers(floor, profile, placed.sites);
    Routing routing;
    std::optional<Layout> layout = connect(floor, profile, placed, buffers, routing);
    if (!layout && buffers != none) layout = connect(floor, profile, placed, none, routing);
    if (layout) return layout;
    shortage = routing.connected ? fmt::format("no routes were found with at most {} on a link",
                                               counted(floor.limits.channels, "value"))
                                 : "no links lead from some of its ops to their readers";
    options.crowding.resize(floor.array.tiles.size());
    for (size_t link = 0; link < routing.congestion.size(); ++link) {
      const double toll = 0.03 * std::log1p(routing.congestion[link]);
      options.crowding[floor.array.links[link].from] += toll;
      options.crowding[floor.array.links[link].to] += toll;
    }
  }
  return std::nullopt;
}

std::string array_that_would_do(const Netlist& netlist, const Array& array) {
  constexpr size_t kMostCells = size_t{8} * Array::kMaxSide * Array::kMaxSide;
  Profile untimed;
  std::string shortage;
  const int own_side = std::min(array.columns, array.rows);
  for (int side = own_side; side <= Array::kMaxSide && netlist.cells.size() <= kMostCells; ++side) {
    Array larger = side == own_side ? array : grown(array, side);
    Capabilities::Steering& limits = larger.capabilities.steering.value();
    const int tiles = std::max(1, larger.tile_count());
    const int flow_per_tile = (netlist.flow_ops() + tiles - 1) / tiles;
    const bool more_flow = side == Array::kMaxSide && flow_per_tile > limits.flow_ops_per_tile;
    if (more_flow) limits.flow_ops_per_tile = flow_per_tile;
    const Floor floor(netlist, larger);
    const std::optional<Sites> first = floor.first_sites(shortage);
    if (!first) continue;
    Routing routing;
    const BufferSites none(netlist.queues.size());
    const Annealed placed = anneal(floor, untimed, *first, {.speed = 0});
    const int own_channels = limits.channels;
    while (!connect(Floor(netlist, larger), untimed, placed, none, routing) && routing.connected) {
      limits.channels = std::max(limits.channels + 1, routing.channels / 2);
    }
    if (!routing.connected) continue;
    std::string text = fmt::format("it fits on {} by {} such tiles", larger.columns, larger.rows);
    if (more_flow) text += fmt::format(", with flow_ops_per_tile: {}", flow_per_tile);
    if (limits.channels > own_channels) text += fmt::format(", with channels: {}", limits.channels);
    return text;
  }
  return fmt::format("no array of such tiles would do, up to the largest, of {0} by {0}",
                     Array::kMaxSide);
}

}  // namespace graft::spatial
