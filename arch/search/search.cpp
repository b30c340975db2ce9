// Climbs from the lower bound with quick attempts until one succeeds, then works its way back down
// with thorough ones.
//
// What an attempt finds depends only on the kernel, its window of the array, the II and its
// number. An array also makes every attempt that the squares in its corner would make as arrays of
// their own, so it never ends at a higher II than they do.
//
// Only a schedule whose every wire has a route, with a hop for each cycle on its way, counts as
// found. The lower bound rises only over IIs that are refuted, never over those at which attempts
// merely failed.
#include "arch/search/search.h"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <climits>
#include <cmath>
#include <map>
#include <optional>

#include "arch/search/placer.h"
#include "arch/search/router.h"
#include "support/parallel.h"

namespace graft::search {
namespace {

constexpr int kLargeKernel = 150;  // above this, more tasks get no more sweeps
constexpr int kQuickSweeps = 100;
constexpr int kThoroughSweeps = 300;
constexpr int kThoroughAttempts = 6;
constexpr int kAttemptsAtLowII = 12;
constexpr int kShorteningAttempts = 2;
constexpr int kQuickRepairs = 12;
constexpr int kThoroughRepairs = 60;
// Where ties can hold, nearly every attempt gets them to in this many sweeps with each one broken.
constexpr int kQuickEndurance = 10;
constexpr int kThoroughEndurance = 20;
constexpr int kSecuringEndurance = 60;

constexpr int kRoutingWork = 5000;    // for each task and repair
constexpr int kPatience = 1'000'000;  // few attempts on 4 by 4 tiles take so much
constexpr int kWorkForOneII = 15'000'000;
constexpr int kLeastRepairs = 3;
constexpr int kNearOveruse = 3;
constexpr int kTasksPerOveruse = 18;  // with fewer at first, quick repairs do not route a kernel
constexpr int kScouts = 2;          // the thorough attempts that decide whether to make the others
constexpr int kSpareRegisters = 3;  // with fewer, ports and fragments make routing hard
constexpr int kRoutingPasses = 30;
constexpr int kConflicts = 3000;
constexpr int kShorteningSweeps = 200;
constexpr int kAttemptsAgainstStalls = 4;
constexpr double kNegligibleStalls = 0.04;  // of II
constexpr int kNegligibleShare = 64;        // of the length of a schedule

struct MappingAttempt {
  const Problem* problem = nullptr;
  std::span<const Tie> ties;
  int ii = 0;
  int number = 0;  // 0 for the quick one, above that thorough, below that for a shorter schedule
  int sweeps = 0;
  int repairs = 0;    // how often to place again after routing fails
  int patience = 0;   // the routing work after which it ends if that is still far from done
  int endurance = 0;  // see Placer::anneal
  const Schedule* core = nullptr;
  int longest = INT_MAX;
};

/// The cycles from the first op of a round to its return.
int length_of(const TaskGraph& kernel, const Schedule& schedule) {
  const int start = std::ranges::min(schedule.times);
  int length = 0;
  for (int task = 0; task < kernel.size(); ++task) {
    if (is_return(kernel.tasks[task].op))
      length = std::max(length, schedule.times[task] - start + 1);
  }
  return length;
}

MapResult describe(const Problem& problem, const Schedule& schedule, const ModuloRouter& router) {
  const TaskGraph& kernel = problem.kernel;
  const int start = *std::min_element(schedule.times.begin(), schedule.times.end());
  MapResult result;
  Mapping& mapping = result.mapping;
  mapping.ii = schedule.ii;
  result.length = length_of(kernel, schedule);
  mapping.placements.resize(kernel.graph->size());
  for (int task = 0; task < kernel.size(); ++task) {
    const int site = schedule.sites[task];
    const Tile& tile = problem.fabric.tile(site);
    const int time = schedule.times[task] - start;
    mapping.placements[kernel.tasks[task].node] = {problem.fabric.sites[site].id, tile.x, tile.y,
                                                   time, kernel.tasks[task].latency};
  }
  for (const OperandUse& use : kernel.uses) {
    mapping.routes.push_back({use.user, use.operand, use.feed, router.hops(use.wire)});
    const Dependence& wire = problem.dependences[use.wire];
    const int sent = schedule.times[wire.from] + kernel.tasks[wire.from].latency - 1;
    assert(sent + std::ssize(mapping.routes.back().hops) ==
           schedule.times[wire.to] + wire.rounds * schedule.ii);
    for (Hop& hop : mapping.routes.back().hops) hop.time -= start;
  }
  return result;
}

/// What an attempt came to.
struct AttemptResult {
  MapResult result;
  bool hopeless = false;   // it was given up, with its ties jammed or far from a routing
  int64_t work = 0;        // of the router
  bool congested = false;  // a large kernel was so far from a routing that no repair was tried
};

template <typename Cancelled>
AttemptResult run(const MappingAttempt& attempt, const BankModel& banks,
                  const Cancelled& cancelled) {
  const Problem& problem = *attempt.problem;
  Placer placer(problem, attempt.ties, banks, attempt.ii, mix_bits(attempt.ii) + attempt.number,
                attempt.number > 0);
  if (!placer.start(attempt.core)) return {};
  if (!placer.anneal(attempt.sweeps, attempt.endurance)) return {.hopeless = placer.is_jammed()};
  if (excess_values(problem, placer.schedule()) > -kSpareRegisters) {
    placer.save_registers();
    if (!placer.anneal(attempt.sweeps) || excess_values(problem, placer.schedule()) > 0) return {};
  }
  if (length_of(problem.kernel, placer.schedule()) > attempt.longest) return {};
  ModuloRouter router(problem, attempt.ii);
  const int64_t budget = int64_t{kRoutingWork} * attempt.repairs * problem.kernel.size();
  // A repair mends a few places, so a large kernel needs more of them.
  const int repairs = attempt.repairs * std::max(1, problem.kernel.size() / kLargeKernel);
  int nearest = INT_MAX;
  for (int repair = 0; repair <= repairs && router.work() < budget && !cancelled(); ++repair) {
    if (repair > 0) placer.loosen(router.blocked_wires());
    if (router.run(placer.schedule(), kRoutingPasses)) {
      MapResult result = describe(problem, placer.schedule(), router);
      result.stalls = banks.stalls(placer.schedule().times, attempt.ii);
      return {std::move(result)};
    }
    nearest = std::min(nearest, router.overuse());
    if (attempt.number == 0 && problem.kernel.size() > kLargeKernel &&
        nearest >
            int64_t{attempt.patience} * problem.kernel.size() / kPatience / kTasksPerOveruse) {
      return {.hopeless = true, .congested = true};
    }
    const bool stays_far =
        repair >= kLeastRepairs ? nearest > kNearOveruse : nearest > problem.kernel.size();
    if (stays_far && router.work() > attempt.patience) {
      return {.hopeless = true};
    }
  }
  return {.work = router.work()};
}

/// What each attempt finds.
std::vector<MapResult> run_each(std::span<const MappingAttempt> attempts, const BankModel& banks) {
  std::vector<MapResult> results(attempts.size());
  for_each_job(attempts.size(), [&](size_t i) {
    results[i] = run(attempts[i], banks, [] { return false; }).result;
  });
  return results;
}

/// The first attempt in the list that succeeds, however many threads run them. Otherwise the
/// trial is hopeless if all were.
AttemptResult first_success(std::span<const MappingAttempt> attempts, const BankModel& banks) {
  std::vector<AttemptResult> trials(attempts.size());
  std::atomic<size_t> next = 0;
  std::atomic<size_t> winner = attempts.size();
  for_each_job(attempts.size(), [&](size_t) {
    const size_t own = next++;  // in order, so that no thread starts on a late attempt
    if (own > winner) return;
    trials[own] = run(attempts[own], banks, [&] { return winner < own; });
    size_t known = winner;
    while (trials[own].result.found() && own < known && !winner.compare_exchange_weak(known, own)) {
    }
  });
  if (winner < attempts.size()) return std::move(trials[winner]);
  return {{},
          std::ranges::all_of(trials, &AttemptResult::hopeless),
          trials.empty() ? 0 : std::ranges::max(trials, {}, &AttemptResult::work).work};
}

class IISearch {
 public:
  IISearch(const Problem& whole, int limit, const MapOptions& options)
      : whole_(whole), limit_(limit), options_(options), banks_(whole.kernel, *whole.fabric.array) {
    for (const Tile& tile : whole.fabric.array->tiles) {
      if (tile.exists) side_ = std::max({side_, tile.x + 1, tile.y + 1});
    }
    // Well before this the ops could run one after another, so more slots would not help.
    int ample = 2 * whole.bound.ii + 4 * Array::kMaxSide;
    for (const Task& task : whole.kernel.tasks) ample += task.latency;
    limit_ = std::min(limit_, ample);
    if (!whole.fabric.array->lock_step()) ties_ = find_ties(whole.kernel, Draining::always);
  }

