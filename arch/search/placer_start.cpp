// The placer's weights and its first, greedy placement.
//
// Tasks are taken in the order of their target times, and each gets the cheapest free issue slot on
// a tile that runs it. One that finds none evicts another, which waits its turn again. So the start
// may break dependences, but gives every task a slot of its own, which is all that the annealer
// needs.
#include <algorithm>
#include <bit>
#include <cassert>
#include <climits>
#include <numeric>

#include "arch/search/placer.h"

namespace graft::search {
namespace {

constexpr int kPerCycle = 6;
constexpr int kPerCriticalCycle = 16;
constexpr int kPerLink = 6;
constexpr int kPerScarceLink = 18;
constexpr int kSparingFactor = 5;
constexpr int kSparingShift = 3;
constexpr int kPerCycleOfLife = 10;
constexpr int kPerCycleOfEarlyUse = 1;
constexpr size_t kMostWeighedWires = 32;  // of one value
constexpr int kFirstPenalty = 40;
constexpr int kTasksPerPenalty = 150;
constexpr int kCorePenalty = 2000;

}  // namespace

Placer::Placer(const Problem& problem, std::span<const Tie> ties, const BankModel& banks, int ii,
               uint64_t seed, bool sparing)
    : problem_(problem),
      fabric_(problem.fabric),
      banks_(banks),
      ii_(ii),
      origin_((1U << 30) / ii * ii),
      random_(seed),
      incident_(problem.kernel.size()),
      spots_(problem.kernel.size()),
      issuing_(static_cast<size_t>(fabric_.size()) * ii, -1),
      holds_(problem.kernel.size()),
      ties_(ties),
      ties_of_(problem.kernel.size()),
      surcharges_(problem.kernel.size()),
      in_group_(problem.kernel.size()) {
  list_holds();
  for (int tie = 0; tie < std::ssize(ties); ++tie) {
    tie_states_.push_back({kFirstPenalty, 0, ties[tie].options.front()});
    for (const int task : ties[tie].tasks) ties_of_[task].push_back(tie);
  }
  // In a long chain, a dependence that once gives way has too much to push aside to be mended.
  const int penalty = kFirstPenalty * std::clamp(problem.kernel.size() / kTasksPerPenalty, 1, 32);
  for (const Dependence& edge : problem.kernel.dependences) {
    const int index = static_cast<int>(edges_.size());
    incident_[edge.from].push_back(index);
    if (edge.to != edge.from) incident_[edge.to].push_back(index);
    const int offset = edge.delay - (edge.is_wire() ? 1 : 0) - edge.rounds * ii;
    edges_.push_back({edge.from, edge.to, offset, edge.is_wire(), 0, 0, penalty});
  }
  weigh_edges(sparing);
}

void Placer::list_holds() {
  const std::vector<Task>& tasks = problem_.kernel.tasks;
  uint64_t slow_units = 0;
  for (const Task& task : tasks) {
    if (task.latency > 1) slow_units |= task.held_units;
    has_holds_ |= slow_units != 0 || (task.latency - tasks[0].latency) % ii_ != 0;
  }
  const int cells = static_cast<int>(issuing_.size());
  for (size_t task = 0; has_holds_ && task < tasks.size(); ++task) {
    holds_[task].push_back({0, tasks[task].latency - 1});
    for (uint64_t units = tasks[task].held_units & slow_units; units != 0; units &= units - 1) {
      const int rank = std::popcount(slow_units & ((uint64_t{1} << std::countr_zero(units)) - 1));
      for (int delay = 0; delay < tasks[task].latency; ++delay) {
        holds_[task].push_back({(rank + 1) * cells, delay});
      }
    }
  }
  holders_.assign(issuing_.size() * (std::popcount(slow_units) + 1), 0);
  hold_penalty_.assign(holders_.size(), kFirstPenalty);
}

void Placer::weigh_edges(bool sparing) {
  for (const std::vector<int>& net : problem_.nets) {
    // The wires of one value share links and registers.
    const int shares = 3 + std::min(static_cast<int>(net.size()), 9);
    // Hundreds of them would pull their users together harder than any penalty keeps them apart.
    const size_t stride = 1 + net.size() / kMostWeighedWires;
    for (size_t left = net.size(); const int wire : net) {
      edges_[wire].per_cycle = --left % stride == 0 ? kPerCycle * 4 / shares : 0;
      edges_[wire].per_link =
          (kPerLink + kPerScarceLink * (sparing ? kSparingFactor : 1) / ii_) * 4 / shares;
    }
  }
  const TaskGraph& kernel = problem_.kernel;
  std::vector<int> heads(kernel.size(), 0);
  std::vector<int> tails(kernel.size(), kNoPath);
  for (int task = 0; task < kernel.size(); ++task) {
    if (is_return(kernel.tasks[task].op)) tails[task] = 0;
  }
  extend_forwards(problem_.dependences, ii_, heads);
  extend_backwards(problem_.dependences, ii_, tails);
  const int longest = problem_.least_length(ii_) - 1;
  for (size_t i = 0; i < edges_.size(); ++i) {
    const Dependence& edge = problem_.dependences[i];
    if (tails[edge.to] == kNoPath || edge.rounds > 0) continue;
    const int spare = longest - (heads[edge.from] + edge.delay + tails[edge.to]);
    edges_[i].per_cycle +=
        std::max(1, kPerCriticalCycle >> std::min(spare + (sparing ? kSparingShift : 0), 8));
  }
}

/// A value lives until its last use, so only that wire has much weight.
void Placer::weigh_lifetimes() {
  for (WeightedEdge& edge : edges_) edge.per_cycle = edge.wire ? kPerCycleOfEarlyUse : 0;
  for (const std::vector<int>& net : problem_.nets) {
    const auto arrival = [&](int wire) {
      return spots_[edges_[wire].to].time - edges_[wire].offset;
    };
    edges_[*std::ranges::max_element(net, {}, arrival)].per_cycle = kPerCycleOfLife;
  }
  for (WeightedEdge& edge : edges_) edge.cost = cost(edge);
}

/// As early as possible, but a task that holds no more values by waiting goes as late as it can.
std::vector<int> Placer::target_times() const {
  std::vector<int> times(spots_.size(), 0);
  extend_forwards(problem_.dependences, ii_, times);
  for (int task = static_cast<int>(spots_.size()) - 1; task >= 0; --task) {
    int latest = INT_MAX;
    int pull = 0;
    for (const int i : incident_[task]) {
      const Dependence& edge = problem_.dependences[i];
      if (edge.from == edge.to) continue;
      pull += edge.from == task ? edges_[i].per_cycle : -edges_[i].per_cycle;
      if (edge.from != task) continue;
      latest = std::min(latest, times[edge.to] + edge.rounds * ii_ - edge.delay);
    }
    if (pull >= 0 && latest != INT_MAX) times[task] = latest;
  }
  return times;
}

/// Takes the core's sites and slots, and moves each of its recurrences by whole rounds until it
/// follows what it depends on.
void Placer::adopt(const Schedule& core, std::vector<int>& targets) {
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t task = 0; task < spots_.size(); ++task) {
      if (core.sites[task] < 0) continue;
      const int late = slot(core.times[task] - targets[task]);
      spots_[task] = {core.sites[task], targets[task] += late};
    }
    for (size_t i = 0; i < edges_.size(); ++i) {
      const Dependence& edge = problem_.dependences[i];
      int earliest = targets[edge.from] + edge.delay - edge.rounds * ii_;
      if (core.sites[edge.from] >= 0 && core.sites[edge.to] >= 0) {
        earliest = spots_[edge.to].time - slack(edges_[i]);
        edges_[i].penalty = kCorePenalty;
      }
      changed |= earliest > targets[edge.to];
      targets[edge.to] = std::max(targets[edge.to], earliest);
    }
  }
  for (int task = 0; task < std::ssize(spots_); ++task) {
    if (core.sites[task] >= 0) occupy(task, 1);
  }
}

