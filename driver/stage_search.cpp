// The loops are settled one at a time, the busiest first. All plans for a loop start with a cost
// from counting ops, which is too low. Only the cheapest is looked at more closely, first through
// the rules and the bound on II and then by mapping, until the cheapest has been mapped or none
// can beat the best so far. So few graphs are mapped, and what is chosen has been.
#include "driver/stage_search.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace graft {
namespace {

using Knowledge = StageLibrary::Knowledge;
using loops::Plan;
using Summary = loops::Planner::Summary;

constexpr double kNever = 1e300;
constexpr double kHotShare = 0.03;    // a stage with less of the cycles is only mapped in the end
constexpr double kWorthwhile = 0.97;  // of the cycles, for a plan that makes more code
constexpr double kSteps = 60'000;     // see StageLibrary::steps
constexpr int kMaxSplits = 400;
constexpr int kFactors[] = {1, 2, 3, 4, 6, 8, 12, 16};

class Search {
 public:
  Search(const loops::Planner& planner, StageLibrary& library, const Array& array,
         const StageSearchOptions& options)
      : planner_(planner),
        loops_(planner.loops()),
        library_(library),
        array_(array),
        options_(options) {}

  std::optional<Arrangement> run(const loops::Cfg& unchanged) {
    const bool has_stages = options_.plans.has_stages;
    offer({arrange(Plan(loops_.size(), {.unroll = options_.unroll.value_or(1)}), has_stages)});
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
    if (has_stages) {
      map_all(*best_);
      best_cycles_ = cycles(*best_);
      // One function needs no switch, and so wins a tie.
      best_cycles_ /= kWorthwhile * kWorthwhile;
      if (best_->cut.stages.empty()) best_cycles_ = kNever;
      offer({arrange(best_->plan, false)});
    }
    if (options_.unroll.value_or(1) == 1) {
      Arrangement plain{{}, unchanged};
      cut(plain);
      if (!best_->has_stages) best_cycles_ = cycles(*best_) / (kWorthwhile - 1e-6);
      if (offer({std::move(plain)})) return std::nullopt;
    }
    return cycles(*best_) < kNever ? std::move(best_) : std::nullopt;
  }

 private:
  const Summary& loop(int id) const { return loops_[static_cast<size_t>(id)]; }
  static loops::LoopPlan& at(Plan& plan, int id) { return plan[static_cast<size_t>(id)]; }

  /// The innermost loops that have a noticeable part of the work.
  std::vector<int> busy_loops() const {
    double total = 0;
    for (const Summary& each : loops_) total += each.parent < 0 ? each.work : 0;
    std::vector<int> busy;
    for (int id = 0; id < static_cast<int>(loops_.size()); ++id) {
      if (loop(id).is_innermost && loop(id).work > total * kHotShare / 3) busy.push_back(id);
    }
    std::ranges::stable_sort(busy, std::greater(), [&](int id) { return loop(id).work; });
    return busy;
  }