  MapResult run_all() {
    MapResult best;
    for (int ii = whole_.bound.ii; ii <= limit_ && !best.found(); ++ii) best = try_quickly(ii);
    // Attempts on a large kernel are costly, so it halves the range where a small one takes a step.
    for (int low = whole_.bound.ii, high = best.found() ? best.mapping.ii : limit_ + 1;
         low < high;) {
      const int ii = congested_ && best.found() ? (low + high) / 2 : high - 1;
      // Where failing is an error, no attempt gives up on its ties.
      endurance_ = best.found() || options_.max_ii > 0 ? scaled(kThoroughEndurance) : INT_MAX;
      MapResult lower = try_thoroughly(ii);
      if (lower.found()) {
        best = std::move(lower);
        high = ii;
      } else {
        low = ii + 1;
      }
    }
    if (best.found()) secure_return(best);
    const bool is_useful = (best.found() ? best.mapping.ii : limit_ + 1) <= options_.useful_ii;
    if (best.found() && is_useful) avoid_stalls(best);
    if (best.found() && is_useful) shorten(best);
    const int end = best.found() ? best.mapping.ii : limit_ + 1;
    const bool proves = options_.prove && is_useful;
    int& bound = best.lower_bound = whole_.bound.ii;
    while (bound < end && (proves || verdicts_.contains({&whole_, bound})) && refuted(bound)) {
      ++bound;
    }
    assert(!best.found() || bound <= best.mapping.ii);
    best.optimal = bound == best.mapping.ii;
    return best;
  }

