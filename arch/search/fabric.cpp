#include "arch/search/fabric.h"

#include <algorithm>

namespace graft::search {

Fabric::Fabric(const Array& whole, int side) : array(&whole) {
  std::vector<int> site_of(whole.tiles.size(), -1);
  for (int id = 0; id < std::ssize(whole.tiles); ++id) {
    const Tile& candidate = whole.tiles[id];
    if (!candidate.exists || candidate.x >= side || candidate.y >= side) continue;
    site_of[id] = size_++;
    sites.push_back({id, candidate.registers, 0, {}, {site_of[id]}});
  }
  for (int id = 0; id < std::ssize(whole.links); ++id) {
    const int from = site_of[whole.links[id].from];
    const int to = site_of[whole.links[id].to];
    if (!whole.links[id].exists || from < 0 || to < 0) continue;
    sites[from].exits.push_back({to, static_cast<int>(link_ids.size())});
    link_ids.push_back(id);
    ++sites[to].entries;
    if (std::count(sites[from].around.begin(), sites[from].around.end(), to) == 0) {
      sites[from].around.push_back(to);
      sites[to].around.push_back(from);
    }
  }
  distances_.assign(sites.size() * sites.size(), kUnreachable);
  for (int site = 0; site < size_; ++site) measure_from(site);
  transits_ = distances_;
  for (int site = 0; site < size_; ++site) {
    // Without a register, a value comes back only by way of other tiles.
    int back = sites[site].registers > 0 ? 1 : kUnreachable;
    for (const OutgoingLink& exit : sites[site].exits)
      back = std::min(back, 1 + distance(exit.to, site));
    transits_[site * size_ + site] = static_cast<int16_t>(back);
  }
}

void Fabric::measure_from(int start) {
  int16_t* row = &distances_[static_cast<size_t>(start) * sites.size()];
  row[start] = 0;
  std::vector<int> reached{start};
  reached.reserve(sites.size());
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const OutgoingLink& exit : sites[reached[next]].exits) {
      if (row[exit.to] != kUnreachable) continue;
      row[exit.to] = static_cast<int16_t>(row[reached[next]] + 1);
      reached.push_back(exit.to);
    }
  }
  connected = connected && reached.size() == sites.size();
}

}  // namespace graft::search
