// A loop is a decider: a stream that a loop_control gives, or a carry or invariant takes. Its pace
// is that at which the slowest reader takes those tokens, since the others only run ahead. The
// longest path to that reader's last token circles through whatever limits the loop.
#include "arch/spatial/pace.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "engine/graph/loop_control.h"
#include "support/text.h"

namespace graft {

std::string_view limit_name(LoopPace::Limit limit) {
  constexpr std::string_view kNames[] = {"issue", "recurrence", "route", "full queue",
                                         "inner loop"};
  return kNames[static_cast<size_t>(limit)];
}

namespace spatial {
namespace {

using Limit = LoopPace::Limit;
using Kind = Timing::Arc::Kind;

constexpr size_t kMostOpsNamed = 8;

/// For each decider, whether each of its tokens lets the loop go on.
std::map<NodeId, std::vector<bool>> find_deciders(const Netlist& netlist, const Timing& timing) {
  std::map<uint32_t, std::vector<bool>> by_cell;
  for (const Firing& firing : timing.firings()) {
    const NodeId id = netlist.cells[firing.cell].node;
    const Value decider = decider_of(netlist.graph, id);
    if (decider &&
        (netlist.graph.info(id).results > 1 ? firing.gives != 0 : (firing.takes & 2) != 0))
      by_cell[firing.cell].push_back((firing.gives & 1) != 0);
  }
  std::map<NodeId, std::vector<bool>> deciders;
  for (auto& [cell, tokens] : by_cell) {
    const NodeId id = netlist.cells[cell].node;
    NodeId decider = id + 1;
    if (netlist.graph.info(id).results == 1) {
      if (!netlist.graph.operand(id, 1).is_wire()) continue;
      for (decider = id; decider == id || is_buffer(netlist.graph, decider);) {
        decider = netlist.value(netlist.queue_at(decider, 1));
        if (decider == id) break;
      }
    }
    if (tokens.size() > deciders[decider].size()) deciders[decider] = std::move(tokens);
  }
  return deciders;
}

class Meter {
 public:
  Meter(const Netlist& netlist, const Timing& timing, std::span<const QueueTiming> queues)
      : netlist_(netlist), timing_(timing), queues_(queues), firings_(netlist.cells.size()) {
    for (const Firing& firing : timing.firings())
      firings_[firing.cell] += firing.gives != 0 ? 1 : 0;
  }

  LoopPace measure(NodeId decider, const std::vector<bool>& goes_on) {
    pace_ = {netlist_.graph.owner(decider)};
    std::vector<NodeId> streams{decider};
    for (size_t next = 0; next < streams.size(); ++next) {
      for (const uint32_t queue :
           netlist_.cells[netlist_.cell_of[netlist_.graph.owner(streams[next])]].outputs) {
        if (netlist_.value(queue) != streams[next]) continue;
        const NodeId reader = netlist_.cells[netlist_.queues[queue].to].node;
        if (is_buffer(netlist_.graph, reader)) streams.push_back(reader);
        consider(timing_.takers(queue), goes_on);
      }
    }
    if (pace_.iterations != 0) find_limit(goes_on.size());
    return pace_;
  }

 private:
  void consider(std::span<const uint32_t> takers, const std::vector<bool>& goes_on) {
    uint64_t iterations = 0;
    double cycles = 0;
    for (size_t k = 0; k + 1 < takers.size() && k < goes_on.size(); ++k) {
      if (!goes_on[k]) continue;
      ++iterations;
      cycles += timing_.time(takers[k + 1]) - timing_.time(takers[k]);
    }
    if (iterations == 0 || cycles / static_cast<double>(iterations) <= pace_.cycles) return;
    pace_.iterations = iterations;
    pace_.cycles = cycles / static_cast<double>(iterations);
    slowest_ = takers;
  }