 private:
  int scaled(int steps) const {
    return static_cast<int>(std::clamp(std::ceil(steps * options_.effort), 1.0, 1e9));
  }

  void report(std::string_view stage, int ii) const {
    if (options_.progress) options_.progress({stage, ii, whole_.bound.ii});
  }

  const Problem& window(int side) {
    if (side == side_) return whole_;
    return windows_.try_emplace(side, whole_.kernel, *whole_.fabric.array, side).first->second;
  }

  /// The sides of the windows that have enough slots, the most promising first: a small one is
  /// quicker to search, as long as it leaves room.
  std::vector<int> sides(int ii) const {
    const int tasks = whole_.kernel.size();
    int first = std::min(side_, 4);
    while (first < side_ && first * first * ii < 2 * tasks) ++first;
    std::vector<int> found;
    for (int side = first; side <= side_; ++side) found.push_back(side);
    for (int side = first - 1; side > 0 && side * side * ii >= tasks; --side) found.push_back(side);
    return found;
  }

  const Refutation& verdict(const Problem& problem, int ii) {
    const auto [entry, fresh] = verdicts_.try_emplace({&problem, ii});
    if (fresh) {
      report("refuting", ii);
      entry->second = place_recurrences(problem, ii, scaled(kConflicts));
    }
    return entry->second;
  }
  bool refuted(int ii) { return verdict(whole_, ii).kind == Refutation::Kind::impossible; }

  /// Far above its bound a window skips ever more IIs, so that a hopeless search ends soon.
  static bool on_ladder(const Problem& problem, int ii) {
    int rung = problem.bound.ii;
    while (rung < ii) rung += 1 + (rung - problem.bound.ii) / 3;
    return rung == ii;
  }

