#include "prover/instance.h"

#include <algorithm>
#include <array>
#include <map>

#include "engine/graph/conversions.h"
#include "engine/graph/unifier.h"
#include "engine/rules/named_pattern.h"
#include "engine/rules/term.h"
#include "prover/contracts/contract.h"
#include "prover/smt/any_width.h"
#include "support/odometer.h"

namespace graft::prover {
namespace {

/// Unifies the items, which are the unifier's first values, and then chooses a type for each group.
class Typing {
 public:
  Typing(const Instance& shape, Widths widths)
      : instance_(shape), rule_(*shape.rule), widths_(widths), types_(*shape.ops) {
    for (size_t i = 0; i < shape.items.size(); ++i) types_.add();
    for (const InstanceOp& op : instance_.all_ops()) constrain(op);
    for (const auto& [old_item, new_item] : instance_.replacements)
      types_.unite(new_item, old_item);
    for (ItemId id = 0; id < instance_.items.size(); ++id) constrain_item(id);
    for (const InstanceOp& op : instance_.made) {
      if (instance_.info(op).result != Sort::given || is_anchored(op.results[0])) continue;
      if (op.form->same_op_as == kNoVariable) return;
      types_.unite(op.results[0], op.form->same_op_as);
    }
    for (const Condition& condition : rule_.conditions) {
      note_mentions(condition.expression);
      if (condition.kind == Condition::Kind::holds) fix_widths(condition.expression);
    }
    find_open_groups();
    has_types_ = !types_.has_clash();
  }

  bool for_each(const std::function<bool(const Instance&)>& visit) {
    if (!has_types_) return true;
    Odometer choices;
    do {
      if (!choose(choices) || !literals_fit()) continue;
      const auto converts = [&](const InstanceOp& op) { return converts_as_named(op); };
      if (std::ranges::all_of(instance_.all_ops(), converts) && !visit(instance_)) return false;
    } while (choices.advance());
    return true;
  }

 private:
  /// A group whose type is to be chosen.
  struct Open {
    std::vector<ItemId> items;
    std::vector<Type> types;
  };

  void fix(ItemId id, Type type) { types_.require(id, TypeFacts::of(type)); }

  /// Whether the matched graph or the rule's text decides its type.
  bool is_anchored(ItemId id) const {
    for (ItemId other = 0; other < instance_.items.size(); ++other) {
      if (instance_.items[other].matched && types_.group(other) == types_.group(id)) return true;
    }
    return !types_[id].type.is_none();
  }

  bool has_type(ItemId id) const {
    const Item::Kind kind = instance_.items[id].kind;
    const auto gives_nothing = [&](const InstanceOp& op) {
      return op.results[0] == id && instance_.info(op).result == Sort::none;
    };
    return kind != Item::Kind::unused && kind != Item::Kind::keyword &&
           std::ranges::none_of(instance_.all_ops(), gives_nothing);
  }

  void note_mentions(const Expression& expression) {
    for_each_part(expression, [&](const Expression& part) {
      if (part.variable == kNoVariable) return;
      types_.require(instance_.named(part.variable), {.computed_on = true});
    });
  }

  /// `if width(x) == 64` leaves an integer one type.
  void fix_widths(const Expression& demand) {
    using Kind = Expression::Kind;
    const auto& sides = demand.inputs;
    if (demand.kind == Kind::logical_and) {
      for (const Expression& side : sides) fix_widths(side);
    }
    if (demand.kind != Kind::equal || sides[0].term == nullptr || sides[0].term->name != "width" ||
        sides[0].inputs[0].kind != Kind::variable || sides[1].kind != Kind::literal ||
        sides[1].literal.kind != Immediate::Kind::integer) {
      return;
    }
    const ItemId id = instance_.named(sides[0].inputs[0].variable);
    const uint64_t width = sides[1].literal.bits;
    if (has_type(id) && (types_[id].kinds & ~TypeFacts::kInteger) == 0 &&
        types_[id].type.is_none() && width >= 1 && width <= 64 &&
        !smt::is_stand_in(static_cast<unsigned>(width))) {
      fix(id, Type::integer(static_cast<unsigned>(width)));
    }
  }