  /// How often the longest path through the loop waits for each queue's tokens and room.
  void walk_back() {
    tokens_.assign(queues_.size(), 0);
    rooms_.assign(queues_.size(), 0);
    inner_cycles_ = 0;
    std::vector<Timing::Arc> arcs;
    for (uint32_t at = slowest_.back(); timing_.time(at) > timing_.time(slowest_.front());) {
      timing_.arcs_into(at, arcs);
      const Timing::Arc arc = *std::ranges::find(arcs, 0, &Timing::Arc::slack);
      if (arc.kind == Kind::token) ++tokens_[arc.queue];
      if (arc.kind == Kind::room) ++rooms_[arc.queue];
      const size_t firings = firings_[timing_.firings()[at].cell];
      if (2 * firings > 3 * slowest_.size() + 4)
        inner_cycles_ += timing_.time(at) - timing_.time(arc.from);
      at = arc.from;
    }
  }

  void find_limit(size_t visits) {
    pace_.cause = "each op fires at most once in a cycle";
    if (pace_.cycles < 1.1) return;
    walk_back();
    if (3 * inner_cycles_ >= timing_.time(slowest_.back()) - timing_.time(slowest_.front())) {
      pace_.limit = Limit::inner_loop;
      pace_.cause = "the loop inside it";
      return;
    }
    // A wait for room spans as many iterations as the queue holds.
    size_t spanned = 0;
    uint32_t fullest = 0;
    for (uint32_t queue = 0; queue < rooms_.size(); ++queue) {
      spanned += rooms_[queue] * queues_[queue].capacity;
      if (rooms_[queue] >= rooms_[fullest]) fullest = queue;
    }
    if (rooms_[fullest] >= 2 && 3 * spanned >= visits) return blame_queue(fullest);
    const size_t most = *std::ranges::max_element(tokens_);
    if (most >= 2 || visits <= 3) return blame_recurrence(most);
    pace_.limit = Limit::route;
    pace_.cause = "the way through the loop, which is long for so few iterations";
  }

  void blame_queue(uint32_t queue) {
    pace_.limit = Limit::full_queue;
    pace_.ops = {netlist_.cells[netlist_.queues[queue].from].node,
                 netlist_.cells[netlist_.queues[queue].to].node};
    pace_.cause = fmt::format("the queue from {} to {} is full at {} tokens",
                              netlist_.graph.describe(pace_.ops[0]),
                              netlist_.graph.describe(pace_.ops[1]), queues_[queue].capacity);
  }

  void blame_recurrence(size_t most) {
    int in_ops = 0;
    int on_links = 0;
    std::vector<std::string> names;
    for (uint32_t queue = 0; queue < tokens_.size(); ++queue) {
      if (tokens_[queue] == 0 || 2 * tokens_[queue] <= most) continue;
      in_ops += netlist_.delay(queue, 0);
      on_links += queues_[queue].delay - netlist_.delay(queue, 0);
      const NodeId reader = netlist_.cells[netlist_.queues[queue].to].node;
      if (!pace_.ops.empty() && pace_.ops.back() == reader) continue;
      pace_.ops.push_back(reader);
      if (names.size() <= kMostOpsNamed) {
        names.push_back(names.size() < kMostOpsNamed ? netlist_.graph.describe(reader) : "more");
      }
    }
    if (names.empty()) return;
    pace_.limit = on_links >= in_ops ? Limit::route : Limit::recurrence;
    pace_.cause = fmt::format("the cycle through {} takes {} in ops and {} more on links",
                              fmt::join(names, ", "), counted(in_ops, "cycle"), on_links);
  }

  const Netlist& netlist_;
  const Timing& timing_;
  std::span<const QueueTiming> queues_;
  std::vector<size_t> firings_;  // of each cell, that give a token
  LoopPace pace_;
  std::span<const uint32_t> slowest_;  // the firings of the slowest reader
  std::vector<size_t> tokens_;
  std::vector<size_t> rooms_;
  int inner_cycles_ = 0;
};

}  // namespace

std::vector<LoopPace> measure_loops(const Netlist& netlist, Timing& timing,
                                    std::span<const QueueTiming> queues) {
  timing.cycles(queues);
  Meter meter(netlist, timing, queues);
  std::vector<LoopPace> loops;
  for (const auto& [decider, goes_on] : find_deciders(netlist, timing)) {
    LoopPace pace = meter.measure(decider, goes_on);
    if (pace.iterations != 0) loops.push_back(std::move(pace));
  }
  return loops;
}

}  // namespace spatial
}  // namespace graft