  int sweeps(int base) const {
    return scaled(base + base * std::min(whole_.kernel.size(), kLargeKernel) / 100);
  }

  MappingAttempt attempt_at(const Problem& problem, int ii, int number, int base_sweeps,
                            int repairs) const {
    return {&problem,          ties_,     ii, number, sweeps(base_sweeps), repairs,
            scaled(kPatience), endurance_};
  }

  /// A thorough attempt in the window of one that succeeded.
  MappingAttempt again_at(const MappingAttempt& found, int ii, int number, int repairs) const {
    MappingAttempt attempt = attempt_at(*found.problem, ii, number, kThoroughSweeps, repairs);
    attempt.endurance = found.endurance;
    attempt.core = ii == found.ii ? found.core : nullptr;
    return attempt;
  }

  MapResult try_quickly(int ii) {
    report("mapping", ii);
    for (const int side : sides(ii)) {
      const Problem& problem = window(side);
      if (!problem.admits(ii) || !on_ladder(problem, ii)) continue;
      if (MapResult result = try_once(problem, ii, 0); result.found()) return result;
    }
    return {};
  }

  MapResult try_thoroughly(int ii) {
    if (refuted(ii)) return {};
    const std::vector<int> order = sides(ii);
    int roomy = 0;
    for (const int side : order) {
      const Problem& problem = window(side);
      if (!problem.admits(ii)) continue;
      // Where two windows with room to spare have failed, a still larger one seldom helps.
      const bool glance = side >= order[0] && ++roomy > 2;
      MapResult result = glance ? try_once(problem, ii, 1) : try_window(problem, ii);
      if (result.found()) return result;
    }
    return {};
  }

  MapResult try_window(const Problem& problem, int ii) {
    const Refutation& known = verdict(problem, ii);
    if (known.kind == Refutation::Kind::impossible) return {};
    report("mapping", ii);
    std::vector<MappingAttempt> attempts;
    // One cycle less is worth the most, and costs the least to look for, at the lowest IIs.
    const int count = scaled(kThoroughAttempts + kAttemptsAtLowII / (ii * ii));
    for (int number = 1; number <= count; ++number) {
      const bool seeded = known.kind == Refutation::Kind::placed && number % 2 == 1;
      attempts.push_back(attempt_at(problem, ii, number, kThoroughSweeps, kThoroughRepairs));
      if (seeded) attempts.back().core = &known.core;
    }
    const size_t scouts = std::min<size_t>(scaled(kScouts), attempts.size());
    AttemptResult trial = first_success(std::span(attempts).first(scouts), banks_);
    if (!trial.result.found() && !trial.hopeless) {
      const size_t affordable = std::max<int64_t>(1, scaled(kWorkForOneII) / (trial.work + 1));
      trial = first_success(
          std::span(attempts).subspan(scouts, std::min(affordable, attempts.size() - scouts)),
          banks_);
    }
    return note(attempts[0], std::move(trial.result));
  }

  MapResult try_once(const Problem& problem, int ii, int number) {
    const MappingAttempt attempt = attempt_at(problem, ii, number, kQuickSweeps, kQuickRepairs);
    AttemptResult trial = run(attempt, banks_, [] { return false; });
    congested_ |= trial.congested;
    return note(attempt, std::move(trial.result));
  }

  MapResult note(const MappingAttempt& attempt, MapResult result) {
    if (result.found()) last_success_ = attempt;
    return result;
  }

