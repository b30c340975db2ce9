#include "prover/instance.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/graph/conversions.h"
#include "engine/rules/named_pattern.h"
#include "engine/rules/term.h"
#include "prover/contracts/contract.h"
#include "prover/smt/any_width.h"
#include "support/odometer.h"

namespace graft::prover {
namespace {

/// A set of kinds of type, as bits in the order of kKinds.
using TypeSet = unsigned;

constexpr std::array kKinds = {Type::integer(32), Type::boolean(), Type::floating(32),
                               Type::pointer()};
constexpr TypeSet kWide = 1;
constexpr TypeSet kBoolean = 2;
constexpr TypeSet kIntegers = kWide | kBoolean;
constexpr TypeSet kFloats = 4;
constexpr TypeSet kAddress = 8;
constexpr TypeSet kAny = 15;

TypeSet kind_of(Type type) {
  return type.is_boolean()   ? kBoolean
         : type.is_integer() ? kWide
         : type.is_float()   ? kFloats
                             : kAddress;
}

TypeSet admitted(Sort sort) {
  TypeSet set = 0;
  for (size_t i = 0; i < kKinds.size(); ++i) set |= admits(sort, kKinds[i]) ? 1U << i : 0;
  return set;
}

/// Joins the items into groups of one type, and then chooses a type for each group.
class Typing {
 public:
  Typing(const Instance& shape, Widths widths)
      : instance_(shape), rule_(*shape.rule), widths_(widths) {
    for (const Item& item : shape.items) groups_[new_group()].anchored = item.matched;
    for (const InstanceOp& op : instance_.matched) constrain(op, true);
    for (const InstanceOp& op : instance_.made) constrain(op, false);
    for (const auto& [old_item, new_item] : instance_.replacements) unite(new_item, old_item);
    for (ItemId id = 0; id < instance_.items.size(); ++id) constrain_item(id);
    for (const InstanceOp& op : instance_.made) {
      if (instance_.info(op).result != Sort::given || group(op.results[0]).anchored) continue;
      clash_ |= op.form->same_op_as == kNoVariable;
      if (!clash_) unite(op.results[0], op.form->same_op_as);
    }
    for (const Condition& condition : rule_.conditions) {
      note_mentions(condition.expression);
      if (condition.kind == Condition::Kind::holds) fix_widths(condition.expression);
    }
    find_open_groups();
  }

  bool for_each(const std::function<bool(const Instance&)>& visit) {
    if (clash_) return true;
    Odometer choices;
    do {
      if (!choose(choices)) continue;
      for (ItemId id = 0; id < instance_.items.size(); ++id) {
        if (typed_[id]) instance_.items[id].type = group(id).type;
      }
      const auto converts = [&](const InstanceOp& op) { return converts_as_named(op); };
      if (literals_fit() && std::ranges::all_of(instance_.matched, converts) &&
          std::ranges::all_of(instance_.made, converts) && !visit(instance_)) {
        return false;
      }
    } while (choices.advance());
    return true;
  }

 private:
  struct Group {
    uint32_t parent;
    TypeSet allowed = kAny;
    bool anchored = false;     // the matched graph or the rule's text decides its type
    bool computed_on = false;  // else it is only an index, which has 64 bits in the end anyway
    Type type;
  };

  /// A group whose type is to be chosen.
  struct Open {
    uint32_t group;
    std::vector<Type> types;
  };

  uint32_t new_group() {
    groups_.push_back({static_cast<uint32_t>(groups_.size())});
    return groups_.back().parent;
  }

  Group& group(uint32_t id) {
    while (groups_[id].parent != id) id = groups_[id].parent;
    return groups_[id];
  }

  void unite(uint32_t a, uint32_t b) {
    Group& kept = group(a);
    Group& gone = group(b);
    if (&kept == &gone) return;
    kept.allowed &= gone.allowed;
    kept.anchored |= gone.anchored;
    kept.computed_on |= gone.computed_on;
    fix(a, gone.type);
    gone.parent = kept.parent;
  }

  void fix(uint32_t id, Type type) {
    if (type.is_none()) return;
    Group& fixed = group(id);
    clash_ |= !fixed.type.is_none() && !compatible(fixed.type, type);
    fixed.type = type.is_address() ? Type::pointer() : type;
    fixed.anchored = true;
  }

  bool has_type(ItemId id) const {
    const Item::Kind kind = instance_.items[id].kind;
    const auto gives_nothing = [&](const InstanceOp& op) {
      return op.results[0] == id && instance_.info(op).result == Sort::none;
    };
    return kind != Item::Kind::unused && kind != Item::Kind::keyword &&
           std::none_of(instance_.matched.begin(), instance_.matched.end(), gives_nothing) &&
           std::none_of(instance_.made.begin(), instance_.made.end(), gives_nothing);
  }