  void find_open_groups() {
    for (ItemId id = 0; id < instance_.items.size(); ++id) {
      if (!has_type(id)) continue;
      const unsigned kinds = types_[id].kinds;
      // The engine makes a number 64 bits wide if nothing else gives it a type.
      if (kinds != TypeFacts::kBoolean && !is_anchored(id)) {
        fix(id, (kinds & TypeFacts::kWide) != 0    ? Type::integer(64)
                : (kinds & TypeFacts::kFloat) != 0 ? Type::floating(64)
                                                   : Type::pointer());
      }
      types_.require(id, {.computed_on = widths_ == Widths::every_case});
      instance_.items[id].type = types_[id].type;
      if (types_[id].type.is_none()) open_[types_.group(id)].items.push_back(id);
    }
    for (auto& [group, open] : open_) {
      TypeFacts own = types_[group];
      if ((own.kinds & TypeFacts::kWide) != 0) {
        if (!own.computed_on) own.kinds &= ~TypeFacts::kBoolean;
        for (const unsigned width : wide_widths(own)) open.types.push_back(Type::integer(width));
      }
      for (const Type type :
           {Type::boolean(), Type::floating(32), Type::floating(64), Type::pointer()}) {
        if ((own.kinds & TypeFacts::of(type).kinds) != 0) open.types.push_back(type);
      }
    }
  }

  std::vector<unsigned> wide_widths(const TypeFacts& own) const {
    std::vector<unsigned> widths;
    const auto add = [&](unsigned width) {
      if (std::count(widths.begin(), widths.end(), width) == 0) widths.push_back(width);
    };
    if (!own.computed_on) return {widths_ == Widths::common ? 32U : 64U};
    if (widths_ != Widths::stand_ins) {
      widths = {32, 8, 16, 64};
      for (unsigned width = 2; width < 64 && widths_ >= Widths::all; ++width) add(width);
      return widths;
    }
    for (const auto& [group, other] : open_) {
      if (types_[group].computed_on && (types_[group].kinds & TypeFacts::kWide) != 0) {
        add(smt::kFirstStandIn + static_cast<unsigned>(widths.size()));
      }
    }
    // A stand-in is never the same as another type, which matters to a bitcast.
    for (const unsigned width : {32U, 64U}) {
      if (bitcasts_) add(width);
    }
    return widths;
  }

  /// Only the order of stand-ins counts, so those that are used must be the first ones.
  bool choose(Odometer& choices) {
    unsigned used = 0;
    for (const auto& [group, open] : open_) {
      const Type type = open.types[choices.pick(open.types.size())];
      for (const ItemId id : open.items) instance_.items[id].type = type;
      if (stands_in(type)) used |= 1U << (type.width() - smt::kFirstStandIn);
    }
    return std::has_single_bit(used + 1);
  }

  bool stands_in(Type type) const {
    return widths_ == Widths::stand_ins && smt::is_stand_in(type.width());
  }

  void constrain(const InstanceOp& op) {
    const OpInfo& info = instance_.info(op);
    bitcasts_ |= op.op == Op::cast && instance_.items[op.operands[1]].word.text() == "bitcast";
    bitcasts_ |= std::ranges::count(info.body, Op::cast, &BodyStep::op) != 0;
    const Unifier::Id first = types_.apply(op.op, op.operands);
    for (size_t i = 0; i < op.results.size(); ++i)
      types_.unite(op.results[i], first + info.output(i));
  }

  void constrain_item(ItemId id) {
    const Item& item = instance_.items[id];
    if (!has_type(id)) return;
    if (id < rule_.variables.size()) {
      const Variable& variable = rule_.variables[id];
      types_.unite(id, variable.type_group);
      fix(id, variable.type);
      types_.require(id, TypeFacts::of(variable.sort));
    }
    if (item.expression != nullptr) {
      take_type(id, *item.expression);
      note_mentions(*item.expression);
      types_.require(id, {.computed_on = true});
    }
    if (item.kind != Item::Kind::literal) return;
    const bool real = item.expression->literal.kind == Immediate::Kind::floating;
    types_.require(id, {TypeFacts::kFloat | (real ? 0 : TypeFacts::kInteger)});
  }

