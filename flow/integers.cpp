// In SSA form a definition dominates its uses. So if `v = f(u)` is at hand in a block, the latest
// `u` there is the one that the latest `v` was made from, and a test on the way to the block is
// still true of the latest values. That lets one unknown stand for a variable at each moment.
#include "flow/integers.h"

namespace graft::loops {
namespace {

constexpr int kMaxFactDepth = 8;
constexpr int kMaxTests = 6;
/// No run takes this many trips through one loop.
constexpr Wide kEndlessTrips = Wide{1} << 46;

}  // namespace

Value emit_sum(Cfg& cfg, BlockId block, const Polynomial& sum, Type type) {
  const auto number = [&](Wide given) {
    return cfg.pool.integer(type, static_cast<int64_t>(given));
  };
  Value total = number(0);
  for (const bool subtracts : {false, true}) {
    for (const auto& [monomial, factor] : sum.terms()) {
      if (monomial.empty() || (factor == -1) != subtracts) continue;
      Value product = number(1);
      for (const uint32_t symbol : monomial) {
        const Value next = cfg.resize(block, value_of_symbol(symbol), type);
        product = cfg.emit(block, Op::mul, type, {product, next});
      }
      if (!subtracts) product = cfg.emit(block, Op::mul, type, {product, number(factor)});
      total = cfg.emit(block, subtracts ? Op::sub : Op::add, type, {total, product});
    }
  }
  return cfg.emit(block, Op::add, type, {total, number(sum.constant())});
}

bool BlockFacts::stays(Value value) {
  return !value.is_wire() || !varies_(structure_.block_of(value));
}

Polynomial BlockFacts::introduce(Value value, int moment) {
  const Type type = structure_.type_of(value);
  std::optional<Polynomial> found;
  if (type.is_integer() && depth_ < kMaxFactDepth) {
    ++depth_;
    found =
        structure_.definition(value) != nullptr ? computed(value, moment) : counter(value, moment);
    --depth_;
  }
  return found ? *found : system.new_unknown(Interval::of_width(type.width()));
}

void BlockFacts::assume_distance(Value value, Wide offset) {
  const Interval distances =
      Interval{-structure_.cfg.max_elements, structure_.cfg.max_elements} + -offset;
  if (!system.range(at(value, 0)).lies_in(distances))
    equate(value, 0, system.new_unknown(distances));
}

std::optional<Polynomial> BlockFacts::computed(Value value, int moment) {
  const Definition made = *structure_.made_by(value);
  const unsigned width = made.type.width();
  const auto operand = [&](Value given) { return at(given, moment); };
  if (const Op extension = structure_.extension(made); extension != Op::dead) {
    const Polynomial narrow = operand(made.operands[0]);
    if (extension == Op::sext) return narrow;
    return system.as_unsigned(narrow, structure_.type_of(made.operands[0]).width());
  }
  if (const std::optional<Polynomial> sum = forms_.in_operands(value)) {
    const Polynomial low_bits =
        sum->substituted([&](uint32_t symbol) { return operand(value_of_symbol(symbol)); })
            .wrapped(64);
    if (low_bits.degree() <= 1) return system.as_signed(low_bits, width);
  }
  const Interval range =
      result_range(structure_, made, [&](Value given) { return system.range(operand(given)); });
  Polynomial result = system.new_unknown(range);
  const bool shifts_right = made.op == Op::ashr || made.op == Op::lshr;
  if (const int64_t count = shifts_right ? structure_.number(made.operands[1]).value_or(0) : 0;
      count > 0 && count < width) {
    const Polynomial whole = operand(made.operands[0]);
    const Wide unit = Wide{1} << count;
    system.require_equal(result * unit + system.new_unknown({0, unit - 1}),
                         made.op == Op::ashr ? whole : system.as_unsigned(whole, width));
  }
  return result;
}

std::optional<Polynomial> BlockFacts::counter(Value value, int moment) {
  const auto carried = structure_.as_carried(value);
  if (!carried) return std::nullopt;
  const auto [loop, place] = *carried;
  const Wide step = structure_.step_of(*loop, place);
  if (step == 0) return std::nullopt;
  const unsigned width = structure_.cfg.type(value).width();
  const Polynomial start = at(structure_.first_value(*loop, place), moment);
  const Interval starts = system.range(start);
  Interval steps_from = Interval::of_width(width);
  const std::optional<CountedLoop> count = structure_.counted(*loop);
  if (count && count->parameter == place && count->test != "ne") {
    const Interval ends = system.range(at(count->end, moment));
    const bool is_signed = count->test.is_signed_order();
    // A loop whose only exit is never taken gives no result that could be wrong.
    const Wide beyond = count->is_inclusive() && loop->exits.size() == 1 && is_signed ? 1 : 0;
    const Wide last = count->is_inclusive() ? 0 : 1;
    const Interval passing{std::max(ends.lowest, steps_from.lowest + beyond) + last,
                           std::min(ends.highest, steps_from.highest - beyond) - last};
    if (is_signed || (starts.lowest >= 0 && ends.lowest >= 0 && passing.lowest + step >= 0))
      steps_from = passing;
  }
  const std::optional<Interval> range =
      counter_range(starts, step, steps_from, kEndlessTrips, width);
  if (!range) {
    if (step % 2 != 0) return std::nullopt;
    return system.as_signed(start + system.new_unknown({0, kEndlessTrips}) * step, width);
  }
  Polynomial now = system.new_unknown(*range);
  if (step == 1 || step == -1) {
    system.require_order(start * step, now * step);
  } else {
    system.require_equal(now, start + system.new_unknown({0, kEndlessTrips}) * step);
  }
  return now;
}

void BlockFacts::assume(Value condition, bool truth, int moment, int depth) {
  const Instruction* op = structure_.definition(condition);
  if (op == nullptr || depth > 3) return;
  if (op->op() == Op::icmp) {
    const Compare test = structure_.cfg.test(*op);
    assume_compare(op->operands[0], truth ? test : test.inverted(), op->operands[1], moment);
  } else if (op->op() == Op::not_) {
    assume(op->operands[0], !truth, moment, depth + 1);
  } else if (op->op() == (truth ? Op::and_ : Op::or_)) {
    for (const Value part : op->operands) assume(part, truth, moment, depth + 1);
  }
}

void BlockFacts::assume_reached(BlockId block, int moment) {
  for (int tests = 0; block != 0 && tests < kMaxTests; block = structure_.parent[block]) {
    const std::vector<Edge>& edges = structure_.entering[block];
    if (edges.size() != 1 || structure_.cfg[edges[0].from].jumps.size() != 2) continue;
    assume(structure_.cfg[edges[0].from].operands[0], edges[0].jump == 0, moment, 0);
    ++tests;
  }
}

bool proves(const Structure& structure, BlockId block, Value a, Compare test, Value b) {
  if (!structure.cfg.type(a).is_integer()) return false;
  BlockFacts facts(structure);
  const Polynomial left = facts.at(a, 0);
  const Polynomial focus = left - facts.at(b, 0);
  facts.assume_reached(block, 0);
  facts.assume_compare(a, test.inverted(), b, 0);
  return !facts.system.is_feasible(focus);
}

}  // namespace graft::loops
