#include "arch/spatial/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "support/text.h"

namespace graft::spatial {
namespace {

/// Each try after one that could not be routed cares less for speed.
constexpr std::array kSpeeds{1.0, 1.0, 0.3, 0.05, 0.0};

Mapping empty_mapping(const Floor& floor, const Graph& graph) {
  Mapping mapping;
  mapping.columns = floor.array.columns;
  mapping.rows = floor.array.rows;
  mapping.queue_depth = floor.limits.queue_depth;
  mapping.placements.resize(graph.size());
  return mapping;
}

std::optional<Layout> connect(const Floor& floor, Profile& profile, const Annealed& placed,
                              const BufferSites& buffers, Routing& routing) {
  const Netlist& netlist = floor.netlist;
  std::vector<int> counts;
  for (const std::vector<int>& tiles : buffers) counts.push_back(static_cast<int>(tiles.size()));
  Netlist::Buffered made = netlist.with_buffers(counts);
  Mapping mapping = empty_mapping(floor, made.graph);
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
    const int flow_ops =
        static_cast<int>(std::ranges::count_if(netlist.cells, &Netlist::Cell::flow));
    const int tiles = std::max(1, larger.tile_count());
    const int flow_per_tile = (flow_ops + tiles - 1) / tiles;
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