  /// Gives the item the type of the expression. False if that is a number without one.
  bool take_type(ItemId id, const Expression& expression) {
    using Kind = Expression::Kind;
    const auto& inputs = expression.inputs;
    if (expression.kind == Kind::literal) {
      fix(id, expression.literal.type);
      return !expression.literal.type.is_none();
    }
    if (expression.kind == Kind::variable) {
      const Item& item = instance_.items[expression.variable];
      if (item.kind == Item::Kind::computed) return take_type(id, *item.expression);
      types_.unite(id, instance_.named(expression.variable));
      return true;
    }
    if (expression.kind == Kind::term) {
      const Contract* contract = contract_of(expression.term->name);
      if (contract == nullptr) return false;
      const Contract::Name& answer = contract->names[contract->arity];
      // A number without a type, as in `min(1, #k)`, takes that of the other argument.
      if (answer.like != Contract::kNone) {
        return take_type(id, inputs[answer.like]) || take_type(id, inputs.back());
      }
      if (!answer.boolean && contract->answer != Contract::Answer::truth) return false;
    } else if (expression.kind != Kind::logical_not && expression.kind != Kind::pattern &&
               expression.kind < Kind::equal) {
      return std::any_of(inputs.begin(), inputs.end(),
                         [&](const Expression& input) { return take_type(id, input); });
    }
    fix(id, Type::boolean());
    return true;
  }

  bool literals_fit() const {
    return std::all_of(instance_.items.begin(), instance_.items.end(), [](const Item& item) {
      return item.kind != Item::Kind::literal || !item.matched ||
             equals_literal(item.expression->literal.as(item.type), item.expression->literal);
    });
  }

  bool converts_as_named(const InstanceOp& op) const {
    const std::string& converts = instance_.info(op).converts;
    if (op.op != Op::cast && converts.empty()) return true;
    const std::string_view word =
        op.op == Op::cast ? instance_.items[op.operands[1]].word.text() : converts;
    const Type from = instance_.items[op.operands[0]].type;
    const Type to = instance_.items[op.results[0]].type;
    const auto forms = [&](Type a, Type b) { return is_well_formed_cast(word, a, b); };
    if (stands_in(from) == stands_in(to) || word == "bitcast") return forms(from, to);
    // A stand-in can be on either side of a real width.
    return std::ranges::any_of(std::array{Type::integer(2), Type::integer(64)}, [&](Type real) {
      return stands_in(from) ? forms(real, to) : forms(from, real);
    });
  }

  Instance instance_;
  const Rule& rule_;
  const Widths widths_;
  Unifier types_;
  std::map<Unifier::Id, Open> open_;
  bool has_types_ = false;
  bool bitcasts_ = false;
};

}  // namespace

bool for_each_typing(const Instance& shape, Widths widths,
                     const std::function<bool(const Instance&)>& visit) {
  return Typing(shape, widths).for_each(visit);
}

std::vector<std::string_view> words_for(Op op, const Rule& rule) {
  std::vector<std::string_view> words;
  for (const AttributeWord& word : attribute_words(op)) words.push_back(word.text);
  // A counterexample is easiest to follow with a plain order.
  std::stable_partition(words.begin(), words.end(),
                        [](std::string_view word) { return word == "slt" || word == "olt"; });
  if (op != Op::cast && !words.empty()) return words;
  const auto add = [&](std::string_view word) {
    const bool known = op != Op::cast || find_attribute_word(op, word) != nullptr;
    if (known && std::ranges::count(words, word) == 0) words.push_back(word);
  };
  if (op == Op::cast) add("number_to_number");
  for (const std::string_view element : {"i32", "i8", "array<3 x i16>"}) add(element);
  const std::function<void(const Rule&)> add_named = [&](const Rule& naming) {
    for (const Condition& condition : naming.conditions) {
      for_each_part(condition.expression, [&](const Expression& part) {
        if (part.literal.kind == Immediate::Kind::keyword) add(part.literal.keyword().text());
        if (part.table == nullptr) return;
        for (const auto& entry : part.table->entries) add(entry.first.text());
      });
    }
    for_each_asked_pattern(naming, [&](const NamedPattern& pattern) {
      for (const auto& alternative : pattern.alternatives) add_named(alternative.netlist);
    });
  };
  add_named(rule);
  return words;
}

}  // namespace graft::prover
