// Expressions as formulas. engine/rules/expression.cpp says the same in C++.
#include <fmt/core.h>

#include "prover/proof/premises.h"

namespace graft::prover {
namespace {

using smt::Expr;
using smt::Fn;
using Kind = Expression::Kind;

Expr compare(Kind kind, Expr a, Expr b, bool floats) {
  const Fn less = floats ? Fn::float_less : Fn::signed_less;
  if (!floats && a.width() != b.width()) return compare(kind, resize(a, 64), resize(b, 64), false);
  const Expr equal = floats ? apply(Fn::float_equal, a, b) : same(a, b);
  switch (kind) {
    case Kind::equal:
      return equal;
    case Kind::not_equal:
      return !equal;
    case Kind::less:
      return apply(less, a, b);
    case Kind::less_equal:
      return apply(less, a, b) || equal;
    case Kind::greater:
      return apply(less, b, a);
    default:
      return apply(less, b, a) || equal;
  }
}

}  // namespace

Premises::Quantity Premises::number(Expr value, Type type, bool is_float) const {
  const Expr yes = context_.truth(true);
  is_float |= type.is_float();
  return {
      yes,  is_float ? !apply(Fn::is_zero, value) || apply(Fn::is_negative, value) : nonzero(value),
      yes,  value,
      type, is_float};
}

Premises::Quantity Premises::boolean(Expr truth) const {
  Quantity quantity = number(as_bit(truth), Type::boolean());
  quantity.truth = truth;
  return quantity;
}

Premises::Quantity Premises::undefined() const {
  const Expr no = context_.truth(false);
  return {no, no, no};
}

Premises::Quantity Premises::opaque() {
  return {.defined = context_.truth(true),
          .truth = free_flag(),
          .is_number = free_flag(),
          .opaque = true};
}

Premises::Quantity Premises::typed(Quantity quantity, Type type) const {
  if (!quantity.value.exists() || !quantity.type.is_none()) return quantity;
  if (type.is_float()) {
    const auto conversion =
        quantity.is_float ? smt::Conversion::float_to_float : smt::Conversion::signed_to_float;
    quantity.value = simplify(convert(conversion, quantity.value, type.width()));
    quantity.is_float = true;
  } else if (type.is_integer() && !quantity.is_float) {
    quantity.value = simplify(resize(quantity.value, type.width()));
  } else {
    return quantity;
  }
  quantity.type = type;
  return quantity;
}

Premises::Quantity Premises::of_item(ItemId id) {
  const Item& item = instance_.items[id];
  if (item.kind == Item::Kind::computed || item.kind == Item::Kind::literal) {
    return typed(evaluate(*item.expression), item.kind == Item::Kind::literal ? item.type : Type());
  }
  if (item.kind == Item::Kind::unused) return opaque();
  Quantity quantity{context_.truth(true), context_.truth(true), context_.truth(false)};
  if (item.kind == Item::Kind::keyword) {
    quantity.word = item.word;
    return quantity;
  }
  if (item.kind != Item::Kind::result && !item.is_wire) {
    quantity.value = unknowns_.value(fmt::format("v{}", id), item.type);
    if (!item.type.is_address()) quantity.is_number = flag("number", id);
    quantity.is_number = quantity.is_number && is_immediate(id);
    quantity.truth = !quantity.is_number || number(quantity.value, item.type).truth;
  }
  quantity.type = item.type;
  quantity.is_float = item.type.is_float();
  quantity.item = id;
  return quantity;
}

Premises::Quantity Premises::evaluate(const Expression& expression) {
  const auto input = [&](size_t i) { return evaluate(expression.inputs[i]); };
  switch (expression.kind) {
    case Kind::literal:
    case Kind::table: {
      const Immediate& literal = expression.literal;
      if (expression.kind == Kind::literal && literal.is_number()) {
        return number(context_.number(literal), literal.type,
                      literal.kind == Immediate::Kind::floating);
      }
      const std::optional<Symbol> word = instance_.word_of(expression);
      return {.defined = context_.truth(true),
              .truth = context_.truth(word.has_value()),
              .is_number = context_.truth(false),
              .word = word};
    }
    case Kind::variable:
      return of_item(instance_.named(expression.variable));
    case Kind::term:
      return term(expression);
    case Kind::negate: {
      const Quantity operand = input(0);
      if (!operand.value.exists()) return operand.opaque ? opaque() : undefined();
      Quantity negated = number(apply(operand.is_float ? Fn::fneg : Fn::neg, operand.value),
                                operand.type, operand.is_float);
      negated.defined = operand.defined && operand.is_number;
      return negated;
    }
    case Kind::logical_not: {
      const Quantity operand = input(0);
      Quantity negated = boolean(!operand.truth);
      negated.defined = operand.defined;
      return negated;
    }
    case Kind::logical_and:
    case Kind::logical_or: {
      const Quantity left = input(0);
      const Quantity right = input(1);
      const Expr decided = expression.kind == Kind::logical_or ? left.truth : !left.truth;
      Quantity both = boolean(choose(decided, left.truth, right.truth));
      both.defined = left.defined && (decided || right.defined);
      return both;
    }
    default: {
      const Quantity left = input(0);
      return binary(expression.kind, left, input(1));
    }
  }
}

Premises::Quantity Premises::binary(Kind kind, Quantity left, Quantity right) {
  if (left.opaque || right.opaque) return kind >= Kind::equal ? boolean(free_flag()) : opaque();
  const Type type = left.type.is_none() ? right.type : left.type;
  left = typed(left, type);
  right = typed(right, type);
  const Expr numbers = left.is_number && right.is_number;
  Quantity result = numbers.is_false() || left.is_float != right.is_float
                        ? undefined()
                        : compute(kind, left, right);
  result.defined = result.defined && numbers;
  if ((kind == Kind::equal || kind == Kind::not_equal) && !numbers.is_true()) {
    const Quantity other = identity(kind == Kind::equal, left, right);
    const Expr defined = choose(numbers, result.defined, other.defined);
    result = boolean(choose(numbers, result.truth, other.truth));
    result.defined = defined;
  }
  result.defined = result.defined && left.defined && right.defined;
  return result;
}

Premises::Quantity Premises::compute(Kind kind, const Quantity& left, const Quantity& right) {
  const bool floats = left.is_float;
  const bool mixed = left.type.width() != right.type.width();
  const Type type = !mixed && !left.type.is_none() ? left.type
                    : floats                       ? Type::floating(64)
                                                   : Type::integer(64);
  const auto fitted = [&](Expr value, Type to) {
    if (!mixed) return value;
    return floats ? convert(smt::Conversion::float_to_float, value, to.width())
                  : resize(value, to.width());
  };
  const Expr a = fitted(left.value, type);
  Expr b = fitted(right.value, type);
  if (kind >= Kind::equal) return boolean(compare(kind, a, b, floats));
  if (floats && kind > Kind::div) return undefined();
  static constexpr Fn kIntegers[] = {Fn::add, Fn::sub,  Fn::mul,     Fn::sdiv,   Fn::srem,
                                     Fn::shl, Fn::ashr, Fn::bit_and, Fn::bit_or, Fn::bit_xor};
  static constexpr Fn kFloats[] = {Fn::fadd, Fn::fsub, Fn::fmul, Fn::fdiv};
  const auto index = static_cast<size_t>(kind) - static_cast<size_t>(Kind::add);
  if (mixed && (kind == Kind::shl || kind == Kind::shr)) {
    b = apply(Fn::urem, resize(fitted(b, left.type), 64, false), number_like(b, left.type.width()));
  }
  const Expr value = arithmetic_.binary(floats ? kFloats[index] : kIntegers[index], a, b, type);
  Quantity result = number(fitted(value, left.type), left.type, floats);
  if (!floats && (kind == Kind::div || kind == Kind::rem)) result.defined = nonzero(b);
  return result;
}

/// `==` and `!=` on what are not two numbers: the same word, wire or argument.
Premises::Quantity Premises::identity(bool wanted, const Quantity& left, const Quantity& right) {
  if (left.found.exists() || right.found.exists()) return boolean(free_flag());
  if (left.word && right.word) return boolean(context_.truth((left.word == right.word) == wanted));
  const ItemId a = left.item;
  const ItemId b = right.item;
  if (a == b && a != kNoVariable) return boolean(context_.truth(wanted));
  const auto may_be_wire = [&](ItemId id) {
    return id == kNoVariable ? context_.truth(false) : !is_immediate(id);
  };
  Expr identical = context_.truth(false);
  if (a != kNoVariable && b != kNoVariable && left.type == right.type) {
    identical = free_flag();
    facts_.push_back(
        [=](const Signals& signal) { return implies(identical, agree(signal(a), signal(b))); });
  }
  Quantity result = boolean(wanted ? identical : !identical);
  result.defined = identical || may_be_wire(a) || may_be_wire(b);
  return result;
}

}  // namespace graft::prover
