#include "arch/spatial/floor.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace graft::spatial {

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
  for (int from = 0; from < count; ++from) {
    if (!array.tiles[from].exists) continue;
    tiles.push_back(from);
    int* const row = &distances_[static_cast<size_t>(from) * count];
    row[from] = 0;
    std::vector<int> reached{from};
    for (size_t next = 0; next < reached.size(); ++next) {
      for (const int link : links_of[reached[next]]) {
        const int to = array.links[link].to;
        if (row[to] != kUnreachable) continue;
        row[to] = row[reached[next]] + 1;
        reached.push_back(to);
      }
    }
  }
  for (const Netlist::Cell& cell : netlist.cells) {
    for (int tile = 0; tile < count; ++tile) {
      allowed_.push_back(cell.flow ? array.tiles[tile].exists
                                   : array.runs(tile, netlist.graph, cell.node));
    }
  }
}

std::optional<Sites> Floor::first_sites(std::string& shortage) const {
  const auto flow_ops =
      static_cast<size_t>(std::ranges::count_if(netlist.cells, &Netlist::Cell::flow));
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

}  // namespace graft::spatial
