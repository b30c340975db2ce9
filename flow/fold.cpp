// Only as much integer arithmetic as copied loops need to show their counts and indices.
#include "flow/simplify.h"

namespace graft::loops {
namespace {

std::optional<uint64_t> evaluate(Op op, int64_t a, int64_t b, unsigned width) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  const bool shifts = b >= 0 && b < width;
  if (op == Op::add) return x + y;
  if (op == Op::sub) return x - y;
  if (op == Op::mul) return x * y;
  if (op == Op::and_) return x & y;
  if (op == Op::or_) return x | y;
  if (op == Op::xor_) return x ^ y;
  if (op == Op::shl && shifts) return x << b;
  if (op == Op::ashr && shifts) return a >> b;
  if (op == Op::lshr && shifts) return zero_extend(x, width) >> b;
  if (op == Op::urem && b != 0) return zero_extend(x, width) % zero_extend(y, width);
  return std::nullopt;
}

Value fold_compare(Cfg& cfg, const Instruction& op) {
  const auto a = cfg.number(op.operands[0]);
  const auto b = cfg.number(op.operands[1]);
  const std::string_view name = cfg.keyword(op.operands[2]);
  if (inverse_test(name).empty()) return {};
  const Relation test(name);
  if (op.operands[0] == op.operands[1]) return cfg.pool.boolean(test.equal);
  if (!a || !b) return {};
  // Sign extension keeps the unsigned order too.
  const bool less =
      test.is_unsigned ? static_cast<uint64_t>(*a) < static_cast<uint64_t>(*b) : *a < *b;
  return cfg.pool.boolean(*a == *b ? test.equal : less ? test.less : test.greater);
}

Value fold_choice(Cfg& cfg, Instruction& op) {
  const Value test = op.operands[0];
  const Value yes = op.operands[1];
  const Value no = op.operands[2];
  if (const auto known = cfg.number(test)) return *known != 0 ? yes : no;
  if (yes == no) return yes;
  if (!op.node.type.is_boolean()) return {};
  if (cfg.number(yes) && cfg.number(no)) {
    if (*cfg.number(yes) != 0) return test;
    op.node.op = Op::not_;
    op.operands = {test};
  } else if (cfg.number(yes) == -1 || cfg.number(no) == 0) {
    op.node.op = cfg.number(no) ? Op::and_ : Op::or_;
    op.operands = {test, cfg.number(no) ? yes : no};
  }
  return {};
}

Value fold_resize(Cfg& cfg, const Instruction& op) {
  const Value from = op.operands[0];
  const Type type = op.node.type;
  if (!type.is_integer() || !cfg.type(from).is_integer()) return {};
  const unsigned width = cfg.type(from).width();
  const bool is_cast = op.op() == Op::cast;
  // Any other cast may extend with zeros or test for zero.
  if (is_cast && (type.width() > width || cfg.keyword(op.operands[1]).ends_with("2bool")))
    return {};
  if (type.width() == width) return from;
  const auto number = cfg.number(from);
  if (!number) return {};
  const auto bits = static_cast<uint64_t>(*number);
  return cfg.pool.integer(
      type, static_cast<int64_t>(op.op() == Op::zext ? zero_extend(bits, width) : bits));
}

Value fold_arithmetic(Cfg& cfg, Instruction& op,
                      const std::vector<const Instruction*>& definitions) {
  const Type type = op.node.type;
  std::vector<Value>& operands = op.operands;
  const auto integer = [&](uint64_t bits) {
    return cfg.pool.integer(type, static_cast<int64_t>(bits));
  };
  if (cfg.info(op).commutes && cfg.number(operands[0])) std::swap(operands[0], operands[1]);
  const auto left = cfg.number(operands[0]);
  const auto right = cfg.number(operands[1]);
  if (!right) return op.op() == Op::sub && operands[0] == operands[1] ? integer(0) : Value();
  if (left) {
    const auto result = evaluate(op.op(), *left, *right, type.width());
    return result ? integer(*result) : Value();
  }
  auto bits = static_cast<uint64_t>(*right);
  if (op.op() == Op::sub) {
    op.node.op = Op::add;
    operands[1] = integer(bits = -bits);
  }
  const Instruction* inner = operands[0].is_wire() ? definitions[operands[0].node()] : nullptr;
  if (op.op() == Op::add && inner != nullptr && inner->op() == Op::add) {
    if (const auto more = cfg.number(inner->operands[1])) {
      operands = {inner->operands[0], integer(bits += static_cast<uint64_t>(*more))};
    }
  }
  const int64_t number = wrap(bits, type.width());
  if (op.op() == Op::mul || op.op() == Op::and_) {
    return number == 0                               ? operands[1]
           : number == (op.op() == Op::mul ? 1 : -1) ? operands[0]
                                                     : Value();
  }
  return number == 0 && !cfg.info(op).faults ? operands[0] : Value();
}

}  // namespace

Value fold(Cfg& cfg, Instruction& op, const std::vector<const Instruction*>& definitions) {
  switch (op.op()) {
    case Op::constant:
      return op.operands[0];
    case Op::icmp:
      return fold_compare(cfg, op);
    case Op::sel:
      return fold_choice(cfg, op);
    case Op::not_:
      if (!cfg.number(op.operands[0]) || !op.node.type.is_boolean()) return {};
      return cfg.pool.boolean(cfg.number(op.operands[0]) == 0);
    case Op::cast:
    case Op::sext:
    case Op::zext:
      return fold_resize(cfg, op);
    default:
      if (op.op() < Op::add || op.op() > Op::lshr || !op.node.type.is_integer()) return {};
      return fold_arithmetic(cfg, op, definitions);
  }
}

}  // namespace graft::loops
