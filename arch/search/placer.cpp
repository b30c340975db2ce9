// Between moves, each task holds an issue slot of its own, and each edge stores its present cost.
// So a move is judged from the edges and ties of the tasks that it moves, without a sum over the
// kernel. Because the penalty of a broken constraint keeps growing, a local minimum that breaks one
// does not last.
#include "arch/search/placer.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <climits>

namespace graft::search {
namespace {

// Temperatures are in sixteenths of a unit of cost.
constexpr int kHot = 200;
constexpr int kHoldStep = 100;
constexpr int kWarm = 60;
constexpr int kSurchargeStep = 30;
constexpr int kLeastLooseningSweeps = 8;
constexpr int kMostLooseningSweeps = 100;
constexpr int kCold = 30;
constexpr int kPenaltyStep = 16;
constexpr int kLeastPenalty = 40;
constexpr int kMaxPenalty = 1 << 13;
constexpr int kMaxCharged = 1 << 6;  // cycles of one edge; with kMaxPenalty it keeps sums in an int
constexpr int kMovesPerTask = 4;
constexpr int kMovesPerShift = 32;
constexpr size_t kMaxGroup = 48;
constexpr int kOpen = 1 << 28;
constexpr int kSweepsPerRelent = 8;
constexpr int kPenaltyGrowth = 32;
constexpr int kPerCycleOfLength = 30;
constexpr int kPerSampledCollision = 3;
constexpr int kFocus = 6;
constexpr int kSpareBreaks = 120;  // as one tie of a few may hold out for long
constexpr int kMendingPasses = 8;
constexpr int kLatestMended = 1 << 16;

void adjust_penalty(int& penalty, bool broken, bool relent) {
  if (broken) {
    penalty = std::min(kMaxPenalty, penalty + kPenaltyStep + penalty / kPenaltyGrowth);
  } else if (relent && penalty > kLeastPenalty) {
    penalty -= (penalty - kLeastPenalty) / 16;
  }
}

}  // namespace

int Placer::slack(const WeightedEdge& edge) const {
  const Spot from = spots_[edge.from];
  const Spot to = spots_[edge.to];
  return to.time - from.time - edge.offset - (edge.wire ? fabric_.transit(from.site, to.site) : 0);
}

int Placer::cost(const WeightedEdge& edge) const {
  const Spot from = spots_[edge.from];
  const Spot to = spots_[edge.to];
  const int given = to.time - from.time - edge.offset;
  const int needed = edge.wire ? fabric_.transit(from.site, to.site) : 0;
  return edge.per_cycle * std::max(given, needed) +
         edge.per_link * (from.site == to.site ? 0 : needed) +
         edge.penalty * std::clamp(needed - given, 0, kMaxCharged);
}

int Placer::miss(Tie::Option option) const {
  const Spot first = spots_[option.first];
  const Spot second = spots_[option.second];
  return fabric_.distance(first.site, second.site) +
         std::max(0, first.time + 1 - second.time - option.rounds * ii_);
}

Placer::TieState Placer::judged(int tie) const {
  TieState state = tie_states_[tie];
  // Mostly the option that held still does.
  if (state.cost == 0 && miss(state.nearest) == 0) return state;
  int least = kMaxCharged;
  state.nearest = ties_[tie].options.front();
  for (const Tie::Option option : ties_[tie].options) {
    if (const int missed = miss(option); missed < least) {
      least = missed;
      state.nearest = option;
    }
  }
  state.cost = state.penalty * least;
  return state;
}

/// The earliest and latest time that the placed neighbours leave a task on this site.
std::pair<int, int> Placer::window(int task, int site) const {
  int earliest = -kOpen;
  int latest = kOpen;
  for (const int i : incident_[task]) {
    const WeightedEdge& edge = edges_[i];
    const Spot other = spots_[edge.from + edge.to - task];
    if (edge.from == edge.to || other.site < 0) continue;
    if (edge.to == task) {
      const int transit = edge.wire ? fabric_.transit(other.site, site) : 0;
      earliest = std::max(earliest, other.time + edge.offset + transit);
    } else {
      const int transit = edge.wire ? fabric_.transit(site, other.site) : 0;
      latest = std::min(latest, other.time - edge.offset - transit);
    }
  }
  return {earliest, latest};
}

/// Mostly a tile at or beside one of the task's neighbours.
int Placer::pick_site(int task) {
  const auto beside = [&](int site) {
    const std::vector<int>& around = fabric_.sites[site].around;
    return around[random_.below(around.size())];
  };
  if (const std::vector<int>& own = ties_of_[task]; !own.empty() && random_.one_in(4)) {
    const std::vector<int>& partners = ties_[own[random_.below(own.size())]].tasks;
    return spots_[partners[random_.below(partners.size())]].site;
  }
  const uint32_t kind = random_.below(16);
  if (kind == 0 || incident_[task].empty()) return static_cast<int>(random_.below(fabric_.size()));
  const WeightedEdge& edge = edges_[incident_[task][random_.below(incident_[task].size())]];
  if (kind < 5 || !edge.wire) return beside(spots_[task].site);
  const int site = beside(spots_[edge.from + edge.to - task].site);
  return kind < 7 ? beside(site) : site;
}

int Placer::pick_time(int task, int site) {
  const auto [earliest, latest] = window(task, site);
  const int now = spots_[task].time;
  const uint32_t kind = random_.below(16);
  if (earliest > latest) return random_.between(latest, earliest);
  if (kind < 2) return std::clamp(now, earliest, latest) + (kind == 0 ? 1 : -1);
  if (kind < 6 && earliest != -kOpen) return earliest;
  if (kind < 10 && latest != kOpen) return latest;
  const int reach = kind < 14 ? 1 : ii_;
  return std::clamp(now + random_.between(-reach, reach), earliest, latest);
}

/// The time in the slot of `spot` that suits the task best.
int Placer::time_in_slot(int task, Spot spot) const {
  const auto [earliest, latest] = window(task, spot.site);
  const int wanted = std::min(std::max(spots_[task].time, earliest), std::max(earliest, latest));
  const int after = wanted + slot(spot.time - wanted);
  const int before = after - ii_;
  const auto badness = [&, low = earliest, high = latest](int time) {
    return (std::max(0, low - time) + std::max(0, time - high)) * 8 + std::abs(time - wanted);
  };
  return badness(before) < badness(after) ? before : after;
}

/// The change of cost at a task that has moved, if its ties all hold. `accepts` sees to those.
int Placer::change_around(int task, int skipped) {
  int change = 0;
  for (const int i : incident_[task]) {
    const WeightedEdge& edge = edges_[i];
    if (edge.from != skipped && edge.to != skipped) change += cost(edge) - edge.cost;
  }
  for (const int tie : ties_of_[task]) {
    if (tie_states_[tie].cost > 0 && !joins(tie, skipped)) change -= tie_states_[tie].cost;
  }
  if (!ties_.empty()) moved_.emplace_back(task, skipped);
  return change;
}

void Placer::refresh(int task) {
  for (const int i : incident_[task]) edges_[i].cost = cost(edges_[i]);
  for (const int tie : ties_of_[task]) tie_states_[tie] = judged(tie);
}

void Placer::refresh_all() {
  for (WeightedEdge& edge : edges_) edge.cost = cost(edge);
  for (int tie = 0; tie < std::ssize(ties_); ++tie) tie_states_[tie] = judged(tie);
}

/// Moves what a task holds, and returns the change of cost.
int Placer::hold_change(int task, Spot from, Spot to) {
  if (!has_holds_ || task < 0) return 0;
  int change = 0;
  for (const Hold hold : holds_[task]) {
    const int left = held_cell(hold, from);
    const int entered = held_cell(hold, to);
    if (--holders_[left] > 0) change -= hold_penalty_[left];
    if (holders_[entered]++ > 0) change += hold_penalty_[entered];
  }
  return change;
}

int Placer::surcharge(int task, Spot spot) const {
  if (surcharges_[task].empty()) return 0;
  const auto known = surcharges_[task].find(cell(spot));
  return known == surcharges_[task].end() ? 0 : known->second;
}

int Placer::bank_cost(int task) const {
  int collisions = 0;
  for (const int rival : banks_.rivals(task)) {
    const int later = spots_[task].time - spots_[rival].time;
    if (later % ii_ == 0) collisions += banks_.collisions(task, rival, later / ii_);
  }
  return collisions * kPerSampledCollision;
}

/// The rise in cost to accept is exponentially distributed, in integers so that machines agree.
/// Ties are costly to judge, and most moves are lost before they come to that.
bool Placer::accepts(int change, bool is_shift) {
  Random drawn = random_;
  const uint64_t bits = drawn.next();
  const int sixteenths = std::countl_zero(bits | 1 << 20) * 16 + static_cast<int>(bits & 15);
  const int tolerance = temperature_ * sixteenths / 256;
  for (const auto& [task, skipped] : moved_) {
    for (const int tie : ties_of_[task]) {
      if (change > tolerance) break;
      if (const int cost = judged(tie).cost; cost > 0 && !joins(tie, skipped)) change += cost;
    }
  }
  moved_.clear();
  if (change > 0 || is_shift) random_ = drawn;
  return change <= tolerance;
}

/// Moves a task. One that is in its way takes its place.
void Placer::try_move(int task) {
  const Spot from = spots_[task];
  const int site = pick_site(task);
  if (!allowed(task, site)) return;
  const Spot to{site, pick_time(task, site)};
  if (to.site == from.site && to.time == from.time) return;
  const int target = cell(to);
  const int other = issuing_[target] == task ? -1 : issuing_[target];
  if (other >= 0 && !allowed(other, from.site)) return;

  const auto stall_cost = [&] { return bank_cost(task) + (other >= 0 ? bank_cost(other) : 0); };
  int change = -stall_cost();
  spots_[task] = to;
  Spot other_from;
  Spot other_to;
  if (other >= 0) {
    other_from = spots_[other];
    spots_[other] = other_to = {from.site, time_in_slot(other, from)};
    change +=
        change_around(other, task) + surcharge(other, other_to) - surcharge(other, other_from);
  }
  change += change_around(task, -1) + surcharge(task, to) - surcharge(task, from) + stall_cost();
  change += hold_change(task, from, to);
  change += hold_change(other, other_from, other_to);
  if (accepts(change, false)) {
    issuing_[cell(from)] = other;
    issuing_[target] = task;
    refresh(task);
    if (other >= 0) refresh(other);
    return;
  }
  hold_change(task, to, from);
  hold_change(other, other_to, other_from);
  spots_[task] = from;
  if (other >= 0) spots_[other] = other_from;
}

/// Collects the tasks that must move in time with this one. False if they are too many.
bool Placer::gather(int task, int step) {
  const auto join = [&](int member) {
    if (member < 0 || in_group_[member] != 0) return;
    in_group_[member] = 1;
    group_.push_back(member);
  };
  join(task);
  for (size_t next = 0; next < group_.size(); ++next) {
    if (group_.size() > kMaxGroup || group_.size() == spots_.size()) return false;
    const int member = group_[next];
    join(issuing_[cell({spots_[member].site, spots_[member].time + step})]);
    for (const int i : incident_[member]) {
      const WeightedEdge& edge = edges_[i];
      const int ahead = step > 0 ? edge.to : edge.from;
      if (in_group_[ahead] == 0 && slack(edge) < std::abs(step)) join(ahead);
    }
  }
  return true;
}

/// Moves a task in time, and pushes along all that it runs into.
void Placer::try_shift(int task) {
  const int size = has_holds_ || random_.one_in(2) ? ii_ : 1;
  const int step = random_.one_in(2) ? size : -size;
  if (gather(task, step)) {
    int change = 0;
    for (const int member : group_) change -= bank_cost(member);
    for (const int member : group_) spots_[member].time += step;
    for (const int member : group_) {
      const Spot spot = spots_[member];
      change += change_around(member, -1) + bank_cost(member) + surcharge(member, spot) -
                surcharge(member, {spot.site, spot.time - step});
    }
    if (accepts(change, true)) {
      for (const int member : group_) {
        issuing_[cell({spots_[member].site, spots_[member].time - step})] = -1;
      }
      for (const int member : group_) {
        issuing_[cell(spots_[member])] = member;
        refresh(member);
      }
    } else {
      for (const int member : group_) spots_[member].time -= step;
    }
  }
  for (const int member : group_) in_group_[member] = 0;
  group_.clear();
}

/// Raises the penalty of each broken constraint. Returns whether there was none.
bool Placer::review() {
  if (saving_registers_) weigh_lifetimes();
  troubled_.clear();
  const bool relent = random_.one_in(kSweepsPerRelent);
  for (WeightedEdge& edge : edges_) {
    const bool broken = slack(edge) < 0;
    adjust_penalty(edge.penalty, broken, relent);
    if (!broken) continue;
    troubled_.insert(troubled_.end(), {edge.from, edge.to});
    edge.cost = cost(edge);
  }
  for (int task = 0; has_holds_ && task < std::ssize(spots_); ++task) {
    for (const Hold hold : holds_[task]) {
      const int shared = held_cell(hold, spots_[task]);
      if (holders_[shared] < 2) continue;
      hold_penalty_[shared] = std::min(kMaxPenalty, hold_penalty_[shared] + kHoldStep);
      troubled_.push_back(task);
    }
  }
  for (int tie = 0; tie < std::ssize(ties_); ++tie) {
    TieState& state = tie_states_[tie];
    adjust_penalty(state.penalty, state.cost > 0, relent);
    if (state.cost == 0) continue;
    state = judged(tie);
    troubled_.insert(troubled_.end(), {state.nearest.first, state.nearest.second});
  }
  return troubled_.empty();
}

int64_t Placer::total_cost() const {
  int first = INT_MAX;
  int returned = INT_MIN;
  for (size_t task = 0; task < spots_.size(); ++task) {
    first = std::min(first, spots_[task].time);
    if (is_return(problem_.kernel.tasks[task].op)) returned = std::max(returned, spots_[task].time);
  }
  int64_t total = int64_t{std::max(returned, first) - first} * kPerCycleOfLength;
  for (const WeightedEdge& edge : edges_) total += edge.cost;
  // Each collision counts from both of its ends.
  for (int task = 0; task < std::ssize(spots_); ++task) total += bank_cost(task) / 2;
  return total;
}

void Placer::restore(const std::vector<Spot>& spots) {
  for (int task = 0; task < std::ssize(spots_); ++task) occupy(task, -1);
  spots_ = spots;
  for (int task = 0; task < std::ssize(spots_); ++task) occupy(task, 1);
  refresh_all();
}

/// Delays each task that is too early by whole rounds, which keeps all slots. That mends every
/// dependence that is on no recurrence, at the price of longer routes.
bool Placer::mend_by_rounds() {
  bool changed = true;
  for (int pass = 0; changed && pass < kMendingPasses; ++pass) {
    changed = false;
    for (const WeightedEdge& edge : edges_) {
      const int missing = -slack(edge);
      if (missing <= 0) continue;
      if (spots_[edge.to].time > kLatestMended) return false;
      spots_[edge.to].time += (missing + ii_ - 1) / ii_ * ii_;
      changed = true;
    }
  }
  refresh_all();
  return review();
}

bool Placer::anneal(int sweeps, int endurance) {
  std::vector<Spot> best;
  int64_t lowest = INT64_MAX;
  breaks_left_ = kSpareBreaks + endurance * std::ssize(ties_);
  const int moves = kMovesPerTask * static_cast<int>(spots_.size());
  // Where the time was too short to mend every constraint, it goes on cold for as long again.
  for (int sweep = 0;; ++sweep) {
    if (review() && total_cost() < lowest) {
      lowest = total_cost();
      best = spots_;
    }
    if (best.empty()) breaks_left_ -= std::ranges::count_if(tie_states_, &TieState::cost);
    if (is_jammed()) return false;
    if (sweep >= (best.empty() ? 2 * sweeps : sweeps)) break;
    temperature_ =
        kCold + static_cast<int>(int64_t{kHot - kCold} * std::max(0, sweeps - sweep) / sweeps);
    for (int move = 0; move < moves; ++move) {
      const bool focus = !troubled_.empty() && random_.between(0, 15) < kFocus;
      const int task = focus ? troubled_[random_.below(troubled_.size())]
                             : static_cast<int>(random_.below(spots_.size()));
      random_.one_in(kMovesPerShift) ? try_shift(task) : try_move(task);
    }
  }
  assert(std::ranges::all_of(edges_,
                             [&](const WeightedEdge& edge) { return edge.cost == cost(edge); }));
  for (int task = 0; task < std::ssize(spots_); ++task)
    assert(issuing_[cell(spots_[task])] == task);
  if (best.empty()) return mend_by_rounds();
  restore(best);
  return true;
}

void Placer::loosen(std::span<const int> wires) {
  std::vector<int> active;
  const auto activate = [&](int task) {
    if (std::find(active.begin(), active.end(), task) == active.end()) active.push_back(task);
  };
  for (const int wire : wires) {
    activate(edges_[wire].from);
    activate(edges_[wire].to);
  }
  for (const int task : active)
    surcharges_[task][cell(spots_[task])] += random_.between(0, 2 * kSurchargeStep);
  const std::vector<Spot> before = spots_;
  temperature_ = kWarm;
  for (int sweep = 0; sweep < kMostLooseningSweeps; ++sweep) {
    for (size_t move = 0; move < active.size() * kMovesPerTask; ++move) {
      const int task = active[random_.below(active.size())];
      random_.one_in(kMovesPerShift) ? try_shift(task) : try_move(task);
    }
    if (review() && sweep >= kLeastLooseningSweeps) return;
    for (const int task : troubled_) activate(task);
    for (int task = 0; task < std::ssize(spots_); ++task) {
      if (spots_[task].site != before[task].site) activate(task);
    }
  }
  restore(before);
}

Schedule Placer::schedule() const {
  Schedule schedule{ii_};
  for (const Spot spot : spots_) {
    schedule.sites.push_back(spot.site);
    schedule.times.push_back(spot.time + static_cast<int>(origin_));
  }
  return schedule;
}

}  // namespace graft::search
