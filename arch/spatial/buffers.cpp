// Where several short paths run beside a long one, no single buffer gains anything. So buffers go
// to the most critical queue until no full queue is critical, and those not needed are then taken
// out again.
//
// A buffer takes a place for a flow op that is still free, so the placement stays legal. The set
// with the fewest cycles is kept, and the empty set is one of those, so the recorded runs never get
// slower.
#include "arch/spatial/layout.h"

#include <algorithm>
#include <cassert>
#include <climits>
#include <tuple>
#include <utility>

namespace graft::spatial {
namespace {

constexpr size_t kMostInOneQueue = 6;
constexpr size_t kMostBuffers = 96;

class Balancer {
 public:
  Balancer(const Floor& floor, Profile& profile, const Sites& sites)
      : floor_(floor),
        netlist_(floor.netlist),
        profile_(profile),
        sites_(sites),
        free_(floor.array.tiles.size(), floor.limits.flow_ops_per_tile),
        buffers_(netlist_.queues.size()) {
    for (size_t cell = 0; cell < sites.size(); ++cell) {
      if (netlist_.cells[cell].flow) --free_[sites[cell]];
    }
    for (uint32_t queue = 0; queue < buffers_.size(); ++queue) queues_.push_back(timing_of(queue));
  }

  BufferSites run() {
    int fewest = profile_.cycles(queues_);
    BufferSites best = buffers_;
    for (size_t added = 0; added < kMostBuffers && add_to_fullest(); ++added) {
      const int cycles = profile_.cycles(queues_);
      if (cycles < fewest) std::tie(fewest, best) = std::pair(cycles, buffers_);
    }
    buffers_ = std::move(best);
    for (uint32_t queue = 0; queue < buffers_.size(); ++queue) queues_[queue] = timing_of(queue);
    for (uint32_t queue = 0; queue < buffers_.size(); ++queue) drop_idle(queue, fewest);
    return buffers_;
  }

 private:
  QueueTiming timing_of(uint32_t queue) const {
    int at = sites_[netlist_.queues[queue].from];
    QueueTiming sum{0, 0, 0};
    const auto go_to = [&](int tile) {
      const int links = floor_.distance(at, tile);
      sum.delay += sum.stages++ == 0 ? netlist_.delay(queue, links) : links;
      sum.capacity += floor_.limits.queue_depth + links;
      at = tile;
    };
    for (const int tile : buffers_[queue]) go_to(tile);
    go_to(sites_[netlist_.queues[queue].to]);
    return sum;
  }

  /// On the free tile that delays the tokens least.
  bool add_to_fullest() {
    std::vector<double> waits = profile_.criticality(queues_.size()).room;
    for (size_t queue = 0; queue < waits.size(); ++queue) {
      if (buffers_[queue].size() == kMostInOneQueue) waits[queue] = 0;
    }
    const auto most = std::ranges::max_element(waits);
    if (most == waits.end() || *most < 1e-3) return false;
    const auto queue = static_cast<uint32_t>(most - waits.begin());
    std::vector<int>& tiles = buffers_[queue];
    std::tuple best{INT_MAX, 0, ptrdiff_t{0}};
    for (const int tile : floor_.tiles) {
      for (ptrdiff_t place = 0; free_[tile] > 0 && place <= std::ssize(tiles); ++place) {
        tiles.insert(tiles.begin() + place, tile);
        best = std::min(best, {timing_of(queue).delay, tile, place});
        tiles.erase(tiles.begin() + place);
      }
    }
    const auto [delay, tile, place] = best;
    if (delay >= Floor::kUnreachable) return false;
    tiles.insert(tiles.begin() + place, tile);
    assert(free_[tile] > 0);
    --free_[tile];
    queues_[queue] = timing_of(queue);
    return true;
  }

  void drop_idle(uint32_t queue, int cycles) {
    for (std::vector<int>& tiles = buffers_[queue]; !tiles.empty();) {
      const int tile = tiles.back();
      tiles.pop_back();
      const QueueTiming before = std::exchange(queues_[queue], timing_of(queue));
      if (profile_.cycles(queues_) <= cycles) continue;
      tiles.push_back(tile);
      queues_[queue] = before;
      return;
    }
  }

  const Floor& floor_;
  const Netlist& netlist_;
  Profile& profile_;
  const Sites& sites_;
  std::vector<int> free_;  // the flow ops for which each tile still has room
  BufferSites buffers_;
  std::vector<QueueTiming> queues_;
};

}  // namespace

BufferSites add_buffers(const Floor& floor, Profile& profile, const Sites& sites) {
  return Balancer(floor, profile, sites).run();
}

}  // namespace graft::spatial
