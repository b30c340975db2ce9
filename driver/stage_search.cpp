// The loops are settled one at a time, the busiest first. All plans for a loop start with a cost
// from counting ops, which is too low. Only the cheapest is looked at more closely, first through
// the rules and the bound on II and then by mapping, until the cheapest has been mapped or none
// can beat the best so far. So few graphs are mapped, and what is chosen has been.
//
// A nest that still takes long then gets a wider search, with every step that a plan can have. That
// goes by an estimate of each stage, and only the few plans that it likes best are mapped.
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
constexpr double kSteps = 60'000;     // see StageLibrary::steps
constexpr int kMaxSplits = 400;
constexpr double kWorthANest = 0.9;   // of the cycles, as those of its remainders are rough guesses
constexpr double kManyStalls = 1.25;  // as a factor; a plan with more does not end the search
constexpr size_t kMaxOpsOfOneFunction = 150;
// A nest gets plans made and mapped in proportion to its cycles, up to these numbers.
constexpr double kCyclesPerPlan = 10;
constexpr double kCyclesPerMapping = 250;
constexpr double kMostPlans = 130;
constexpr double kMostMappings = 8;
constexpr double kOpsToMapInNest = 350;  // after which no further plan for it is mapped
/// A plan that a chip cannot hold counts for so many times its cycles, and so is a last resort.
constexpr double kMisfitPenalty = 100;
constexpr int kFactors[] = {1, 2, 3, 4, 6, 8, 12, 16};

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

  std::optional<Arrangement> run(const loops::Cfg& unchanged) {
    offer({arrange(planner_.unrolled(options_.unroll.value_or(1)), has_stages_)});
    if (!best_) return std::nullopt;
    const size_t last_step = library_.steps() + static_cast<size_t>(kSteps * options_.effort);
    const std::vector<int> busy = busy_loops();
    for (size_t i = 0; i < busy.size(); ++i) {
      // What one loop leaves of its part goes to the next.
      const size_t left = last_step - std::min(last_step, library_.steps());
      step_limit_ = library_.steps() + left / std::min<size_t>(busy.size() - i, 2);
      settle(busy[i]);
    }
    step_limit_ = SIZE_MAX;
    if (!options_.unroll) fill_array(busy);
    if (has_stages_) {
      map_all(*best_);
      best_cycles_ = cycles(*best_);
      // One function needs no switch, and so wins a tie.
      best_cycles_ /= kWorthwhile * kWorthwhile;
      if (best_->cut.stages.empty()) best_cycles_ = kNever;
      // A large one would take long to compile again, for a gain of one switch.
      if (best_cycles_ == kNever || ops_of(*best_) <= kMaxOpsOfOneFunction)
        offer({arrange(best_->plan, false)});
    }
    if (options_.unroll.value_or(1) == 1) {
      Arrangement plain{{}, unchanged};
      cut(plain);
      enter_stages(plain);
      if (!best_->has_stages) best_cycles_ = cycles(*best_) / (kWorthwhile - 1e-6);
      if (offer({std::move(plain)})) return std::nullopt;
    }
    return cycles(*best_) < kNever ? std::move(best_) : std::nullopt;
  }

 private:
  const Summary& loop(int id) const { return loops_[static_cast<size_t>(id)]; }
  static loops::LoopPlan& at(LoopPlans& plan, int id) { return plan[static_cast<size_t>(id)]; }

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

  std::vector<int> factors(int id) const {
    if (options_.unroll) return {*options_.unroll};
    // Past an II of this much a longer body gains little, unless it spreads accesses that collide.
    const size_t most_slots = best_->stall_factor > kManyStalls ? 6 : 4;
    const auto tiles = static_cast<size_t>(array_.tile_count());
    // Copies only lengthen a slow recurrence, unless a sum is split, which two copies show.
    int most = std::max(4, array_.tile_count() / 2);
    for (size_t i = 0; i < best_->entries.size(); ++i) {
      const auto& uses = best_->cut.stages[i].loops;
      const StageLibrary::Entry& entry = *best_->entries[i];
      if (!uses.empty() && uses.back().mark.id == id && uses.back().mark.unroll == 1 &&
          uses.back().mark.role == loops::LoopMark::Role::main &&
          entry.ii >= entry.counted_ii + 2) {
        most = 2;
      }
    }
    std::vector<int> found;
    for (const int factor : kFactors) {
      const size_t ops = (std::max<size_t>(loop(id).ops, 4) - 2) * static_cast<size_t>(factor);
      if (factor == 1 || (loop(id).is_counted && factor <= loop(id).trips + 0.01 &&
                          ops <= most_slots * tiles && factor <= most)) {
        found.push_back(factor);
      }
    }
    return found;
  }

  void settle(int id) {
    const auto tiles = static_cast<size_t>(array_.tile_count());
    std::vector<LoopPlans> plans;
    const auto add_factors = [&](LoopPlans plan) {
      for (const int factor : factors(id)) {
        at(plan, id).unroll = factor;
        plans.push_back(plan);
      }
    };
    const auto add_shapes = [&](LoopPlans plan, int root) {
      for (int shape = 0; shape < 4; ++shape) {
        at(plan, root).leads = shape % 2 == 1;
        at(plan, root).trails = shape >= 2;
        plans.push_back(plan);
      }
    };
    add_factors(best_->plan);
    if (!has_stages_) return try_plans(plans);

    int root = stage_loop(id);
    add_shapes(best_->plan, root);
    for (int outer = loop(root).parent; outer >= 0 && loop(outer).ops <= 4 * tiles;
         outer = loop(outer).parent) {
      LoopPlans plan = best_->plan;
      at(plan, root).whole = at(plan, root).unswitched = false;
      at(plan, outer).whole = at(plan, outer).unswitched = true;
      add_factors(plan);
    }
    try_plans(plans);

    root = stage_loop(id);
    add_shapes(best_->plan, root);
    for (int outer = loop(root).parent; outer >= 0; outer = loop(outer).parent) {
      LoopPlans plan = best_->plan;
      for (int around = root; around >= 0; around = loop(around).parent) {
        at(plan, around).unswitched = around == outer;
      }
      add_shapes(plan, root);
    }
    try_plans(plans);
    add_factors(best_->plan);
    try_plans(plans);
  }

  double likely_cycles(const Arrangement& made) const {
    if (std::ranges::any_of(made.entries, &StageLibrary::Entry::fails)) return kNever;
    const std::vector<double> parts = expected_cycles(made, array_, StageLibrary::likely_cycles);
    return std::accumulate(parts.begin(), parts.end(), 0.0) * penalty(made, true);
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

  void fill_array(std::vector<int> busy) {
    LoopPlans others = best_->plan;
    for (size_t id = 0; id < loops_.size(); ++id) others[id].fuses = loops_[id].can_fuse;
    double work = 0;
    for (const int id : busy) work += loop(id).work;
    const double effort = options_.effort * std::min(best_cycles_, kMostPlans * kCyclesPerPlan);
    for (const int id : busy) {
      // Loops that fuse are searched for as one, from the first.
      if (others != best_->plan && loop(id).can_fuse) {
        explore(others, id, effort);
        others = best_->plan;
      }
    }
    for (const int id : busy) {
      const bool is_left = std::ranges::any_of(
          best_->cfg.blocks, [&](const loops::Block& block) { return block.mark.id == id; });
      const bool is_fused_away =
          !is_left && std::ranges::any_of(best_->plan, &loops::LoopPlan::fuses);
      if (!is_fused_away && !best_->plan[static_cast<size_t>(id)].offsets)
        explore(best_->plan, id, effort * loop(id).work / work);
    }
  }

  /// Arranges those plans that are new, and adds them to `ranked`.
  void rank(const std::vector<LoopPlans>& plans, std::map<LoopPlans, double>& ranked) {
    std::vector<LoopPlans> fresh;
    for (const LoopPlans& plan : plans) {
      if (ranked.emplace(plan, kNever).second) fresh.push_back(plan);
    }
    std::vector<std::optional<Arrangement>> made(fresh.size());
    for_each_job(fresh.size(),
                 [&](size_t i) { made[i] = carried_out(fresh[i], has_stages_, true); });
    for (std::optional<Arrangement>& each : made) {
      // A loop that must be cut into steps gains nothing.
      if (enter_stages(*each, false)) ranked[each->plan] = likely_cycles(*each);
      sizes_[each->plan] = ops_of(*each);
    }
  }

  /// `effort` is in cycles at stake.
  void explore(const LoopPlans& others, int id, double effort) {
    const auto mappings =
        static_cast<size_t>(std::min(effort / kCyclesPerMapping, kMostMappings * options_.effort));
    if (mappings == 0) return;
    const NestPlans nest(planner_, id, array_);
    std::map<LoopPlans, double> ranked;
    rank(nest.starts(others), ranked);
    // Every start is widened once, as it shows its worth only with copies. Then the best plan whose
    // neighbours are not yet known has its turn, so the search gets past plans that gain nothing.
    for (const LoopPlans& plan : nest.starts(others)) {
      if (ranked[plan] < kNever) rank(nest.resized(plan), ranked);
    }
    std::set<double> known;  // plans of equal cycles are as a rule the same
    while (static_cast<double>(ranked.size()) < effort / kCyclesPerPlan) {
      const auto next = std::ranges::min_element(ranked, {}, [&](const auto& entry) {
        return known.contains(entry.second) ? kNever : entry.second;
      });
      if (next->second >= kNever || !known.insert(next->second).second) break;
      rank(nest.resized(next->first), ranked);
      rank(nest.varied(next->first), ranked);
    }
    // Plans that come to the same cycles are as a rule the same, and the first has the fewest
    // steps.
    std::map<double, LoopPlans> likeliest;
    for (const auto& [plan, cycles] : ranked) likeliest.emplace(cycles, plan);
    size_t offered = 0;
    // Each cold copy of a nest must be mapped too. On a chip its control words bound them.
    size_t most_ops = chip_.exists() ? SIZE_MAX : 28 * static_cast<size_t>(array_.tile_count());
    bool has_gained = false;
    best_cycles_ *= kWorthANest;
    const size_t last_op =
        library_.mapped_ops() + static_cast<size_t>(kOpsToMapInNest * options_.effort);
    for (const auto& [cycles, plan] : likeliest) {
      if (sizes_[plan] > most_ops) continue;
      const bool is_spent = has_gained && library_.mapped_ops() > last_op;
      if (cycles >= best_cycles_ || offered++ == mappings || is_spent) break;
      // What keeps a plan from the chip, such as its constants, as a rule grows with its size.
      const bool gains = offer({arrange(plan, has_stages_)});
      if (!gains && !has_gained) most_ops = sizes_[plan] * 3 / 4;
      has_gained |= gains && best_->stall_factor < kManyStalls;
    }
    best_cycles_ = cycles(*best_);
  }

  /// The outermost loop of the stage that has this one, in the best plan.
  int stage_loop(int id) {
    int root = id;
    for (; id >= 0; id = loop(id).parent) {
      if (at(best_->plan, id).whole) root = id;
    }
    return root;
  }

  void try_plans(std::vector<LoopPlans>& plans) {
    std::vector<Arrangement> offers;
    for (const LoopPlans& plan : std::exchange(plans, {})) {
      if (library_.steps() < step_limit_ && !tried_.contains(plan)) {
        offers.push_back(arrange(plan, has_stages_));
      }
    }
    offer(std::move(offers));
  }

  /// Touches nothing of the search, so that several plans can be carried out at once.
  Arrangement carried_out(const LoopPlans& plan, bool has_stages, bool is_sketch = false) const {
    Arrangement made{plan, planner_.transformed(plan, has_stages), has_stages, is_sketch};
    if (has_stages) mark_stages(made.cfg);
    cut(made);
    return made;
  }

  Arrangement arrange(const LoopPlans& plan, bool has_stages) {
    tried_.insert(plan);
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
      made.stall_factor.reset();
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
    const std::vector<double> parts = expected_cycles(
        made, array_,
        made.stall_factor ? StageLibrary::cycles_without_stalls : StageLibrary::cycles);
    return std::accumulate(parts.begin(), parts.end(), 0.0) * made.stall_factor.value_or(1) *
           penalty(made, false);
  }

  /// Looks more closely at one stage. Returns false if all that matter are mapped.
  bool refine(Arrangement& made, bool all) {
    const std::vector<double> parts = expected_cycles(made, array_);
    const double hot = kHotShare * std::accumulate(parts.begin(), parts.end(), 0.0);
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

  /// Maps all of a plan for a chip, and runs it, since strides that come at run time decide stalls.
  void try_out(Arrangement& made) {
    map_all(made);
    made.fits_tiles = false;
    if (cycles(made) >= kNever) return;
    std::map<const StageLibrary::Entry*, uint32_t> numbers;
    Program program(assembled(made, numbers));
    made.fits_tiles = chip_.fit(program).misfit.empty();
    if (options_.stall_factor) made.stall_factor = options_.stall_factor(std::move(program));
  }

  /// Returns whether one of them is the new best.
  bool offer(std::vector<Arrangement> offers) {
    while (!offers.empty()) {
      const auto cheapest = std::ranges::min_element(
          offers, {}, [&](const Arrangement& each) { return cycles(each); });
      if (cycles(*cheapest) >= best_cycles_ * kWorthwhile) return false;
      const bool is_spent = library_.steps() >= step_limit_;
      // Past the budget, only a plan that is all but known is still mapped.
      const bool was_bounded = is_bounded(*cheapest);
      if (is_spent && !was_bounded) {
        offers.erase(cheapest);
      } else if (refine(*cheapest, false)) {
        if (is_spent) offers = {Arrangement(std::move(*cheapest))};
        for (Arrangement& each : offers) recut_if_needed(each);
      } else if (chip_.exists() && cheapest->has_stages && !cheapest->fits_tiles) {
        try_out(*cheapest);
      } else {
        best_cycles_ = cycles(*cheapest);
        best_ = std::move(*cheapest);
        return true;
      }
    }
    return false;
  }

  bool is_bounded(const Arrangement& made) const {
    const std::vector<double> parts = expected_cycles(made, array_);
    const double hot = kHotShare * std::accumulate(parts.begin(), parts.end(), 0.0);
    for (size_t i = 0; i < parts.size(); ++i) {
      if (made.entries[i]->knowledge == Knowledge::counted && parts[i] >= hot) return false;
    }
    return true;
  }

  const loops::Planner& planner_;
  const std::vector<Summary>& loops_;
  StageLibrary& library_;
  const Array& array_;
  const StageSearchOptions& options_;
  const Chip chip_;
  const bool has_stages_ = options_.plans.cut.allowed.has_stages;
  std::set<LoopPlans> tried_;
  std::map<LoopPlans, size_t> sizes_;  // of those that were ranked
  std::optional<Arrangement> best_;
  double best_cycles_ = kNever;
  size_t step_limit_ = SIZE_MAX;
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

std::optional<Arrangement> search_arrangements(const loops::Planner& planner,
                                               const loops::Cfg& unchanged, StageLibrary& library,
                                               const Array& array,
                                               const StageSearchOptions& options) {
  return Search(planner, library, array, *unchanged.pool.ops, options).run(unchanged);
}

}  // namespace graft
