// The nests are improved one at a time, the busiest first. Plans are ranked by an estimate of each
// stage, which costs little, and only the few that it likes best are offered. An offer is costed by
// counting ops, then through the rules and the bound on II, then by mapping and at last by a run.
// Each but the last is too low, so it is dropped as soon as it cannot beat the best plan. So few
// graphs are mapped, and what is chosen has been.
#include "driver/stage_search.h"

#include <fmt/core.h>
#include <algorithm>
#include <cassert>
#include <numeric>
#include <set>
#include <utility>

#include "driver/chip_fit.h"
#include "support/parallel.h"

namespace graft {
namespace {

using Knowledge = StageLibrary::Knowledge;
using loops::LoopPlans;
using Summary = loops::Planner::Summary;

constexpr double kNever = 1e300;
constexpr double kHotShare = 0.03;    // a stage with less of the cycles is only mapped in the end
constexpr double kWorthwhile = 0.97;  // of the cycles, for a plan that makes more code
constexpr double kWorthFusing = 0.9;  // as that can rule out other steps
constexpr int kMaxSplits = 400;
constexpr size_t kMaxOpsOfOneFunction = 150;
constexpr size_t kFewOps = 16;       // then filling and draining decide, which only a mapping shows
constexpr double kLongestRun = 1e6;  // in cycles, that is made only to correct what is expected
/// The rules try more ways for one function than for a stage, so it may gain so much yet.
constexpr double kMarginOfOneFunction = 1.35;
// A nest gets plans ranked and offered in proportion to its cycles, taken to be within these.
constexpr double kLeastStake = 250;
constexpr double kMostStake = 1300;
constexpr double kCyclesPerPlan = 10;
constexpr double kCyclesPerOffer = 250;
constexpr double kOffersPerStep = 5;
// Once so many ops are mapped, no further plan is offered.
constexpr double kOpsPerTileToClimb = 6;
constexpr double kOpsToMapInNest = 350;
constexpr double kEstimateError = 1.15;  // within which a plan has kept its promise
/// A plan that a chip cannot hold counts for so many times its cycles, and so is a last resort.
constexpr double kMisfitPenalty = 100;

double sum(const std::vector<double>& parts) {
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

struct Guess {
  double cycles = kNever;
  size_t ops = 0;
};
using Ranking = std::map<LoopPlans, Guess>;

class Search {
 public:
  Search(const loops::Planner& planner, StageLibrary& library, const Array& array,
         const OpTable& ops, const StageSearchOptions& options)
      : planner_(planner),
        loops_(planner.loops()),
        library_(library),
        array_(array),
        options_(options),
        chip_(array, ops) {}

  std::vector<Arrangement> run(const loops::Cfg& unchanged) {
    if (!offer(arrange(planner_.unrolled(options_.unroll.value_or(1)), has_stages_))) return {};
    const size_t ops = ops_of(*best_);
    improve_nests();
    map_all(*best_);
    const double least = best_->cut.stages.empty() ? kNever : cycles(*best_);
    const double margin = can_measure(least) ? kMarginOfOneFunction : 1;
    std::multimap<double, Arrangement> finalists;
    const auto add = [&](Arrangement whole, double worth) {
      if (is_below(whole, std::min(kNever, least * margin / worth)))
        finalists.emplace(cycles(whole) * worth, std::move(whole));
    };
    // One function needs no switch, and so wins a tie. A large one would take long to compile
    // again.
    if (has_stages_ && ops_of(*best_) <= kMaxOpsOfOneFunction)
      add(arrange(best_->plan, false), kWorthwhile);
    for (const int copies : {1, 2, 4}) {
      if (!has_stages_ || ops > (copies == 1 ? kMaxOpsOfOneFunction : kFewOps)) break;
      const LoopPlans plain = planner_.unrolled(options_.unroll.value_or(copies));
      if (plain != best_->plan) add(arrange(plain, false), kWorthwhile);
      if (options_.unroll) break;
    }
    if (options_.unroll.value_or(1) == 1) {
      Arrangement given{{}, unchanged};
      cut(given);
      enter_stages(given);
      add(std::move(given), kWorthwhile * kWorthwhile);
    }
    if (least < kNever) finalists.emplace(least, std::move(*best_));
    std::vector<Arrangement> near;
    for (auto& [expected, each] : finalists) {
      if (near.empty() || expected < finalists.begin()->first * margin)
        near.push_back(std::move(each));
    }
    return near;
  }

 private:
  const Summary& loop(int id) const { return loops_[static_cast<size_t>(id)]; }
  bool can_measure(double cycles) const { return options_.is_typical && cycles < kLongestRun; }

  static size_t ops_of(const Arrangement& made) {
    size_t ops = 0;
    for (const loops::StageCode& code : made.cut.stages) ops += code.graph.op_count();
    return ops;
  }

  /// The innermost loops that have a noticeable part of the work.
  std::vector<int> busy_loops() const {
    double total = 0;
    for (const Summary& each : loops_) total += each.parent < 0 ? each.work : 0;
    std::vector<int> busy;
    for (int id = 0; id < static_cast<int>(loops_.size()); ++id) {
      if (loop(id).children == 0 && loop(id).work > total * kHotShare / 3) busy.push_back(id);
    }
    std::ranges::stable_sort(busy, std::greater(), [&](int id) { return loop(id).work; });
    return busy;
  }

  double likely_cycles(const Arrangement& made) const {
    if (std::ranges::any_of(made.entries, &StageLibrary::Entry::fails)) return kNever;
    return sum(expected_cycles(made, array_, StageLibrary::likely_cycles)) * penalty(made, true);
  }

  double penalty(const Arrangement& made, bool by_estimate) const {
    double words = 0;
    for (const auto* entry : std::set(made.entries.begin(), made.entries.end())) {
      const bool is_guessed = by_estimate && entry->knowledge != Knowledge::mapped;
      words += is_guessed ? std::max<double>(entry->ii, std::round(entry->likely.ii)) : entry->ii;
    }
    const bool fits = made.fits_sequencer && made.fits_tiles != false && chip_.holds_words(words);
    return fits || !made.has_stages ? 1 : kMisfitPenalty;
  }

  void improve_nests() {
    const std::vector<int> busy = busy_loops();
    LoopPlans fused = best_->plan;
    for (size_t id = 0; id < loops_.size(); ++id)
      fused[id].fuses = loops_[id].can_fuse && !options_.unroll;
    double work = 0;
    for (const int id : busy) work += loop(id).work;
    const double stake = std::min(best_cycles_, kMostStake);
    if (fused != best_->plan) offer(arrange(fused, has_stages_), kWorthFusing);
    // Loops that have fused are searched for as one.
    const bool is_fused = std::ranges::any_of(best_->plan, &loops::LoopPlan::fuses);
    for (const int id : busy) {
      const bool is_left = std::ranges::any_of(
          best_->cfg.blocks, [&](const loops::Block& block) { return block.mark.id == id; });
      if (!is_fused || is_left) improve(id, is_fused ? stake : stake * loop(id).work / work);
    }
  }

  /// The estimate reaches far, but knows neither fusions nor memory. So small steps, each of which
  /// is mapped, come before and after it. `stake` is in cycles.
  void improve(int id, double stake) {
    const double effort = options_.effort * std::max(stake, kLeastStake);
    const NestPlans nest(planner_, id, array_, !options_.unroll);
    allow_mapping(kOpsPerTileToClimb * array_.tile_count());
    climb(nest);
    allow_mapping(kOpsToMapInNest);
    offer_likeliest(survey(nest, effort / kCyclesPerPlan), effort / kCyclesPerOffer, true);
    climb(nest);
  }

  void allow_mapping(double ops) {
    last_op_ = library_.mapped_ops() + static_cast<size_t>(ops * options_.effort);
  }
  bool is_spent() const { return library_.mapped_ops() > last_op_; }

  void climb(const NestPlans& nest) {
    for (double before = kNever;
         !is_spent() && best_cycles_ < std::exchange(before, best_cycles_);) {
      Ranking neighbours;
      for (const auto step : {&NestPlans::resized, &NestPlans::unrolled, &NestPlans::varied})
        rank((nest.*step)(best_->plan), neighbours);
      offer_likeliest(neighbours, kOffersPerStep * options_.effort, false);
    }
  }

  /// Arranges those plans that are new, and adds them to `ranked`.
  void rank(const std::vector<LoopPlans>& plans, Ranking& ranked) {
    std::vector<LoopPlans> fresh;
    for (const LoopPlans& plan : plans) {
      if (ranked.try_emplace(plan).second) fresh.push_back(plan);
    }
    std::vector<std::optional<Arrangement>> made(fresh.size());
    for_each_job(fresh.size(),
                 [&](size_t i) { made[i] = carried_out(fresh[i], has_stages_, true); });
    for (std::optional<Arrangement>& each : made) {
      // A loop that must be cut into steps gains nothing.
      if (enter_stages(*each, false)) ranked[each->plan] = {likely_cycles(*each), ops_of(*each)};
    }
  }

  Ranking survey(const NestPlans& nest, double most_plans) {
    const std::vector<LoopPlans> starts = nest.starts(best_->plan);
    Ranking ranked;
    rank(starts, ranked);
    // Every start is widened once, as it shows its worth only with copies. Then the best plan whose
    // neighbours are not yet known has its turn, so the search gets past plans that gain nothing.
    for (const LoopPlans& plan : starts) {
      if (ranked[plan].cycles < kNever) rank(nest.resized(plan), ranked);
    }
    std::set<double> known;  // plans of equal cycles are as a rule the same
    while (!ranked.empty() && static_cast<double>(ranked.size()) < most_plans) {
      const auto next = std::ranges::min_element(ranked, {}, [&](const auto& entry) {
        return known.contains(entry.second.cycles) ? kNever : entry.second.cycles;
      });
      if (next->second.cycles >= kNever || !known.insert(next->second.cycles).second) break;
      rank(nest.resized(next->first), ranked);
      rank(nest.varied(next->first), ranked);
    }
    return ranked;
  }

  /// Plans that `are_far` from the best must promise to beat it, and must differ in their bodies.
  /// They go on past the budget until one has kept its promise.
  void offer_likeliest(const Ranking& ranked, double most_offers, bool are_far) {
    // Of plans that come to the same cycles, the first has the fewest steps.
    std::map<double, const Ranking::value_type*> likeliest;
    for (const auto& entry : ranked) likeliest.emplace(entry.second.cycles, &entry);
    // Each cold copy of a nest must be mapped too. On a chip its control words bound them.
    size_t most_ops = chip_.exists() ? SIZE_MAX : 28 * static_cast<size_t>(array_.tile_count());
    std::set<LoopPlans> bodies;
    bool may_stop = !are_far;
    for (const auto& [likely, entry] : likeliest) {
      const auto& [plan, guess] = *entry;
      const double bar = std::max(best_cycles_, best_guess_) * (are_far ? kEstimateError : 2);
      if (likely >= bar || most_offers <= 0 || (may_stop && is_spent())) break;
      LoopPlans body = plan;
      for (loops::LoopPlan& each : body) each.leads = each.trails = false;
      if (guess.ops > most_ops || (are_far && !bodies.insert(body).second) ||
          !offered_.insert(plan).second) {
        continue;
      }
      --most_offers;
      if (offer(arrange(plan, has_stages_))) {
        best_guess_ = likely;
        may_stop |= best_cycles_ < kEstimateError * likely;
      } else if (!may_stop) {
        // What keeps a plan from the chip, such as its constants, as a rule grows with its size.
        most_ops = guess.ops * 3 / 4;
      }
    }
  }

  /// Touches nothing of the search, so that several plans can be carried out at once.
  Arrangement carried_out(const LoopPlans& plan, bool has_stages, bool is_sketch = false) const {
    Arrangement made{plan, planner_.transformed(plan, has_stages), has_stages, is_sketch};
    if (has_stages) mark_stages(made.cfg);
    cut(made);
    return made;
  }

  Arrangement arrange(const LoopPlans& plan, bool has_stages) {
    Arrangement made = carried_out(plan, has_stages);
    enter_stages(made);
    return made;
  }

  void cut(Arrangement& made) const {
    loops::CutOptions options = options_.plans.cut;
    options.is_sketch = made.is_sketch;
    made.cut = made.has_stages
                   ? cut_into_stages(made.cfg, options)
                   : loops::Cut{.stages = {as_one_stage(made.cfg, options.allowed.indexed)}};
  }

  /// Looks the stages up, and cuts again until none is known to be too large. Returns false if it
  /// gave up at a busy loop.
  bool enter_stages(Arrangement& made, bool cuts_busy_loops = true) {
    for (int splits = 0;; ++splits) {
      made.entries.clear();
      for (const loops::StageCode& code : made.cut.stages)
        made.entries.push_back(&library_.find(code));
      made.fits_sequencer =
          !made.has_stages || chip_.can_sequence(made.cut.sequencer, made.entries.size());
      made.fits_tiles.reset();
      made.correction.reset();
      const auto large = std::ranges::find_if(made.entries, &StageLibrary::Entry::is_too_large);
      if (large == made.entries.end() || !made.has_stages || splits == kMaxSplits) return true;
      const loops::StageCode& code =
          made.cut.stages[static_cast<size_t>(large - made.entries.begin())];
      if (!cuts_busy_loops && !code.loops.empty()) return false;
      if (!split_stage(made.cfg, code.blocks)) return true;
      cut(made);
    }
  }

  double cycles(const Arrangement& made) const {
    if (std::ranges::any_of(made.entries, &StageLibrary::Entry::fails)) return kNever;
    const auto of = made.correction ? StageLibrary::cycles_without_stalls : StageLibrary::cycles;
    return sum(expected_cycles(made, array_, of)) * made.correction.value_or(1) *
           penalty(made, false);
  }

  /// Looks more closely at one stage. Returns false if all that matter are mapped.
  bool refine(Arrangement& made, bool all) {
    const std::vector<double> parts = expected_cycles(made, array_);
    const double hot = kHotShare * sum(parts);
    std::optional<size_t> next;
    const auto urgency = [&](size_t i) {
      return std::pair(made.entries[i]->knowledge == Knowledge::counted, parts[i]);
    };
    for (size_t i = 0; i < parts.size(); ++i) {
      if (made.entries[i]->knowledge < Knowledge::mapped && (all || parts[i] >= hot) &&
          (!next || urgency(i) > urgency(*next))) {
        next = i;
      }
    }
    if (!next) return false;
    library_.refine(*made.entries[*next], made.cut.stages[*next], parts[*next] >= hot);
    return true;
  }

  void recut_if_needed(Arrangement& made) {
    if (made.has_stages && std::ranges::any_of(made.entries, &StageLibrary::Entry::is_too_large))
      enter_stages(made);
  }

  void map_all(Arrangement& made) {
    for (recut_if_needed(made); cycles(made) < kNever && refine(made, true);) recut_if_needed(made);
  }

  /// Maps all of a plan, and runs it: strides that come at run time decide stalls, and the trips of
  /// remainders were only guessed.
  void try_out(Arrangement& made) {
    map_all(made);
    made.fits_tiles = true;
    if (cycles(made) >= kNever) return;
    std::map<const StageLibrary::Entry*, uint32_t> numbers;
    Program program = made.has_stages ? Program(assembled(made, numbers))
                                      : Program(made.entries[0]->candidates[0].graph,
                                                made.entries[0]->mapped.mapping);
    made.fits_tiles = chip_.fit(program).misfit.empty();
    const std::optional<Outcome> outcome = options_.run(std::move(program));
    if (!outcome) return;
    const double expected =
        options_.is_typical
            ? sum(expected_cycles(made, array_, StageLibrary::cycles_without_stalls))
            : static_cast<double>(outcome->steps - outcome->stall_cycles);
    made.correction = static_cast<double>(outcome->steps) / std::max(expected, 1.0);
  }

  /// Finds out as much as it takes to tell.
  bool is_below(Arrangement& made, double bar) {
    while (cycles(made) < bar) {
      if (refine(made, false)) {
        recut_if_needed(made);
      } else if (!made.fits_tiles &&
                 ((chip_.exists() && made.has_stages) || can_measure(cycles(made)))) {
        try_out(made);
      } else {
        return true;
      }
    }
    return false;
  }

  /// Returns whether it is the new best.
  bool offer(Arrangement made, double worth = kWorthwhile) {
    if (!is_below(made, best_cycles_ * worth)) return false;
    best_cycles_ = cycles(made);
    best_ = std::move(made);
    return true;
  }

  const loops::Planner& planner_;
  const std::vector<Summary>& loops_;
  StageLibrary& library_;
  const Array& array_;
  const StageSearchOptions& options_;
  const Chip chip_;
  const bool has_stages_ = options_.plans.cut.allowed.has_stages;
  std::set<LoopPlans> offered_;
  std::optional<Arrangement> best_;
  double best_cycles_ = kNever;
  double best_guess_ = 0;  // what the estimate said of it, which may be more
  size_t last_op_ = 0;     // that may be mapped in this part of the search
};

}  // namespace

std::vector<double> expected_cycles(const Arrangement& arrangement, const Array& array,
                                    StageCycles cycles_of) {
  int words = 0;
  for (const auto* entry : std::set(arrangement.entries.begin(), arrangement.entries.end())) {
    words += entry->ii;
  }
  std::vector<double> parts;
  for (size_t i = 0; i < arrangement.entries.size(); ++i) {
    const loops::StageCode& code = arrangement.cut.stages[i];
    const StageLibrary::Entry& entry = *arrangement.entries[i];
    double call = cycles_of(entry, code);
    if (arrangement.has_stages) {
      call += array.capabilities.sequencer->switch_cycles;
      if (words > array.ctrl_mem_items && !code.follows_itself) call += entry.ii;
    }
    parts.push_back(code.calls * call);
  }
  return parts;
}

Staged assembled(const Arrangement& arrangement,
                 std::map<const StageLibrary::Entry*, uint32_t>& numbers) {
  Staged staged = arrangement.cut.sequencer;
  for (Staged::Block& block : staged.blocks) {
    for (Staged::Call& call : block.calls) {
      const StageLibrary::Entry& entry = *arrangement.entries[call.stage];
      assert(entry.mapped.found());
      const auto [number, is_new] =
          numbers.try_emplace(&entry, static_cast<uint32_t>(numbers.size()));
      call.stage = number->second;
      if (!is_new) continue;
      staged.stages.push_back({entry.candidates[0].graph, entry.mapped.mapping});
      staged.stages.back().graph.name =
          fmt::format("{}_stage{}", staged.signature.name, call.stage);
    }
  }
  return staged;
}

std::vector<Arrangement> search_arrangements(const loops::Planner& planner,
                                             const loops::Cfg& unchanged, StageLibrary& library,
                                             const Array& array,
                                             const StageSearchOptions& options) {
  return Search(planner, library, array, *unchanged.pool.ops, options).run(unchanged);
}

}  // namespace graft
