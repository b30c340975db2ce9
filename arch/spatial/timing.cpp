#include "arch/spatial/timing.h"

#include <algorithm>
#include <cassert>

namespace graft::spatial {
namespace {

bool has_bit(uint32_t mask, uint32_t index) { return (mask >> std::min(index, 31U) & 1) != 0; }

}  // namespace

Timing::Timing(const Netlist& netlist, std::vector<Firing> firings)
    : firings_(std::move(firings)), takers_(netlist.queues.size()), times_(firings_.size()) {
  std::vector<std::vector<uint32_t>> senders(netlist.queues.size());
  std::vector<uint32_t> latest(netlist.cells.size(), kNone);
  const auto wait_count = [&] { return static_cast<uint32_t>(waits_.size()); };
  for (uint32_t index = 0; index < firings_.size(); ++index) {
    const Firing& firing = firings_[index];
    const Netlist::Cell& cell = netlist.cells[firing.cell];
    TimingStep step{latest[firing.cell], cell.interval, wait_count(), 0};
    latest[firing.cell] = index;
    for (const uint32_t queue : cell.inputs) {
      if (!has_bit(firing.takes, netlist.queues[queue].operand)) continue;
      assert(takers_[queue].size() < senders[queue].size());
      waits_.push_back({queue, senders[queue][takers_[queue].size()]});
      takers_[queue].push_back(index);
    }
    step.rooms = wait_count();
    for (const uint32_t queue : cell.outputs) {
      waits_.push_back({queue, static_cast<uint32_t>(senders[queue].size())});
      if (has_bit(firing.gives, netlist.queues[queue].result)) senders[queue].push_back(index);
    }
    steps_.push_back(step);
    if (is_return(netlist.graph[cell.node].op)) return_ = index;
  }
  steps_.push_back({kNone, 0, wait_count(), wait_count()});
}

int Timing::cycles(std::span<const QueueTiming> queues) {
  queues_.assign(queues.begin(), queues.end());
  if (times_.empty()) return 0;
  int* const times = times_.data();
  const Wait* wait = waits_.data();
  for (size_t index = 0; index < times_.size(); ++index) {
    const TimingStep& step = steps_[index];
    int time = step.before == kNone ? 0 : times[step.before] + step.interval;
    for (const Wait* end = waits_.data() + step.rooms; wait != end; ++wait) {
      time = std::max(time, times[wait->detail] + queues[wait->queue].delay);
    }
    for (const Wait* end = waits_.data() + steps_[index + 1].tokens; wait != end; ++wait) {
      const QueueTiming& queue = queues[wait->queue];
      const int oldest = static_cast<int>(wait->detail) - queue.capacity;
      if (oldest < 0) continue;
      assert(takers_[wait->queue].at(oldest) < index);
      time = std::max(time, times[takers_[wait->queue][oldest]] + queue.stages);
    }
    times[index] = time;
  }
  last_ = return_ != kNone
              ? return_
              : static_cast<uint32_t>(std::ranges::max_element(times_) - times_.begin());
  return times[last_] + 1;
}

void Timing::arcs_into(uint32_t firing, std::vector<Arc>& arcs) const {
  arcs.clear();
  const auto add = [&](Arc::Kind kind, uint32_t queue, uint32_t from, int length) {
    arcs.push_back({kind, queue, from, times_[firing] - times_[from] - length});
  };
  const TimingStep& step = steps_[firing];
  if (step.before != kNone) add(Arc::Kind::issue, 0, step.before, step.interval);
  for (uint32_t at = step.tokens; at < steps_[firing + 1].tokens; ++at) {
    const auto [queue, detail] = waits_[at];
    const int oldest = static_cast<int>(detail) - queues_[queue].capacity;
    if (at < step.rooms) {
      add(Arc::Kind::token, queue, detail, queues_[queue].delay);
    } else if (oldest >= 0) {
      add(Arc::Kind::room, queue, takers_[queue][oldest], queues_[queue].stages);
    }
  }
}

void Timing::add_criticality(Criticality& found) const {
  if (last_ == kNone) return;
  std::vector<double> flow(times_.size());
  flow[last_] = 1;
  std::vector<Arc> arcs;
  for (uint32_t firing = last_ + 1; firing-- > 0;) {
    if (flow[firing] < 1e-6) continue;
    arcs_into(firing, arcs);
    std::erase_if(arcs, [](const Arc& arc) { return arc.slack > 0; });
    for (const Arc& arc : arcs) {
      const double share = flow[firing] / static_cast<double>(arcs.size());
      flow[arc.from] += share;
      if (arc.kind == Arc::Kind::token) found.token[arc.queue] += share;
      if (arc.kind == Arc::Kind::room) found.room[arc.queue] += share;
    }
  }
}

int Profile::cycles(std::span<const QueueTiming> queues) {
  int sum = 0;
  for (Timing& run : runs) sum += run.cycles(queues);
  return sum;
}

Timing::Criticality Profile::criticality(size_t queues) const {
  Timing::Criticality found{std::vector<double>(queues), std::vector<double>(queues)};
  for (const Timing& run : runs) run.add_criticality(found);
  return found;
}

size_t Profile::firings() const {
  size_t sum = 0;
  for (const Timing& run : runs) sum += run.firings().size();
  return sum;
}

size_t Profile::tokens(uint32_t queue) const {
  size_t sum = 0;
  for (const Timing& run : runs) sum += run.takers(queue).size();
  return sum;
}

}  // namespace graft::spatial
