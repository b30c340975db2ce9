#include "driver/stage_search.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace graft {
namespace {

using loops::LoopPlan;
using loops::LoopPlans;

constexpr int kCopies[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32};
/// Sharing and fusion leave about a third of the ops of each further copy.
constexpr double kKeptShare = 0.3;
/// Past this II a longer body gains little, unless its copies share something.
constexpr size_t kShortII = 6;
constexpr double kMostOps = 640;  // in a body, for the sake of the time to map it

}  // namespace

NestPlans::NestPlans(const loops::Planner& planner, int innermost, const Array& array, bool copies)
    : loops_(planner.loops()), array_(array), copies_(copies) {
  for (int id = innermost; id >= 0; id = loops_[nest_.back()].parent)
    nest_.push_back(static_cast<size_t>(id));
  assert(loop(0).children == 0);
}

size_t NestPlans::bottom(const LoopPlans& plan) const {
  size_t level = 0;
  while (plan[nest_[level]].vanishes) ++level;
  return level;
}

/// Those that leave no remainder, if the count is known and has any.
std::vector<int> NestPlans::factors(size_t level) const {
  const double trips = loop(level).trips;
  std::vector<int> all;
  std::vector<int> dividing;
  for (const int factor : kCopies) {
    if (factor > 1 && factor > trips + 0.01) break;
    all.push_back(factor);
    const double left = std::abs(std::remainder(trips, factor));
    if (factor == 1 || left < 0.01 || trips > 16 * factor) dividing.push_back(factor);
  }
  return dividing.size() > 2 ? dividing : all;
}

bool NestPlans::is_too_large(const LoopPlans& plan) const {
  double ops = kKeptShare * static_cast<double>(loop(0).ops);
  for (size_t level = 0; level < nest_.size(); ++level) {
    const LoopPlan& own = plan[nest_[level]];
    ops *= own.vanishes ? loop(level).trips : own.unroll;
  }
  return ops > std::min<double>(kMostOps, array_.tile_count() * array_.ctrl_mem_items);
}

/// Makes the loop at this level one stage with those in it.
void NestPlans::set_stage(LoopPlans& plan, size_t level) const {
  for (size_t other = 0; other < nest_.size(); ++other) {
    LoopPlan& own = plan[nest_[other]];
    own.whole = own.unswitched = other == level && level > bottom(plan);
    own.leads = own.trails = false;
  }
}

std::vector<LoopPlans> NestPlans::starts(const LoopPlans& others) const {
  if (!copies_) return {};
  LoopPlans plain = others;
  for (const size_t id : nest_) plain[id] = {.fuses = others[id].fuses, .offsets = true};
  std::vector<LoopPlans> shapes{plain};
  for (size_t level = 0; level + 1 < nest_.size(); ++level) {
    if (!loop(level).has_constant_trips || loop(level + 1).children != 1) break;
    plain[nest_[level]].vanishes = true;
    if (is_too_large(plain)) break;
    shapes.push_back(plain);
  }
  for (size_t shape = shapes.size(); shape-- > 0;) {
    const size_t above = bottom(shapes[shape]) + 1;
    if (above == nest_.size() || !loop(above).can_interchange) continue;
    shapes.push_back(shapes[shape]);
    shapes.back()[nest_[above]].interchanges = true;
  }
  // Packing gains only with copies, and a unit for packed lanes needs both.
  const bool can_pack = array_.scratchpad() && loop(0).narrow_loads > 0;
  for (size_t shape = can_pack ? std::min<size_t>(shapes.size(), 3) : 0; shape-- > 0;) {
    const size_t level = bottom(shapes[shape]);
    LoopPlan& inner = shapes.emplace_back(LoopPlans(shapes[shape]))[nest_[level]];
    inner.unroll = shape == 0 ? 8 : 1;
    inner.packs = inner.chains = true;
  }
  std::vector<LoopPlans> plans;
  for (LoopPlans& shape : shapes) {
    plans.push_back(shape);
    // The nest is a stage up to where it holds other loops too.
    size_t top = bottom(shape);
    while (top + 1 < nest_.size() && loop(top + 1).children == 1) ++top;
    if (top == bottom(shape) || !array_.capabilities.sequencer) continue;
    set_stage(shape, top);
    plans.push_back(shape);
  }
  return plans;
}

