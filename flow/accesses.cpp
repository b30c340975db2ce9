#include "flow/accesses.h"

#include <cassert>

#include "engine/analysis/alias_sets.h"

namespace graft::loops {
namespace {

bool widen(Targets& targets, const Targets& more) {
  const std::pair before(targets.arrays.size(), targets.anywhere);
  targets.arrays.insert(more.arrays.begin(), more.arrays.end());
  targets.anywhere |= more.anywhere;
  return before != std::pair(targets.arrays.size(), targets.anywhere);
}

/// Whether the order of the counter's values is that of the trips.
bool never_wraps(const Structure& structure, const CountedLoop& count) {
  if (!count.test.is_signed_order()) return false;
  const Wide last_step = count.step - (count.is_inclusive() ? 0 : count.step > 0 ? 1 : -1);
  BlockFacts facts(structure);
  return (facts.system.range(facts.at(count.end, 0)) + last_step)
      .lies_in(Interval::of_width(structure.type_of(count.counter).width()));
}

void assume_direction(BlockFacts& facts, const Structure& structure, const Direction& direction,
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

PointsTo::PointsTo(const Cfg& cfg) : cfg_(cfg) {
  for (bool changed = true; changed;) {
    changed = false;
    const auto flow = [&](Value from, Value to) {
      if (from && cfg.type(from).is_address()) changed |= widen(targets_[to], of(from));
    };
    for (const Block& block : cfg.blocks) {
      for (const Instruction& op : block.ops) {
        if (!op.node.type.is_address()) continue;
        if (op.op() != Op::gep && op.op() != Op::gep_typed && op.op() != Op::sel) {
          changed |= widen(targets_[op.result], {.anywhere = true});
        }
        if (is_load(op.op())) continue;
        for (const Value operand : op.operands) flow(operand, op.result);
      }
      for_each_passed(cfg, block, flow);
    }
  }
  for (const Block& block : cfg.blocks) {
    for (const Instruction& op : block.ops) {
      for (size_t i = 0; i < op.operands.size(); ++i) {
        const Value value = op.operands[i];
        if (!value || !cfg.type(value).is_address() || !lets_address_out(op.op(), cfg.info(op), i))
          continue;
        for (const Value array : of(value).arrays) let_out_.insert(number_of(array));
      }
    }
  }
}

size_t PointsTo::number_of(Value array) const {
  return array_number(cfg_.pool, cfg_.pool.immediate(array));
}

bool PointsTo::is_open(const Targets& targets) const {
  return targets.anywhere || targets.arrays.empty() ||
         std::ranges::any_of(targets.arrays, [&](Value array) {
           return !is_private(cfg_.pool, number_of(array)) || let_out_.contains(number_of(array));
         });
}

Targets PointsTo::of(Value address) const {
  if (address.is_wire()) {
    const auto found = targets_.find(address);
    return found == targets_.end() ? Targets() : found->second;
  }
  return cfg_.pool.immediate(address).is_number() ? Targets{.anywhere = true} : Targets{{address}};
}

bool PointsTo::overlap(const Targets& a, const Targets& b) const {
  if ((a.anywhere && is_open(b)) || (b.anywhere && is_open(a))) return true;
  for (const Value ours : a.arrays) {
    for (const Value theirs : b.arrays) {
      if (can_overlap(cfg_.pool, number_of(ours), number_of(theirs))) return true;
    }
  }
  return false;
}

Accesses::Accesses(const Structure& structure, bool solves)
    : points_to(structure.cfg), structure_(structure) {
  if (!solves) questions_left_ = 0;
  const Cfg& cfg = structure.cfg;
  ClosedForms deep(structure, ClosedForms::Precision::low_word);
  ClosedForms exact(structure, ClosedForms::Precision::exact);
  for (BlockId block = 0; block < cfg.size(); ++block) {
    for (size_t place = 0; place < cfg[block].ops.size(); ++place) {
      const Instruction& given = cfg[block].ops[place];
      if (!cfg.info(given).accesses_memory()) continue;
      ArrayReference& access =
          all.emplace_back(ArrayReference{block, place, cfg.info(given).writes});
      if (!Access::is_one(given.op())) {
        access.targets.anywhere = true;
        continue;
      }
      access.type = cfg.type(access.writes ? given.operands[0] : given.result);
      access.targets = points_to.of(address(access)[0]);
      access.targets.anywhere |= access.targets.arrays.empty();
      find_index(access, deep, exact);
    }
  }
  for (ArrayReference& access : all) {
    if (!has_plain_elements(access)) access.origin = {};
  }
}

Type Accesses::stated_element(Value array) const {
  const Graph& pool = structure_.cfg.pool;
  const Immediate& named = pool.immediate(array);
  if (named.kind == Immediate::Kind::global) return pool.globals[named.bits].element;
  const bool has_pointee = named.bits < pool.pointees.size() && !pool.pointees[named.bits].empty();
  return has_pointee ? Type::parse(pool.pointees[named.bits]) : named.type.element();
}

/// Indices count elements only if no access to the array covers several of them.
bool Accesses::has_plain_elements(const ArrayReference& access) const {
  for (const Value array : access.targets.arrays) {
    const Type element = stated_element(array);
    const bool is_number = element.is_integer() || element.is_float();
    if (is_number && element.width() != access.type.width()) return false;
  }
  return std::ranges::all_of(all, [&](const ArrayReference& other) {
    const auto& arrays = other.targets.arrays;
    return other.type.is_none() || other.type.width() == access.type.width() ||
           (!other.targets.anywhere && !access.targets.anywhere &&
            std::ranges::none_of(
                arrays, [&](Value array) { return access.targets.arrays.contains(array); }));
  });
}

void Accesses::find_index(ArrayReference& access, ClosedForms& deep, ClosedForms& exact) const {
  const std::optional<ClosedForm> address = deep.address(op(access).access());
  const std::optional<ClosedForm> exact_address = exact.address(op(access).access());
  if (!address || !exact_address) return;
  const std::vector<Value> symbols = address->symbols();
  const auto origin = std::ranges::find_if(
      symbols, [&](Value symbol) { return structure_.type_of(symbol).is_address(); });
  if (origin == symbols.end() || exact_address->sum.factor_of(origin->bits()) != Polynomial(1))
    return;
  access.origin = *origin;
  access.index = {address->sum - symbol_of(*origin), address->width};
  access.exact_index = {exact_address->sum - symbol_of(*origin), exact_address->width};
}

const ArrayReference& Accesses::at(BlockId block, size_t place) const {
  return *std::ranges::find_if(
      all, [&](const ArrayReference& each) { return each.block == block && each.place == place; });
}

std::vector<const ArrayReference*> Accesses::inside(const Loop& loop) const {
  std::vector<const ArrayReference*> found;
  for (const ArrayReference& access : all) {
    if (loop.contains(access.block)) found.push_back(&access);
  }
  return found;
}

// No array has 2^31 elements, so two indices within one that agree in 32 bits are equal.
bool Accesses::same_cell(const ArrayReference& a, const ArrayReference& b) {
  return a.origin && a.origin == b.origin && a.type == b.type &&
         (a.index.sum - b.index.sum).wrapped(std::min(a.index.width, b.index.width)).is_zero();
}

std::optional<std::pair<Value, Wide>> as_distance(const Structure& structure,
                                                  const ClosedForm& form) {
  const Polynomial sum = form.sum.wrapped(form.width);
  const std::vector<Value> symbols = ClosedForm{sum}.symbols();
  if (symbols.size() != 1 || structure.type_of(symbols[0]).width() > form.width)
    return std::nullopt;
  for (const Wide sign : {1, -1}) {
    const Polynomial rest = sum * sign - symbol_of(symbols[0]);
    if (rest.is_constant() && rest.wrapped(16) == rest)
      return std::pair(symbols[0], rest.constant());
  }
  return std::nullopt;
}

/// Where arrays are known to be small, so is the distance between two accesses of one block. Then
/// a few rows of that length cannot wrap around.
void Accesses::assume_neighbours(BlockFacts& facts, const ArrayReference& access,
                                 const BlockFacts::Varies& varies) const {
  if (structure_.cfg.max_elements == INT32_MAX) return;
  for (const ArrayReference& other : all) {
    if (other.block != access.block || other.origin != access.origin) continue;
    const auto distance = as_distance(
        structure_,
        {other.index.sum - access.index.sum, std::min(other.index.width, access.index.width)});
    if (distance && !(distance->first.is_wire() && varies(structure_.block_of(distance->first)))) {
      facts.assume_distance(distance->first, distance->second);
    }
  }
}

bool Accesses::may_meet(const ArrayReference& a, const ArrayReference& b,
                        const BlockFacts::Varies& varies,
                        const std::function<void(BlockFacts&)>& assume) const {
  if (!points_to.overlap(a.targets, b.targets)) return false;
  const auto changes = [&](Value value) {
    return value.is_wire() && varies(structure_.block_of(value));
  };
  if (!a.origin || a.origin != b.origin || changes(a.origin)) return true;
  const std::vector<uint32_t> symbols = a.index.sum.symbols();
  const Polynomial apart =
      (a.index.sum - b.index.sum).wrapped(std::min(a.index.width, b.index.width));
  if (apart.is_zero() && !assume) return true;
  if (!apart.is_zero() && apart.is_constant() &&
      std::ranges::none_of(symbols,
                           [&](uint32_t symbol) { return changes(value_of_symbol(symbol)); })) {
    return false;
  }
  if (questions_left_-- <= 0) return true;
  const auto can_be_equal = [&](const ClosedForm& ours, const ClosedForm& theirs) {
    BlockFacts facts(structure_, varies);
    assume_neighbours(facts, a, varies);
    if (assume) assume(facts);
    const Polynomial difference = facts.apart(ours, theirs);
    facts.assume_reached(a.block, 0);
    facts.assume_reached(b.block, 1);
    return facts.system.can_vanish(difference, std::min(ours.width, theirs.width));
  };
  const bool differs = a.index.sum != a.exact_index.sum || b.index.sum != b.exact_index.sum;
  return can_be_equal(a.index, b.index) && (!differs || can_be_equal(a.exact_index, b.exact_index));
}

bool Accesses::is_touched_before(const ArrayReference& access, const Loop& loop) const {
  return std::ranges::any_of(all, [&](const ArrayReference& earlier) {
    return structure_.dominates(earlier.block, loop.preheader) && same_cell(earlier, access);
  });
}

bool can_depend(const Accesses& accesses, const ArrayReference& first, const ArrayReference& second,
                std::span<const Direction> directions, Value stride) {
  assert(!directions.empty());
  if (!first.writes && !second.writes) return false;
  const Direction& outermost = directions[0];
  const auto varies = [&](BlockId block) {
    return outermost.first_loop->contains(block) || outermost.second_loop->contains(block);
  };
  return accesses.may_meet(first, second, varies, [&](BlockFacts& facts) {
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
           cfg.can_speculate_all(cfg[id]);
  });
}

}  // namespace graft::loops