  std::vector<int> factors(int id) const {
    if (options_.unroll) return {*options_.unroll};
    constexpr size_t kMostSlots = 4;  // past an II of this much, a longer body gains little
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
                          ops <= kMostSlots * tiles && factor <= most)) {
        found.push_back(factor);
      }
    }
    return found;
  }

  void settle(int id) {
    const auto tiles = static_cast<size_t>(array_.tile_count());
    std::vector<Plan> plans;
    const auto add_factors = [&](Plan plan) {
      for (const int factor : factors(id)) {
        at(plan, id).unroll = factor;
        plans.push_back(plan);
      }
    };
    const auto add_shapes = [&](Plan plan, int root) {
      for (int shape = 0; shape < 4; ++shape) {
        at(plan, root).leads = shape % 2 == 1;
        at(plan, root).trails = shape >= 2;
        plans.push_back(plan);
      }
    };
    add_factors(best_->plan);
    if (!options_.plans.has_stages) return try_plans(plans);

    int root = stage_loop(id);
    add_shapes(best_->plan, root);
    for (int outer = loop(root).parent; outer >= 0 && loop(outer).ops <= 4 * tiles;
         outer = loop(outer).parent) {
      Plan plan = best_->plan;
      at(plan, root).whole = at(plan, root).unswitched = false;
      at(plan, outer).whole = at(plan, outer).unswitched = true;
      add_factors(plan);
    }
    try_plans(plans);

    root = stage_loop(id);
    add_shapes(best_->plan, root);
    for (int outer = loop(root).parent; outer >= 0; outer = loop(outer).parent) {
      Plan plan = best_->plan;
      for (int around = root; around >= 0; around = loop(around).parent) {
        at(plan, around).unswitched = around == outer;
      }
      add_shapes(plan, root);
    }
    try_plans(plans);
    add_factors(best_->plan);
    try_plans(plans);
  }

  /// The outermost loop of the stage that has this one, in the best plan.
  int stage_loop(int id) {
    int root = id;
    for (; id >= 0; id = loop(id).parent) {
      if (at(best_->plan, id).whole) root = id;
    }
    return root;
  }

  void try_plans(std::vector<Plan>& plans) {
    std::vector<Arrangement> offers;
    for (const Plan& plan : std::exchange(plans, {})) {
      if (library_.steps() < step_limit_ && !tried_.contains(plan)) {
        offers.push_back(arrange(plan, options_.plans.has_stages));
      }
    }
    offer(std::move(offers));
  }

  Arrangement arrange(const Plan& plan, bool has_stages) {
    tried_.insert(plan);
    Arrangement made{plan, planner_.transformed(plan, has_stages), has_stages};
    if (has_stages) planner_.mark_stages(made.cfg, plan);
    cut(made);
    return made;
  }

  /// Cuts again until no stage is known to be too large.
  void cut(Arrangement& made) {
    const loops::StageLimits& limits = options_.plans.limits;
    for (int splits = 0;; ++splits) {
      made.cut = made.has_stages ? cut_into_stages(made.cfg, limits)
                                 : loops::Cut{.stages = {as_one_stage(made.cfg, limits.indexed)}};
      made.entries.clear();
      for (const loops::StageCode& code : made.cut.stages)
        made.entries.push_back(&library_.find(code));
      const auto large = std::ranges::find_if(made.entries, &StageLibrary::Entry::is_too_large);
      if (large == made.entries.end() || !made.has_stages || splits == kMaxSplits ||
          !split_stage(made.cfg,
                       made.cut.stages[static_cast<size_t>(large - made.entries.begin())].blocks)) {
        return;
      }
    }
  }

  double cycles(const Arrangement& made) const {
    if (std::ranges::any_of(made.entries, &StageLibrary::Entry::fails)) return kNever;
    const std::vector<double> parts = expected_cycles(made, array_);
    return std::accumulate(parts.begin(), parts.end(), 0.0);
  }

  /// Looks more closely at one stage. Returns false if all that matter are mapped.
  bool refine(Arrangement& made, bool all) {
    const std::vector<double> parts = expected_cycles(made, array_);
    const double hot = kHotShare * cycles(made);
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
      cut(made);
  }

  void map_all(Arrangement& made) {
    for (recut_if_needed(made); cycles(made) < kNever && refine(made, true);) recut_if_needed(made);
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
    const double hot = kHotShare * cycles(made);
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
  std::set<Plan> tried_;
  std::optional<Arrangement> best_;
  double best_cycles_ = kNever;
  size_t step_limit_ = SIZE_MAX;
};

}  // namespace

std::vector<double> expected_cycles(const Arrangement& arrangement, const Array& array) {
  int words = 0;
  for (const auto* entry : std::set(arrangement.entries.begin(), arrangement.entries.end())) {
    words += entry->ii;
  }
  std::vector<double> parts;
  for (size_t i = 0; i < arrangement.entries.size(); ++i) {
    const loops::StageCode& code = arrangement.cut.stages[i];
    const StageLibrary::Entry& entry = *arrangement.entries[i];
    double call = StageLibrary::cycles(entry, code);
    if (arrangement.has_stages) {
      call += array.capabilities.sequencer->switch_cycles;
      if (words > array.ctrl_mem_items && !code.follows_itself) call += entry.ii;
    }
    parts.push_back(code.calls * call);
  }
  return parts;
}

std::optional<Arrangement> search_arrangements(const loops::Planner& planner,
                                               const loops::Cfg& unchanged, StageLibrary& library,
                                               const Array& array,
                                               const StageSearchOptions& options) {
  return Search(planner, library, array, options).run(unchanged);
}

}  // namespace graft