std::vector<LoopPlans> NestPlans::resized(const LoopPlans& plan) const {
  std::vector<LoopPlans> plans;
  const size_t lowest = bottom(plan);
  for (size_t level = lowest; copies_ && level < nest_.size(); ++level) {
    if (!(level == lowest ? loop(level).is_counted : loop(level).can_jam)) continue;
    // Two loops that have traded places have traded counts too.
    const bool is_lower = level + 1 < nest_.size() && plan[nest_[level + 1]].interchanges;
    const std::vector<int> choices = factors(plan[nest_[level]].interchanges ? level - 1
                                             : is_lower                      ? level + 1
                                                                             : level);
    const ptrdiff_t now =
        std::ranges::lower_bound(choices, plan[nest_[level]].unroll) - choices.begin();
    for (const ptrdiff_t next : {now + 1, now + 2, now - 1}) {
      if (next < 0 || next >= std::ssize(choices)) continue;
      plans.push_back(plan);
      plans.back()[nest_[level]].unroll = choices[static_cast<size_t>(next)];
    }
  }
  std::erase_if(plans, [&](const LoopPlans& each) { return is_too_large(each); });
  return plans;
}

std::vector<LoopPlans> NestPlans::unrolled(const LoopPlans& plan) const {
  std::vector<LoopPlans> plans;
  if (!copies_ || !loop(0).is_counted || plan[nest_[0]].offsets) return plans;
  for (const int factor : factors(0)) {
    const size_t ops = (std::max<size_t>(loop(0).ops, 4) - 2) * static_cast<size_t>(factor);
    if (ops > kShortII * static_cast<size_t>(array_.tile_count())) break;
    plans.emplace_back(plan)[nest_[0]].unroll = factor;
    if (nest_.size() == 1 || !array_.capabilities.sequencer || plan[nest_[1]].whole) continue;
    LoopPlans copied = plans.back();
    copied[nest_[1]].unswitched = copied[nest_[0]].leads = copied[nest_[0]].trails = true;
    plans.push_back(copied);
    set_stage(plans.emplace_back(copied), 1);
  }
  return plans;
}

std::vector<LoopPlans> NestPlans::varied(const LoopPlans& plan) const {
  std::vector<LoopPlans> plans;
  const size_t lowest = bottom(plan);
  const auto toggle = [&](size_t level, bool LoopPlan::*step) {
    bool& taken = plans.emplace_back(plan)[nest_[level]].*step;
    taken = !taken;
  };
  if (copies_) {
    toggle(lowest, &LoopPlan::chains);
    toggle(lowest, &LoopPlan::slides);
    if (lowest > 0 || plan[nest_[std::min(lowest + 1, nest_.size() - 1)]].interchanges)
      toggle(lowest, &LoopPlan::hoists);
    if (array_.scratchpad() && loop(0).narrow_loads > 0) toggle(lowest, &LoopPlan::packs);
  }
  if (!array_.capabilities.sequencer) return plans;
  size_t stage = lowest;
  for (size_t level = lowest; level < nest_.size(); ++level) {
    if (plan[nest_[level]].whole) stage = level;
  }
  toggle(stage, &LoopPlan::leads);
  toggle(stage, &LoopPlan::trails);
  for (size_t level = lowest; level < nest_.size(); ++level) {
    if (level != stage) set_stage(plans.emplace_back(plan), level);
    if (level > stage) toggle(level, &LoopPlan::unswitched);
  }
  return plans;
}

}  // namespace graft
