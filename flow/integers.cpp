// In SSA form a definition dominates its uses. So if `v = f(u)` is at hand in a block, the latest
// `u` there is the one that the latest `v` was made from, and a test on the way to the block is
// still true of the latest values. That lets one unknown stand for a variable at each moment.
#include "flow/integers.h"

#include <bit>

namespace graft::loops {
namespace {

constexpr int kMaxDepth = 24;
constexpr int kMaxFactDepth = 8;
constexpr size_t kMaxTerms = 12;
constexpr size_t kMaxDegree = 3;
constexpr int kMaxTests = 6;
/// No run takes this many trips through one loop.
constexpr Wide kEndlessTrips = Wide{1} << 46;

/// The loop and the place of a parameter of a header.
std::optional<std::pair<const Loop*, size_t>> as_carried(const Structure& structure, Value value) {
  const BlockId block = structure.block_of(value);
  const Loop* loop = structure.innermost[block];
  if (loop == nullptr || loop->header != block) return std::nullopt;
  const std::vector<Value>& parameters = structure.cfg[block].parameters;
  const auto found = std::find(parameters.begin(), parameters.end(), value);
  if (found == parameters.end()) return std::nullopt;
  return std::pair(loop, static_cast<size_t>(found - parameters.begin()));
}

int low_zeros(const Structure& structure, Value value, int depth) {
  const auto zeros = [](int64_t number) { return std::countr_zero(static_cast<uint64_t>(number)); };
  if (const auto number = structure.cfg.number(value)) return zeros(*number);
  if (depth == kMaxFactDepth) return 0;
  if (const auto carried = as_carried(structure, value)) {
    const auto [loop, place] = *carried;
    const int64_t step = structure.step_of(*loop, place);
    if (step == 0) return 0;
    return std::min(zeros(step),
                    low_zeros(structure, structure.first_value(*loop, place), depth + 1));
  }
  const Instruction* op = structure.definition(value);
  if (op == nullptr) return 0;
  const auto of = [&](size_t i) { return low_zeros(structure, op->operands[i], depth + 1); };
  if (op->op() == Op::add || op->op() == Op::sub) return std::min(of(0), of(1));
  if (op->op() == Op::mul || op->op() == Op::and_) return std::max(of(0), of(1));
  if (op->op() == Op::sext || op->op() == Op::zext) return of(0);
  const int64_t count = op->op() == Op::shl ? structure.cfg.number(op->operands[1]).value_or(0) : 0;
  return count > 0 && count < op->node.type.width() ? static_cast<int>(count) : 0;
}

/// What an op computes from the values of its operands, if that is a sum or a product.
template <typename Operand>
std::optional<Polynomial> arithmetic(const Structure& structure, const Instruction& op,
                                     Operand operand) {
  const Cfg& cfg = structure.cfg;
  const int64_t number = op.operands.size() == 2 ? cfg.number(op.operands[1]).value_or(-1) : -1;
  const auto both = [&](auto combine) {
    const Polynomial first = operand(0);
    return combine(first, operand(1));
  };
  switch (op.op()) {
    case Op::add:
      return both(std::plus());
    case Op::sub:
      return both(std::minus());
    case Op::mul:
      return both(std::multiplies());
    case Op::shl:
      if (number < 0 || number >= op.node.type.width()) return std::nullopt;
      return operand(0) * (Wide{1} << number);
    case Op::xor_:
      if (cfg.number(op.operands[1]) != -1) return std::nullopt;
      return -1 - operand(0);
    case Op::or_:
      if (number < 0 || static_cast<int>(std::bit_width(static_cast<uint64_t>(number))) >
                            low_zeros(structure, op.operands[0], 0)) {
        return std::nullopt;
      }
      return operand(0) + number;
    default:
      return is_truncation(cfg, op) ? std::optional(operand(0)) : std::nullopt;
  }
}

}  // namespace

bool is_truncation(const Cfg& cfg, const Instruction& op) {
  return op.op() == Op::cast && cfg.type(op.operands[0]).is_integer() &&
         op.node.type.width() <= cfg.type(op.operands[0]).width() &&
         !cfg.keyword(op.operands[1]).ends_with("2bool");
}

Formula Formulas::of(Value value, int depth) {
  if (const auto number = structure_.cfg.number(value)) return {*number};
  if (const auto known = known_.find(value); known != known_.end()) return known->second;
  const Instruction* op = structure_.definition(value);
  std::optional<Formula> formula;
  if (op != nullptr && op->node.type.is_integer() && depth < kMaxDepth) {
    formula = computed(*op, depth + 1);
  }
  if (!formula || formula->sum.terms().size() > kMaxTerms || formula->sum.degree() > kMaxDegree) {
    formula = {Polynomial::of_symbol(value.bits())};
  }
  return known_[value] = *formula;
}

std::optional<Formula> Formulas::computed(const Instruction& op, int depth) {
  unsigned width = op.node.type.width();
  const auto operand = [&](size_t i) {
    const Formula formula = of(op.operands[i], depth);
    width = std::min(width, formula.width);
    return formula.sum;
  };
  if (op.op() == Op::sext || op.op() == Op::zext) {
    const Formula inner = of(op.operands[0], depth);
    if (op.op() == Op::sext && inner.width == 64) return inner;
    const unsigned from = structure_.cfg.type(op.operands[0]).width();
    if (!through_extensions_ || from < 32) return std::nullopt;
    return Formula{inner.sum, std::min(inner.width, from)};
  }
  const std::optional<Polynomial> sum = arithmetic(structure_, op, operand);
  if (!sum) return std::nullopt;
  return Formula{sum->wrapped(width), width};
}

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

Polynomial Facts::at(Value value, int moment, int depth) {
  const Cfg& cfg = structure_.cfg;
  if (const auto number = cfg.number(value)) return *number;
  if (moment != 0 && (!value.is_wire() || !varies_(structure_.block_of(value)))) moment = 0;
  const std::pair key(value, moment);
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  std::optional<Polynomial> found;
  if (cfg.type(value).is_integer() && depth < kMaxFactDepth) {
    const Instruction* op = structure_.definition(value);
    found = op != nullptr ? computed(*op, moment, depth + 1) : counter(value, moment, depth + 1);
  }
  if (!found) found = system.new_unknown(Interval::of_width(cfg.type(value).width()));
  return known_[key] = *found;
}

std::optional<Polynomial> Facts::computed(const Instruction& op, int moment, int depth) {
  const Cfg& cfg = structure_.cfg;
  const unsigned width = op.node.type.width();
  const auto operand = [&](size_t i) { return at(op.operands[i], moment, depth); };
  if (op.op() == Op::sext) return operand(0);
  if (op.op() == Op::zext) {
    return system.as_signed(system.as_unsigned(operand(0), cfg.type(op.operands[0]).width()),
                            width);
  }
  if (const std::optional<Polynomial> sum = arithmetic(structure_, op, operand)) {
    const Polynomial low_bits = sum->wrapped(64);
    if (low_bits.degree() <= 1) return system.as_signed(low_bits, width);
    const Interval a = system.range(operand(0));
    const Interval b = system.range(operand(1));
    const auto [least, most] = std::minmax(
        {a.lowest * b.lowest, a.lowest * b.highest, a.highest * b.lowest, a.highest * b.highest});
    if (!Interval{least, most}.lies_in(Interval::of_width(width))) return std::nullopt;
    return system.new_unknown({least, most});
  }
  const int64_t number = op.operands.size() == 2 ? cfg.number(op.operands[1]).value_or(-1) : -1;
  if (number <= 0) return std::nullopt;
  if (op.op() == Op::and_) return system.new_unknown({0, number});
  if (op.op() == Op::urem) return system.new_unknown({0, number - 1});
  if (op.op() == Op::rem) return system.new_unknown({1 - number, number - 1});
  if ((op.op() != Op::ashr && op.op() != Op::lshr) || number >= width) return std::nullopt;
  const Polynomial whole = op.op() == Op::ashr ? operand(0) : system.as_unsigned(operand(0), width);
  const Interval range = system.range(whole);
  const Wide unit = Wide{1} << number;
  Polynomial quotient = system.new_unknown({range.lowest >> number, range.highest >> number});
  system.require_equal(quotient * unit + system.new_unknown({0, unit - 1}), whole);
  return quotient;
}

std::optional<Polynomial> Facts::counter(Value value, int moment, int depth) {
  const auto carried = as_carried(structure_, value);
  if (!carried) return std::nullopt;
  const auto [loop, place] = *carried;
  const Wide step = structure_.step_of(*loop, place);
  if (step == 0) return std::nullopt;
  const unsigned width = structure_.cfg.type(value).width();
  const Polynomial start = at(structure_.first_value(*loop, place), moment, depth);
  const Interval starts = system.range(start);
  // The farthest that it can get, and then whether that is still within its type.
  Interval range = step > 0 ? Interval{starts.lowest, starts.highest + step * kEndlessTrips}
                            : Interval{starts.lowest + step * kEndlessTrips, starts.highest};
  const std::optional<CountedLoop> count = structure_.counted(*loop);
  if (count && count->parameter == place && count->test != "ne") {
    const Interval ends = system.range(at(count->end, moment, depth));
    // A loop whose only exit is never taken gives no result that could be wrong.
    const Wide beyond =
        count->is_inclusive() && loop->exits.size() == 1 && count->test[0] == 's' ? 1 : 0;
    const Interval type = Interval::of_width(width);
    if (count->test[0] == 's' || (starts.lowest >= 0 && ends.lowest >= 0)) {
      const Wide last = count->is_inclusive() ? 0 : 1;
      if (step > 0) {
        const Wide end = std::min(ends.highest, type.highest - beyond);
        range.highest = std::min(range.highest, std::max(starts.highest, end - last + step));
      } else if (const Wide end = std::max(ends.lowest, type.lowest + beyond);
                 count->test[0] == 's' || end + last + step >= 0) {
        range.lowest = std::max(range.lowest, std::min(starts.lowest, end + last + step));
      }
    }
  }
  if (!range.lies_in(Interval::of_width(width))) {
    if (step % 2 != 0) return std::nullopt;
    return system.as_signed(start + system.new_unknown({0, kEndlessTrips}) * step, width);
  }
  Polynomial now = system.new_unknown(range);
  if (step == 1 || step == -1) {
    system.require_order(start * step, now * step);
  } else {
    system.require_equal(now, start + system.new_unknown({0, kEndlessTrips}) * step);
  }
  return now;
}

void Facts::assume_compare(Value a, std::string_view test, Value b, int moment) {
  const Type type = structure_.cfg.type(a);
  if (!type.is_integer() || inverse_test(test).empty()) return;
  const Relation relation(test);
  const auto read = [&](Value value) {
    const Polynomial number = at(value, moment);
    return relation.is_unsigned ? system.as_unsigned(number, type.width()) : number;
  };
  const Polynomial left = read(a);
  system.require_relation(left, read(b), relation.less, relation.equal, relation.greater);
}

void Facts::assume(Value condition, bool truth, int moment, int depth) {
  const Instruction* op = structure_.definition(condition);
  if (op == nullptr || depth > 3) return;
  if (op->op() == Op::icmp) {
    const std::string_view test = structure_.cfg.keyword(op->operands[2]);
    assume_compare(op->operands[0], truth ? test : inverse_test(test), op->operands[1], moment);
  } else if (op->op() == Op::not_) {
    assume(op->operands[0], !truth, moment, depth + 1);
  } else if (op->op() == (truth ? Op::and_ : Op::or_)) {
    for (const Value part : op->operands) assume(part, truth, moment, depth + 1);
  }
}

void Facts::assume_reached(BlockId block, int moment) {
  for (int tests = 0; block != 0 && tests < kMaxTests; block = structure_.parent[block]) {
    const std::vector<Edge>& edges = structure_.entering[block];
    if (edges.size() != 1 || structure_.cfg[edges[0].from].jumps.size() != 2) continue;
    assume(structure_.cfg[edges[0].from].operands[0], edges[0].jump == 0, moment, 0);
    ++tests;
  }
}

bool proves(const Structure& structure, BlockId block, Value a, std::string_view test, Value b) {
  if (!structure.cfg.type(a).is_integer() || inverse_test(test).empty()) return false;
  Facts facts(structure);
  const Polynomial left = facts.at(a, 0);
  const Polynomial focus = left - facts.at(b, 0);
  facts.assume_reached(block, 0);
  facts.assume_compare(a, inverse_test(test), b, 0);
  return !facts.system.is_feasible(focus);
}

}  // namespace graft::loops