bool Placer::start(const Schedule* core) {
  std::vector<int> targets = target_times();
  if (core != nullptr) adopt(*core, targets);
  std::vector<int> waiting(spots_.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  std::erase_if(waiting, [&](int task) { return spots_[task].site >= 0; });
  std::ranges::stable_sort(waiting, {}, [&](int task) { return targets[task]; });
  constexpr size_t kEvictionsPerTask = 64;
  for (size_t next = 0; next < waiting.size(); ++next) {
    const int task = waiting[next];
    if (place_greedily(task, targets[task])) continue;
    if (waiting.size() > kEvictionsPerTask * spots_.size()) return false;
    waiting.push_back(evict_for(task));
    place_greedily(task, targets[task]);
  }
  for (int task = 0; task < std::ssize(spots_); ++task) {
    assert(spots_[task].site >= 0 && issuing_[cell(spots_[task])] == task);
  }
  refresh_all();
  return true;
}

bool Placer::place_greedily(int task, int target) {
  Spot best;
  int lowest = INT_MAX;
  for (int site = 0; site < fabric_.size(); ++site) {
    if (!allowed(task, site)) continue;
    Spot spot{site, std::max(target, window(task, site).first)};
    const int end = spot.time + ii_;
    while (spot.time < end && issuing_[cell(spot)] >= 0) ++spot.time;
    if (spot.time == end) continue;
    spots_[task] = spot;
    // Of equal tiles, the one with the most links leaves the most room.
    int total = (spot.time - target) * kPerCriticalCycle - fabric_.sites[site].entries * 2 +
                static_cast<int>(random_.below(kPerLink));
    for (const int i : incident_[task]) {
      const WeightedEdge& edge = edges_[i];
      if (spots_[edge.from].site >= 0 && spots_[edge.to].site >= 0) total += cost(edge);
    }
    if (total >= lowest) continue;
    lowest = total;
    best = spot;
  }
  spots_[task] = best;
  if (best.site >= 0) occupy(task, 1);
  return best.site >= 0;
}

/// Frees a slot for a task whose tiles are full, if possible from one that has other tiles.
int Placer::evict_for(int task) {
  const TileSet& wanted = problem_.tiles_for(task, ii_);
  int victim = -1;
  uint32_t candidates = 0;
  bool movable = false;
  for (int other = 0; other < std::ssize(spots_); ++other) {
    if (spots_[other].site < 0 || !wanted[spots_[other].site]) continue;
    const bool has_others = (problem_.tiles_for(other, ii_) & ~wanted).any();
    if (has_others && !movable) candidates = 0;
    movable |= has_others;
    if (has_others == movable && random_.one_in(++candidates)) victim = other;
  }
  occupy(victim, -1);
  spots_[victim].site = -1;
  return victim;
}

void Placer::occupy(int task, int change) {
  issuing_[cell(spots_[task])] = change > 0 ? task : -1;
  for (const Hold hold : holds_[task]) holders_[held_cell(hold, spots_[task])] += change;
}

}  // namespace graft::search