  /// Tries to make the return wait for the stores under any stalls. Zeonica stops at once on a
  /// return_value, so for that it is worth a cycle of II.
  void secure_return(MapResult& best) {
    const Array& array = *whole_.fabric.array;
    const int spare =
        std::ranges::count(whole_.kernel.tasks, Op::return_value, &Task::op) > 0 ? 1 : 0;
    if (array.lock_step() || (spare == 0 && best.mapping.ii > options_.useful_ii)) return;
    secure_ties_ = find_ties(whole_.kernel, Draining::never);
    if (secure_ties_.size() == ties_.size()) return;
    const MappingAttempt found = last_success_;
    const int highest = std::min(best.mapping.ii + spare, array.ctrl_mem_items);
    for (int ii = best.mapping.ii; ii <= highest; ++ii) {
      std::vector<MappingAttempt> attempts;
      for (int number = 0; number < scaled(kThoroughAttempts); ++number) {
        MappingAttempt& attempt =
            attempts.emplace_back(again_at(found, ii, number, kThoroughRepairs));
        attempt.ties = secure_ties_;
        attempt.endurance = scaled(kSecuringEndurance);
      }
      if (MapResult result = note(attempts[0], first_success(attempts, banks_).result);
          result.found()) {
        best = ii <= limit_ ? std::move(result) : MapResult();
        return;
      }
    }
  }

  /// Looks for quicker rounds on a scratchpad, at this II and the next, whose slots are less full.
  void avoid_stalls(MapResult& best) {
    const MappingAttempt found = last_success_;
    for (int ii = found.ii; ii <= std::min(found.ii + 1, limit_); ++ii) {
      if (best.pace() <= ii * (1 + kNegligibleStalls)) return;
      std::vector<MappingAttempt> attempts;
      const int count =
          whole_.kernel.size() > kLargeKernel ? kAttemptsAgainstStalls / 2 : kAttemptsAgainstStalls;
      for (int i = 0; i < scaled(count); ++i) {
        // Sparing attempts and others take turns.
        const int number = (kThoroughSweeps + i) * (i % 2 == 0 ? 1 : -1);
        attempts.push_back(again_at(found, ii, number, kQuickRepairs));
      }
      std::vector<MapResult> results = run_each(attempts, banks_);
      for (size_t i = 0; i < results.size(); ++i) {
        if (results[i].found() && results[i].pace() < best.pace()) {
          best = note(attempts[i], std::move(results[i]));
        }
      }
    }
  }

  /// Looks for an earlier return at the same II.
  void shorten(MapResult& best) const {
    const int least = whole_.least_length(best.mapping.ii);
    // Where routes are what limits II, an attempt that also asks for short ones fails.
    if (best.length <= least + least / kNegligibleShare || congested_) return;
    std::vector<MappingAttempt> attempts(scaled(kShorteningAttempts), last_success_);
    for (int number = 0; MappingAttempt & attempt : attempts) {
      attempt.number = --number;
      attempt.sweeps = sweeps(kShorteningSweeps);
      attempt.repairs = kQuickRepairs;
      attempt.longest = best.length + 1;  // a repair may still gain a little
    }
    for (MapResult& result : run_each(attempts, banks_)) {
      if (result.found() &&
          std::pair(result.stalls, result.length) < std::pair(best.stalls, best.length)) {
        best = std::move(result);
      }
    }
  }

  const Problem& whole_;
  int limit_;
  const MapOptions& options_;
  const BankModel banks_;
  int side_ = 1;
  std::vector<Tie> ties_;
  std::vector<Tie> secure_ties_;
  std::map<int, Problem> windows_;
  std::map<std::pair<const Problem*, int>, Refutation> verdicts_;
  int endurance_ = scaled(kQuickEndurance);
  bool congested_ = false;  // at some II
  MappingAttempt last_success_;
};

}  // namespace

MapResult find_mapping(const Problem& whole, int limit, const MapOptions& options) {
  // Among many accesses most dependences say nothing new, and each slows every step of the search.
  std::optional<TaskGraph> lean;
  std::optional<Problem> lean_problem;
  if (std::ranges::count(whole.dependences, Dependence::Kind::memory, &Dependence::kind) >
      whole.kernel.size()) {
    lean.emplace(whole.kernel).drop_implied_order();
    lean_problem.emplace(*lean, *whole.fabric.array);
  }
  MapResult result = IISearch(lean_problem ? *lean_problem : whole, limit, options).run_all();
  result.mapping.recurrence_bound = whole.bound.recurrence;
  result.mapping.resource_bound = whole.bound.resource;
  result.mapping.columns = whole.fabric.array->columns;
  result.mapping.rows = whole.fabric.array->rows;
  return result;
}

}  // namespace graft::search
