#include "flow/nests.h"

#include <cassert>

namespace graft::loops {
namespace {

/// Whether the order of the counter's values is that of the trips.
bool never_wraps(const Structure& structure, const CountedLoop& count) {
  if (!count.test.is_signed_order()) return false;
  const Wide last_step = count.step - (count.is_inclusive() ? 0 : count.step > 0 ? 1 : -1);
  Facts facts(structure);
  return (facts.system.range(facts.at(count.end, 0)) + last_step)
      .lies_in(Interval::of_width(structure.type_of(count.counter).width()));
}

void assume_direction(Facts& facts, const Structure& structure, const Direction& direction,
                      const Loop& outermost) {
  const std::optional<CountedLoop> first = structure.counted(*direction.first_loop);
  const std::optional<CountedLoop> second = structure.counted(*direction.second_loop);
  if (!first || !second || !never_wraps(structure, *first)) return;
  assert(first->start == second->start && first->step == second->step);
  // Counters that start from different values need not be whole steps apart.
  if (!structure.is_invariant(first->start, outermost) && !direction.trips.is_number()) {
    const Polynomial ours = facts.at(first->counter, 0);
    const bool rises = (first->step > 0) == (direction.trips.lowest > 0);
    facts.system.require_order(1, (facts.at(second->counter, 1) - ours) * (rises ? 1 : -1));
    return;
  }
  const Polynomial trips = facts.system.new_unknown(direction.trips);
  const Polynomial moved = facts.at(first->counter, 0) + trips * first->step;
  // In a product the solver can only use a short distance if it stands there itself.
  if (direction.trips.lies_in(Interval::of_width(16)))
    return facts.equate(second->counter, 1, moved);
  facts.system.require_equal(facts.at(second->counter, 1), moved);
}

}  // namespace

bool can_depend(const Accesses& accesses, const ArrayReference& first, const ArrayReference& second,
                std::span<const Direction> directions, Value stride) {
  assert(!directions.empty());
  if (!first.writes && !second.writes) return false;
  const Direction& outermost = directions[0];
  const auto varies = [&](BlockId block) {
    return outermost.first_loop->contains(block) || outermost.second_loop->contains(block);
  };
  return accesses.may_meet(first, second, varies, [&](Facts& facts) {
    if (stride) facts.assume_distance(stride);
    for (const Direction& direction : directions) {
      assume_direction(facts, accesses.structure(), direction, *outermost.first_loop);
    }
  });
}

std::optional<CountedLoop> regular_count(const Structure& structure, const Loop& loop) {
  const std::optional<CountedLoop> count = structure.counted(loop);
  if (!count || !count->test.is_signed_order() || loop.exits.size() != 1) return std::nullopt;
  for (const BlockId id : loop.blocks) {
    for (const Jump& jump : structure.cfg[id].jumps) {
      const bool goes_back = jump.to <= id && loop.contains(jump.to);
      if (goes_back && !structure.dominates(jump.to, id)) return std::nullopt;
    }
  }
  return count;
}

bool only_computes_around_child(const Cfg& cfg, const Loop& outer) {
  assert(outer.children.size() == 1);
  const Loop& inner = *outer.children[0];
  return std::ranges::all_of(outer.blocks, [&](BlockId id) {
    if (inner.contains(id) && id != inner.header) return true;
    return (cfg[id].jumps.size() == 1 || id == outer.header || id == inner.header) &&
           std::ranges::all_of(cfg[id].ops,
                               [&](const Instruction& op) { return cfg.can_speculate(op); });
  });
}

}  // namespace graft::loops
