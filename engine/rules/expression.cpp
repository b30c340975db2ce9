#include "engine/rules/expression.h"

#include <array>

#include "engine/graph/number_domain.h"

namespace graft {
namespace {

constexpr size_t kMaxTermArguments = 4;

template <typename Number>
Datum compare(Expression::Kind kind, Number a, Number b) {
  using enum Expression::Kind;
  if (kind == equal || kind == not_equal) return Datum::of((a == b) == (kind == equal));
  if (kind == less || kind == greater) return Datum::of(kind == less ? a < b : a > b);
  if (kind != less_equal && kind != greater_equal) return Datum::undefined();
  return Datum::of(kind == less_equal ? a <= b : a >= b);
}

/// Numbers without a type have 64 bits.
Datum arithmetic(Expression::Kind kind, Type type, const Immediate& a, const Immediate& b) {
  const bool floats = a.kind == Immediate::Kind::floating;
  const auto width = static_cast<uint8_t>(type.width());
  const Operation operation{op_for(kind, floats), width, width};
  if (operation.op == Op::dead) {
    return floats ? compare(kind, a.floating(), b.floating())
                  : compare(kind, a.integer(), b.integer());
  }
  const auto word = [&](const Immediate& x) {
    return floats ? float_word(x.floating(), width) : wrap(x.bits, width);
  };
  const Word in[] = {word(a), word(b), 0};
  if (divides(operation.op) && in[1] == 0) return Datum::undefined();
  NumberDomain numbers;
  const Word result = compute(numbers, operation, in);
  return Datum::of(floats ? Immediate::of_float(type, as_double(result, width))
                          : Immediate::of_integer(type, result));
}

Datum binary(Expression::Kind kind, const Datum& left, const Datum& right) {
  if (left.is_number() && right.is_number()) {
    const Type type = left.immediate.type.is_none() ? right.immediate.type : left.immediate.type;
    const auto typed = [&](const Immediate& x) { return x.type.is_none() ? x.as(type) : x; };
    const Immediate a = typed(left.immediate);
    const Immediate b = typed(right.immediate);
    if (a.kind != b.kind) return Datum::undefined();
    return arithmetic(kind, type, a, b);
  }
  if (left.kind <= Datum::Kind::nothing || right.kind <= Datum::Kind::nothing ||
      (kind != Expression::Kind::equal && kind != Expression::Kind::not_equal)) {
    return Datum::undefined();
  }
  if (left.kind != Datum::Kind::immediate || right.kind != Datum::Kind::immediate) {
    return compare(kind, left.value, right.value);
  }
  // Two different arguments may still be equal.
  const bool same = left.immediate == right.immediate;
  if (!same && left.immediate.kind != Immediate::Kind::keyword) return Datum::undefined();
  return Datum::of(same == (kind == Expression::Kind::equal));
}

Datum negated(const Datum& operand) {
  if (!operand.is_number()) return Datum::undefined();
  const Immediate& number = operand.immediate;
  return Datum::of(number.kind == Immediate::Kind::integer
                       ? Immediate::of_integer(number.type, static_cast<int64_t>(-number.bits))
                       : Immediate::of_float(number.type, -number.floating()));
}

Datum looked_up(const KeywordTable& table, const Datum& key) {
  for (const auto& [from, to] : table.entries) {
    if (key.kind == Datum::Kind::immediate && key.immediate == Immediate::of_keyword(from)) {
      return Datum::of(Immediate::of_keyword(to));
    }
  }
  return {};
}

}  // namespace

Op op_for(Expression::Kind kind, bool floats) {
  constexpr Op kIntegers[] = {Op::add, Op::sub,  Op::mul,  Op::div, Op::rem,
                              Op::shl, Op::ashr, Op::and_, Op::or_, Op::xor_};
  constexpr Op kFloats[] = {Op::fadd, Op::fsub, Op::fmul, Op::fdiv};
  const std::span<const Op> ops = floats ? std::span<const Op>(kFloats) : kIntegers;
  const size_t index = static_cast<size_t>(kind) - static_cast<size_t>(Expression::Kind::add);
  return index < ops.size() ? ops[index] : Op::dead;
}

Datum evaluate(const Expression& expression, const Bindings& bindings, const Snapshot& snapshot) {
  const auto input = [&](size_t i) { return evaluate(expression.inputs[i], bindings, snapshot); };
  const auto as_truth = [](const Datum& datum, bool wanted) {
    return datum.kind == Datum::Kind::undefined ? datum : Datum::of(datum.is_true() == wanted);
  };
  switch (expression.kind) {
    case Expression::Kind::literal:
      return Datum::of(expression.literal);
    case Expression::Kind::variable:
      return bindings.value_of(expression.variable);
    case Expression::Kind::term: {
      std::array<Datum, kMaxTermArguments> arguments;
      for (size_t i = 0; i < expression.inputs.size(); ++i) {
        arguments[i] = input(i);
        if (arguments[i].kind <= Datum::Kind::nothing) return arguments[i];
      }
      return expression.term->evaluate(snapshot, arguments);
    }
    case Expression::Kind::pattern: {
      std::vector<Datum> arguments;
      for (size_t i = 0; i < expression.inputs.size(); ++i) {
        if (arguments.emplace_back(input(i)).kind <= Datum::Kind::nothing) return arguments[i];
      }
      return bindings.ask(*expression.pattern, arguments);
    }
    case Expression::Kind::table:
      return looked_up(*expression.table, input(0));
    case Expression::Kind::negate:
      return negated(input(0));
    case Expression::Kind::logical_not:
      return as_truth(input(0), false);
    case Expression::Kind::logical_and:
    case Expression::Kind::logical_or: {
      const Datum left = input(0);
      const bool decided = left.kind == Datum::Kind::undefined ||
                           left.is_true() == (expression.kind == Expression::Kind::logical_or);
      return as_truth(decided ? left : input(1), true);
    }
    default:
      return binary(expression.kind, input(0), input(1));
  }
}

bool equals_literal(const Immediate& immediate, const Immediate& literal) {
  if (!literal.type.is_none() && !compatible(literal.type, immediate.type)) return false;
  const Immediate typed = literal.as(immediate.type);
  // A number that the type cannot hold, with or without a sign, is not what it would wrap to.
  if (typed.kind == Immediate::Kind::integer && typed.bits != literal.bits &&
      zero_extend(typed.bits, typed.type.width()) != literal.bits) {
    return false;
  }
  return typed.kind == immediate.kind && typed.bits == immediate.bits;
}

}  // namespace graft
