#include "prover/proof/premises.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/graph/conversions.h"
#include "engine/rules/expression.h"
#include "engine/rules/traits.h"

namespace graft::prover {

using smt::Expr;

Expr agree(const Signal& a, const Signal& b) {
  const Expr together = same(a.valid, b.valid);
  if (!a.value.exists() || !b.value.exists()) return together;
  return together && implies(a.valid, same(a.value, b.value));
}

Premises::Premises(const Instance& instance, smt::Unknowns& unknowns, Arithmetic& arithmetic,
                   SymbolicMemory& memory)
    : instance_(instance),
      unknowns_(unknowns),
      context_(unknowns.context),
      arithmetic_(arithmetic),
      memory_(memory),
      fixed_(context_.truth(true)),
      items_(instance.items) {
  name_answers();
  for (const InstanceOp& op : instance.all_ops()) assume_well_formed(op);
  for (const InstanceOp& op : instance.matched) {
    if (!op.form->unshared) continue;
    const ItemId id = op.results[0];
    if (op.results.size() == 1 && instance.inside_uses(id) == 1) {
      hidden_.insert(id);
      continue;
    }
    if (op.results.size() == 1 && instance.inside_uses(id) == 0) continue;
    const Expr count = uses(id);
    fixed_ = fixed_ && same(count, number_like(count, 1));
  }
  for (const Condition& condition : instance.rule->conditions) assume(condition);
  for (ItemId id = 0; id < instance.items.size(); ++id) {
    const Item& item = instance.items[id];
    if (item.kind != Item::Kind::computed) continue;
    const Quantity quantity = typed(evaluate(*item.expression), item.type);
    const bool known = quantity.value.exists() && quantity.is_float == item.type.is_float() &&
                       quantity.value.width() == item.type.width();
    computed_[id] = known
                        ? quantity.value
                        : as_constant(id, item.type.is_none() ? Type::boolean() : item.type).value;
    // A name for another value needs no number, and a value that is only tested needs no type.
    const bool alias = quantity.item != kNoVariable;
    if (alias && items_[quantity.item].kind != Item::Kind::immediate) {
      computed_[id] = {};
      facts_.push_back([id, other = quantity.item](const Signals& signal) {
        return agree(signal(id), signal(other));
      });
    }
    if (quantity.found.exists()) fixed_ = fixed_ && quantity.found;
    if (quantity.opaque || alias || quantity.word) continue;
    fixed_ = fixed_ && quantity.defined && quantity.is_number;
    if (!known && id >= instance.rule->variables.size()) fixed_ = context_.truth(false);
  }
}

Expr Premises::flag(std::string_view what, ItemId item) {
  return unknowns_.flag(fmt::format("{}{}", what, item));
}

Expr Premises::free_flag() { return flag("free", free_count_++); }

Signal Premises::as_constant(ItemId item, Type type) {
  return {unknowns_.value(fmt::format("v{}", item), type), context_.truth(true)};
}

Expr Premises::is_immediate(ItemId item) {
  const Item& of = items_[item];
  if (of.kind != Item::Kind::input || of.is_wire)
    return context_.truth(of.kind != Item::Kind::result && !of.is_wire);
  may_be_constant_.insert(item);
  return !flag("wire", item);
}

Expr Premises::is_wire(ItemId item) {
  return item == kNoVariable ? context_.truth(false) : !is_immediate(item);
}

Expr Premises::is_made_by(Op op, ItemId input) {
  may_be_constant_.insert(input);
  return !flag(op == Op::constant ? "no_constant" : "no_grant", input);
}

Expr Premises::is_constant(ItemId item) {
  const Item::Kind kind = items_[item].kind;
  if (kind == Item::Kind::input) {
    return is_immediate(item) || is_made_by(Op::constant, item) ||
           is_made_by(Op::grant_always, item);
  }
  if (kind != Item::Kind::result) return context_.truth(true);
  for (const InstanceOp& op : instance_.all_ops()) {
    if (op.results[0] == item && (op.op == Op::constant || op.op == Op::grant_always)) {
      return is_constant(op.operands[0]);
    }
  }
  return context_.truth(false);
}

Expr Premises::runs_once(ItemId item) {
  const InstanceOp* loop = instance_.definition(item);
  if (loop == nullptr) return flag("once", item);
  const std::optional<uint32_t> parent = instance_.info(*loop).parent;
  if (!parent) return context_.truth(false);
  return flag("once", loop->results[0]) && is_constant(loop->operands[*parent]);
}

// Counted in two flags and a number, so that samples often have none or one.
Expr Premises::outside_uses(ItemId item) {
  if (hidden_.contains(item)) return context_.zero(Type::integer(64));
  counted_.insert(item);
  const Expr more =
      resize(unknowns_.value(fmt::format("uses{}", item), Type::integer(32)), 64, false);
  return choose(flag("private", item), number_like(more, 0),
                choose(flag("used_once", item), number_like(more, 1), more));
}

Expr Premises::uses(ItemId item) {
  Expr count = outside_uses(item);
  count = apply(smt::Fn::add, count, number_like(count, instance_.inside_uses(item)));
  const InstanceOp* op = instance_.definition(item);
  for (size_t i = 1; op != nullptr && op->results[0] == item && i < op->results.size(); ++i) {
    const Expr used = context_.truth(instance_.inside_uses(op->results[i]) > 0) ||
                      nonzero(outside_uses(op->results[i]));
    count = apply(smt::Fn::add, count, resize(as_bit(used), 64, false));
  }
  return count;
}

Expr Premises::is_seen(ItemId item) {
  if (counted_.contains(item)) return nonzero(outside_uses(item));
  return context_.truth(!hidden_.contains(item));
}

Signal Premises::input(ItemId item, int round) {
  const Item& of = items_[item];
  const Expr always = context_.truth(true);
  if (of.kind == Item::Kind::immediate) return as_constant(item, of.type);
  if (of.kind == Item::Kind::computed && computed_.at(item).exists())
    return {computed_.at(item), always};
  const Type type = of.type.is_none() ? Type::boolean() : of.type;
  // If it is a constant, that is its first value. So a single round has no unknown twice.
  const bool first = round == 0 && of.kind == Item::Kind::input;
  return {
      unknowns_.value(first ? fmt::format("v{}", item) : fmt::format("v{}@{}", item, round), type),
      instance_.flow == Flow::control ? always
                                      : unknowns_.flag(fmt::format("valid{}@{}", item, round))};
}

Expr Premises::in_round(int round, const Signals& in_graph, std::span<Register> registers,
                        Expr ends) {
  const Signals signals = [&](ItemId item) {
    return item < instance_.items.size() ? in_graph(item) : input(item, round);
  };
  Expr all = contracts_in_round(round, signals, registers, ends);
  for (const Fact& fact : facts_) all = all && fact(signals);
  for (const ItemId item : may_be_constant_) {
    const Signal constant = as_constant(item, items_[item].type);
    all = all && implies(is_constant(item), agree(signals(item), constant));
  }
  for (ItemId item = 0; item < instance_.items.size(); ++item) {
    const bool asked =
        items_[item].kind == Item::Kind::immediate || may_be_constant_.contains(item);
    if (!asked || !items_[item].type.is_address()) continue;
    all = all && implies(is_constant(item), memory_.is_near(signals(item).value));
  }
  return all;
}

void Premises::assume(const Condition& condition) {
  if (condition.kind == Condition::Kind::holds) {
    const Quantity quantity = evaluate(condition.expression);
    fixed_ = fixed_ && (quantity.defined && quantity.truth);
  } else if (condition.kind == Condition::Kind::absent) {
    const Expr matches = surely_matches(condition.ops.back(), condition);
    fixed_ = fixed_ && !matches;
  } else if (condition.kind == Condition::Kind::binds) {
    bind(condition);
  }
}

/// A conversion between a stand-in and a real width can say which is the wider.
void Premises::assume_well_formed(const InstanceOp& op) {
  if (!is_conversion(op.op)) return;
  const Type from = items_[op.operands[0]].type;
  const Type to = items_[op.results[0]].type;
  const bool leaves = arithmetic_.stands_in(from);
  const Type real = leaves ? to : from;
  if (leaves == arithmetic_.stands_in(to) || !real.is_integer() || real.width() == 64) return;
  const std::string_view word = op.op == Op::cast ? items_[op.operands[1]].word.text() : "sext";
  const bool widens = is_well_formed_cast(word, Type::integer(8), Type::integer(16));
  if (widens == is_well_formed_cast(word, Type::integer(16), Type::integer(8))) return;
  const auto highest = [&](Type type) {
    return resize(context_.bits((int64_t{1} << (type.width() - 1)) - 1, type.width()), 64);
  };
  const Expr own = highest(leaves ? from : to);
  const Expr limit = highest(real);
  fixed_ = fixed_ &&
           (widens == leaves ? apply(smt::Fn::signed_less, own, limit)
                             : apply(smt::Fn::signed_less, apply(smt::Fn::add, limit, limit), own));
}

void Premises::bind(const Condition& condition) {
  const ItemId bound = condition.variable;
  const Item& item = instance_.items[bound];
  const Expression& expression = condition.expression;
  const bool defines = item.kind == Item::Kind::computed || item.kind == Item::Kind::keyword;
  if (defines && item.expression == &expression) return;
  if (expression.term != nullptr && expression.term->reach == Term::Reach::twins &&
      expression.inputs[0].variable != kNoVariable) {
    facts_.push_back(twins(bound, expression.inputs[0].variable));
    return;
  }
  const Quantity given = typed(evaluate(expression), item.type);
  fixed_ = fixed_ && given.defined && (given.found.exists() ? given.found : context_.truth(true));
  if (given.item == bound) return;
  if (item.kind == Item::Kind::keyword && given.word) {
    fixed_ = fixed_ && context_.truth(given.word == item.word);
  } else if (given.item != kNoVariable && compatible(given.type, item.type)) {
    facts_.push_back([bound, other = given.item](const Signals& signal) {
      return agree(signal(bound), signal(other));
    });
  } else if (given.value.exists() && given.type == item.type) {
    fixed_ = fixed_ && given.is_number;
    const Signal constant{given.value, context_.truth(true)};
    facts_.push_back([=](const Signals& signal) { return agree(signal(bound), constant); });
  } else {
    approximate_ = true;
  }
}

/// When the op of an `unless` is there in every graph that the pattern matches.
Expr Premises::surely_matches(const OpForm& form, const Condition& condition) {
  const ItemId id = form.results[0];
  if (instance_.definition(id) != nullptr) return surely_is({.variable = id}, id, condition);
  Expr matches = context_.truth(false);
  if (items_[id].kind != Item::Kind::input || condition.ops.size() > 1) return matches;
  for (const Op op : form.ops) {
    if (op != Op::constant && op != Op::grant_always) continue;
    const ItemId operand = form.operands[0].variable;
    if (operand != kNoVariable && items_[operand].kind == Item::Kind::unused &&
        instance_.rule->variables[operand].kind == Variable::Kind::any) {
      matches = matches || is_made_by(op, id);
    }
  }
  return matches;
}

Expr Premises::surely_is(const Operand& operand, ItemId id, const Condition& condition) {
  const Item& item = instance_.items[id];
  const Expr no = context_.truth(false);
  if (operand.kind == Operand::Kind::list) return no;
  if (operand.kind == Operand::Kind::computed) {
    const Immediate& literal = operand.computed.literal;
    if (item.kind == Item::Kind::keyword)
      return context_.truth(literal == Immediate::of_keyword(item.word));
    const Quantity given = of_item(id);
    const Immediate wanted = literal.as(item.type);
    if (!given.value.exists() || wanted.type != item.type || !equals_literal(wanted, literal))
      return no;
    return given.is_number && same(given.value, context_.number(wanted));
  }
  const OpForm* form = definition_of(operand.variable, condition.ops);
  const bool known = items_[operand.variable].kind != Item::Kind::unused;
  if (known && operand.variable != id) return no;
  if (form == nullptr) {
    const Variable& variable = instance_.rule->variables[operand.variable];
    return context_.truth(
        known || (variable.name.empty() && variable.kind == Variable::Kind::any) ||
        (variable.name.empty() && variable.kind == Variable::Kind::immediate &&
         (item.kind == Item::Kind::immediate || item.kind == Item::Kind::literal)));
  }
  const InstanceOp* op = instance_.definition(id);
  if (op == nullptr || op->results[0] != id || op->op == Op::prev || form->unshared ||
      form->same_op_as != kNoVariable || form->operands.size() != op->operands.size() ||
      std::ranges::count(form->ops, op->op) == 0) {
    return no;
  }
  const auto in_order = [&](size_t swap) {
    Expr all = context_.truth(true);
    for (size_t i = 0; i < op->operands.size(); ++i) {
      all = all && surely_is(form->operands[i], op->operands[i < 2 ? i ^ swap : i], condition);
    }
    return all;
  };
  const bool commutes = instance_.info(*op).commutes && op->operands.size() >= 2;
  return commutes ? in_order(0) || in_order(1) : in_order(0);
}

}  // namespace graft::prover
