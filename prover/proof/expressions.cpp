// Expressions as formulas. engine/rules/expression.cpp says the same in C++.
#include <algorithm>

#include "engine/rules/named_pattern.h"
#include "engine/rules/traits.h"
#include "prover/proof/premises.h"

namespace graft::prover {
namespace {

using smt::Expr;

uint8_t relations_of(Expression::Kind kind, bool floats) {
  static constexpr uint8_t kRelations[] = {kEqual,         kLess | kGreater, kLess,
                                           kLess | kEqual, kGreater,         kGreater | kEqual};
  const uint8_t ordered =
      kRelations[static_cast<size_t>(kind) - static_cast<size_t>(Expression::Kind::equal)];
  return floats && kind == Expression::Kind::not_equal ? ordered | kUnordered : ordered;
}

/// The type in which a number is computed with.
Type working_type(Type type, bool is_float) {
  if (!type.is_none()) return type;
  return is_float ? Type::floating(64) : Type::integer(64);
}

/// The op that a number goes through to get another type.
Operation conversion_to(Type from, Type to) {
  const Conversion kind = from.is_float() ? Conversion::float_to_float
                          : to.is_float() ? Conversion::signed_to_float
                                          : Conversion::sign_extend;
  return {Op::cast, static_cast<uint8_t>(to.width()), static_cast<uint8_t>(from.width()),
          static_cast<uint8_t>(kind)};
}

/// Whether it is only `if`s on parameters that differ.
bool is_plain(const NamedPattern::Alternative& alternative) {
  const Rule& netlist = alternative.netlist;
  const auto holds = [](const Condition& one) { return one.kind == Condition::Kind::holds; };
  const std::set<VariableId> distinct(alternative.parameters.begin(), alternative.parameters.end());
  return netlist.pattern.empty() && std::ranges::all_of(netlist.conditions, holds) &&
         distinct.size() == alternative.parameters.size() &&
         std::ranges::all_of(netlist.variables, &Type::is_none, &Variable::type);
}

/// Whether it asks how a parameter is made, which says something of its value. Its users do not.
bool looks_at_operands(const NamedPattern::Alternative& alternative) {
  return alternative.netlist.pattern.empty()
             ? !is_plain(alternative)
             : std::ranges::any_of(alternative.parameters, [&](VariableId parameter) {
                 return definition_of(parameter, alternative.netlist.pattern) != nullptr;
               });
}

Expression renamed(Expression expression, const std::map<VariableId, VariableId>& names) {
  if (expression.kind == Expression::Kind::variable)
    expression.variable = names.at(expression.variable);
  for (Expression& input : expression.inputs) input = renamed(std::move(input), names);
  return expression;
}

}  // namespace

Premises::Quantity Premises::number(Expr value, Type type, bool is_float) const {
  const Expr yes = context_.truth(true);
  return {yes, nonzero(value), yes, value, type, is_float || type.is_float()};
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

Premises::Quantity Premises::typed(Quantity quantity, Type type) {
  if (!quantity.value.exists() || !quantity.type.is_none()) return quantity;
  if (!type.is_float() && (!type.is_integer() || quantity.is_float)) return quantity;
  const Type from = working_type({}, quantity.is_float);
  const std::optional<int64_t> bits =
      arithmetic_.stands_in(type) ? quantity.value.numeral() : simplify(quantity.value).numeral();
  if (bits) {
    const auto kind = quantity.is_float ? Immediate::Kind::floating : Immediate::Kind::integer;
    quantity.value = context_.number(Immediate{kind, {}, static_cast<uint64_t>(*bits)}.as(type));
  } else if (type.is_float()) {
    quantity.value =
        arithmetic_.result(conversion_to(from, type), {&quantity.value, 1}, from, type);
  } else {
    quantity.value = resize(quantity.value, type.width());
  }
  quantity.is_float = type.is_float();
  quantity.type = type;
  return quantity;
}

Premises::Quantity Premises::of_item(ItemId id) {
  const Item item = items_[id];  // asking a term adds items
  if (item.kind == Item::Kind::computed || item.kind == Item::Kind::literal) {
    return typed(evaluate(*item.expression), item.kind == Item::Kind::literal ? item.type : Type());
  }
  if (item.kind == Item::Kind::unused) return opaque();
  Quantity quantity{context_.truth(true), context_.truth(true), context_.truth(false)};
  if (item.kind == Item::Kind::keyword) {
    quantity.word = item.word;
    return quantity;
  }
  if (item.kind != Item::Kind::result && !item.is_wire && !item.type.is_none()) {
    quantity.value = as_constant(id, item.type).value;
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
    case Expression::Kind::literal:
    case Expression::Kind::table: {
      const Immediate& literal = expression.literal;
      if (expression.kind == Expression::Kind::literal && literal.is_number()) {
        return number(context_.number(literal), literal.type,
                      literal.kind == Immediate::Kind::floating);
      }
      const std::optional<Symbol> word = instance_.word_of(expression);
      return {.defined = context_.truth(true),
              .truth = context_.truth(word.has_value()),
              .is_number = context_.truth(false),
              .word = word};
    }
    case Expression::Kind::variable:
      return of_item(instance_.named(expression.variable));
    case Expression::Kind::term:
      return term(expression);
    case Expression::Kind::pattern:
      return pattern(expression);
    case Expression::Kind::negate: {
      const Quantity operand = input(0);
      if (!operand.value.exists()) return operand.opaque ? opaque() : undefined();
      const Type type = working_type(operand.type, operand.is_float);
      const Expr value =
          operand.is_float
              ? arithmetic_.result(Op::fneg, {operand.value}, type)
              : arithmetic_.result(Op::sub, {context_.zero(type), operand.value}, type);
      return number(value, operand.type, operand.is_float)
          .defined_if(operand.defined && operand.is_number);
    }
    case Expression::Kind::logical_not: {
      const Quantity operand = input(0);
      return boolean(!operand.truth).defined_if(operand.defined);
    }
    case Expression::Kind::logical_and:
    case Expression::Kind::logical_or: {
      const Quantity left = input(0);
      const Quantity right = input(1);
      const Expr decided =
          expression.kind == Expression::Kind::logical_or ? left.truth : !left.truth;
      return boolean(choose(decided, left.truth, right.truth))
          .defined_if(left.defined && (decided || right.defined));
    }
    default: {
      const Quantity left = input(0);
      return binary(expression.kind, left, input(1));
    }
  }
}

/// A pattern of conditions alone means them. One with ops may or may not match.
Premises::Quantity Premises::pattern(const Expression& call) {
  const auto& alternatives = call.pattern->alternatives;
  const auto is_name = [](const Expression& input) {
    return input.kind == Expression::Kind::variable;
  };
  if (!std::ranges::all_of(alternatives, is_plain) || !std::ranges::all_of(call.inputs, is_name)) {
    approximate_ |= std::ranges::any_of(alternatives, looks_at_operands);
    return boolean(free_flag());
  }
  Expr any = context_.truth(false);
  for (const NamedPattern::Alternative& alternative : alternatives) {
    Expr all = context_.truth(true);
    std::map<VariableId, VariableId> arguments;
    for (size_t i = 0; i < call.inputs.size(); ++i) {
      const VariableId argument = arguments[alternative.parameters[i]] = call.inputs[i].variable;
      const Variable::Kind kind = alternative.netlist.variables[alternative.parameters[i]].kind;
      if (kind == Variable::Kind::any) continue;
      const Expr immediate = is_immediate(instance_.named(argument));
      all = all && (kind == Variable::Kind::immediate ? immediate : !immediate);
    }
    for (const Condition& condition : alternative.netlist.conditions) {
      const Quantity holds = evaluate(renamed(condition.expression, arguments));
      all = all && holds.defined && holds.truth;
    }
    any = any || all;
  }
  return boolean(any);
}

Premises::Quantity Premises::binary(Expression::Kind kind, Quantity left, Quantity right) {
  if (left.opaque || right.opaque)
    return kind >= Expression::Kind::equal ? boolean(free_flag()) : opaque();
  const Type type = left.type.is_none() ? right.type : left.type;
  left = typed(left, type);
  right = typed(right, type);
  const Expr numbers = left.is_number && right.is_number;
  Quantity result = numbers.is_false() || left.is_float != right.is_float
                        ? undefined()
                        : compute(kind, left, right);
  result.defined = result.defined && numbers;
  if ((kind == Expression::Kind::equal || kind == Expression::Kind::not_equal) &&
      !numbers.is_true()) {
    const Quantity other = identity(kind == Expression::Kind::equal, left, right);
    const Expr defined = choose(numbers, result.defined, other.defined);
    result = boolean(choose(numbers, result.truth, other.truth)).defined_if(defined);
  }
  for (const Quantity* operand : {&left, &right}) {
    result.defined = result.defined && operand->defined;
    if (operand->found.exists()) result.defined = result.defined && operand->found;
  }
  return result;
}

Premises::Quantity Premises::compute(Expression::Kind kind, const Quantity& left,
                                     const Quantity& right) {
  const bool floats = left.is_float;
  if (floats && kind > Expression::Kind::div && kind < Expression::Kind::equal) return undefined();
  // Numbers of two types are compared at 64 bits, and otherwise meet in the type of the first.
  const Type own = working_type(left.type, floats);
  const Type other = working_type(right.type, floats);
  const Type type = own.width() == other.width() || kind < Expression::Kind::equal
                        ? own
                        : working_type({}, floats);
  const auto converted = [&](Expr value, Type from, Type to) {
    if (from.width() == to.width()) return value;
    return floats ? arithmetic_.result(conversion_to(from, to), {&value, 1}, from, to)
                  : resize(value, to.width());
  };
  const Expr a = converted(left.value, own, type);
  const Expr b = converted(right.value, other, type);
  if (kind >= Expression::Kind::equal) {
    return boolean(nonzero(arithmetic_.result(floats ? Op::fcmp : Op::icmp, {a, b}, type,
                                              relations_of(kind, floats))));
  }
  const Op op = op_for(kind, floats);
  Quantity result = number(arithmetic_.result(op, {a, b}, type), left.type, floats);
  if (divides(op)) result.defined = nonzero(b);
  if (op == Op::rem) divisors_.push_back({b, type});
  return result;
}

/// `==` and `!=` on what are not two numbers: the same word, wire or argument.
Premises::Quantity Premises::identity(bool wanted, const Quantity& left, const Quantity& right) {
  if (left.word && right.word) return boolean(context_.truth((left.word == right.word) == wanted));
  const ItemId a = left.item;
  const ItemId b = right.item;
  if (a == b && a != kNoVariable) return boolean(context_.truth(wanted));
  Expr identical = context_.truth(false);
  if (a != kNoVariable && b != kNoVariable && left.type == right.type) {
    identical = free_flag();
    facts_.push_back(
        [=](const Signals& signal) { return implies(identical, agree(signal(a), signal(b))); });
  }
  return boolean(wanted ? identical : !identical).defined_if(identical || is_wire(a) || is_wire(b));
}

}  // namespace graft::prover