  void note_mentions(const Expression& expression) {
    for_each_part(expression, [&](const Expression& part) {
      if (part.variable != kNoVariable) group(instance_.named(part.variable)).computed_on = true;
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
    if (has_type(id) && (group(id).allowed & ~kIntegers) == 0 && group(id).type.is_none() &&
        width >= 1 && width <= 64 && !smt::is_stand_in(static_cast<unsigned>(width))) {
      fix(id, Type::integer(static_cast<unsigned>(width)));
    }
  }

  void find_open_groups() {
    for (ItemId id = 0; id < instance_.items.size(); ++id) {
      typed_.push_back(has_type(id));
      Group& own = group(id);
      const auto is_it = [&](const Open& open) { return open.group == own.parent; };
      if (!typed_[id] || std::any_of(open_.begin(), open_.end(), is_it)) continue;
      // The engine makes a number 64 bits wide if nothing else gives it a type.
      if (own.type.is_none() && !own.anchored && (own.allowed & ~kBoolean) != 0) {
        own.type = (own.allowed & kWide) != 0     ? Type::integer(64)
                   : (own.allowed & kFloats) != 0 ? Type::floating(64)
                                                  : Type::pointer();
      }
      clash_ |= (own.allowed & (own.type.is_none() ? kAny : kind_of(own.type))) == 0;
      if (own.type.is_none()) open_.push_back({own.parent, {}});
    }
    for (Open& open : open_) {
      Group& own = groups_[open.group];
      own.computed_on |= widths_ == Widths::every_case;
      if ((own.allowed & kWide) != 0) {
        if (!own.computed_on) own.allowed &= ~kBoolean;
        for (const unsigned width : wide_widths(own)) open.types.push_back(Type::integer(width));
      }
      for (const Type type :
           {Type::boolean(), Type::floating(32), Type::floating(64), Type::pointer()}) {
        if ((own.allowed & kind_of(type)) != 0) open.types.push_back(type);
      }
    }
  }

  std::vector<unsigned> wide_widths(const Group& own) const {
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
    for (const Open& other : open_) {
      const Group& its = groups_[other.group];
      if (its.computed_on && (its.allowed & kWide) != 0) {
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
    for (const Open& open : open_) {
      const Type type = groups_[open.group].type = open.types[choices.pick(open.types.size())];
      if (stands_in(type)) used |= 1U << (type.width() - smt::kFirstStandIn);
    }
    return std::has_single_bit(used + 1);
  }

  bool stands_in(Type type) const {
    return widths_ == Widths::stand_ins && smt::is_stand_in(type.width());
  }

  void constrain(const InstanceOp& op, bool matched) {
    const OpInfo& info = instance_.info(op);
    bitcasts_ |= op.op == Op::cast && instance_.items[op.operands[1]].word.text() == "bitcast";
    if (info.body.empty()) {
      for (size_t i = 1; i < op.results.size(); ++i) fix(op.results[i], Type::boolean());
      return constrain_step(op.op, op.operands, op.results[0], matched);
    }
    std::vector<uint32_t> steps(info.body.size());
    for (uint32_t& step : steps) step = new_group();
    for (size_t s = 0; s < steps.size(); ++s) {
      std::vector<uint32_t> inputs;
      for (const BodyStep::Input& input : info.body[s].inputs) {
        using Kind = BodyStep::Input::Kind;
        inputs.push_back(input.kind == Kind::parameter ? op.operands[input.index]
                         : input.kind == Kind::step    ? steps[input.index]
                                                       : new_group());
        if (input.kind == Kind::literal) fix(inputs.back(), input.literal.type);
      }
      fix(steps[s], info.body[s].type);
      bitcasts_ |= info.body[s].op == Op::cast;
      constrain_step(info.body[s].op, inputs, steps[s], matched);
    }
    for (size_t i = 0; i < op.results.size(); ++i) unite(op.results[i], steps[info.output(i)]);
  }

  void constrain_step(Op op, std::span<const uint32_t> operands, uint32_t result, bool matched) {
    const OpInfo& info = (*instance_.ops)[op];
    const uint32_t shared = new_group();
    const auto require = [&](uint32_t id, Sort sort) {
      if (sort == Sort::attribute || sort == Sort::none) return;
      group(id).allowed &= admitted(sort);
      if (is_shared(sort)) unite(id, shared);
      const bool indexes = sort == Sort::index && op >= Op::gep && op <= Op::store_indexed;
      group(id).computed_on |= !indexes;
    };
    if (!info.table.empty()) fix(result, info.table[0].type);
    require(result, info.result);
    for (size_t i = 0; i < operands.size(); ++i) require(operands[i], info.slot(i).sort);
    if (op == Op::icmp && matched) group(shared).allowed &= ~kFloats;
  }

  void constrain_item(ItemId id) {
    const Item& item = instance_.items[id];
    if (!has_type(id)) return;
    if (id < rule_.variables.size()) {
      const Variable& variable = rule_.variables[id];
      unite(id, variable.type_group);
      fix(id, variable.type);
      group(id).allowed &= admitted(variable.sort);
    }
    if (item.expression != nullptr) {
      take_type(id, *item.expression);
      note_mentions(*item.expression);
      group(id).computed_on = true;
    }
    if (item.kind != Item::Kind::literal) return;
    const bool real = item.expression->literal.kind == Immediate::Kind::floating;
    group(id).allowed &= real ? kFloats : kIntegers | kFloats;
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
      unite(id, instance_.named(expression.variable));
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
    if (!is_conversion(op.op)) return true;
    const std::string_view word =
        op.op == Op::cast ? instance_.items[op.operands[1]].word.text() : "sext";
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
  std::vector<Group> groups_;
  std::vector<Open> open_;
  std::vector<bool> typed_;  // for each item
  bool clash_ = false;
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
