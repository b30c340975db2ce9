// Negotiated congestion (PathFinder). Each value takes its cheapest paths, although links may be
// overfull. Those then grow dearer from pass to pass, until the values that lose least by a detour
// have taken one.
//
// A link's load is the number of different values whose paths cross it, however many readers each
// has.
#include "arch/spatial/layout.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <map>
#include <queue>
#include <utility>

namespace graft::spatial {
namespace {

constexpr int kPasses = 40;
constexpr double kPressureGrowth = 1.35;

class ChannelRouter {
 public:
  ChannelRouter(const Floor& floor, std::span<const Connection> connections, int channels)
      : floor_(floor),
        connections_(connections),
        channels_(channels),
        load_(floor.array.links.size()) {
    routing_.paths.resize(connections.size());
    routing_.congestion.resize(load_.size());
    for (uint32_t i = 0; i < connections.size(); ++i) {
      nets_[connections[i].value].connections.push_back(i);
      routing_.connected &=
          floor.distance(connections[i].from, connections[i].to) < Floor::kUnreachable;
    }
  }

  Routing run() {
    const auto overfull = [&](int link) { return load_[link] > channels_; };
    for (int pass = 0; pass < kPasses && routing_.connected; ++pass, pressure_ *= kPressureGrowth) {
      for (auto& [value, net] : nets_) {
        if (pass % 4 == 0 || std::ranges::any_of(net.links, overfull)) reroute(net);
      }
      routing_.channels = load_.empty() ? 0 : *std::ranges::max_element(load_);
      if (routing_.channels <= channels_) break;
      for (size_t link = 0; link < load_.size(); ++link) {
        routing_.congestion[link] += 0.4 * std::max(0, load_[link] - channels_);
      }
    }
    assert(load_ == recounted_load());
    return std::move(routing_);
  }

 private:
  struct Net {
    std::vector<uint32_t> connections;
    std::vector<int> links;
  };

  std::vector<int> recounted_load() const {
    std::vector<int> load(load_.size());
    std::vector<const Net*> latest(load_.size());
    for (const auto& [value, net] : nets_) {
      for (const uint32_t connection : net.connections) {
        for (const int link : routing_.paths[connection]) {
          if (std::exchange(latest[link], &net) != &net) ++load[link];
        }
      }
    }
    return load;
  }

  void reroute(Net& net) {
    for (const int link : net.links) --load_[link];
    net.links.clear();
    owned_.assign(load_.size(), false);
    for (const uint32_t connection : net.connections) {
      routing_.paths[connection] = cheapest_path(connections_[connection]);
      for (const int link : routing_.paths[connection]) {
        if (owned_[link]) continue;
        owned_[link] = true;
        net.links.push_back(link);
        ++load_[link];
      }
    }
  }

  /// By A*.
  std::vector<int> cheapest_path(const Connection& connection) const {
    const double per_link = 1 + connection.weight;
    std::vector<double> costs(floor_.array.tiles.size(), HUGE_VAL);
    std::vector<int> came_by(costs.size(), -1);
    using Entry = std::pair<double, int>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
    costs[connection.from] = 0;
    for (open.emplace(0, connection.from); open.top().second != connection.to;) {
      const int tile = open.top().second;
      open.pop();
      for (const int link : floor_.links_of[tile]) {
        const int next = floor_.array.links[link].to;
        const double excess = std::max(0, load_[link] + 1 - channels_);
        const double toll = (0.3 + routing_.congestion[link]) * (1 + pressure_ * excess);
        const double cost = costs[tile] + per_link + (owned_[link] ? 0 : toll);
        if (cost >= costs[next]) continue;
        costs[next] = cost;
        came_by[next] = link;
        open.emplace(cost + per_link * floor_.distance(next, connection.to), next);
      }
    }
    std::vector<int> path;
    for (int tile = connection.to; tile != connection.from;
         tile = floor_.array.links[path.back()].from) {
      path.push_back(came_by[tile]);
    }
    std::ranges::reverse(path);
    return path;
  }

  const Floor& floor_;
  std::span<const Connection> connections_;
  int channels_;
  double pressure_ = 1;
  std::map<NodeId, Net> nets_;
  std::vector<int> load_;    // the values on each link
  std::vector<bool> owned_;  // the links that the net being routed has already
  Routing routing_;
};

}  // namespace

Routing route(const Floor& floor, std::span<const Connection> connections, int channels) {
  return ChannelRouter(floor, connections, channels).run();
}

}  // namespace graft::spatial
