#include "prover/instance_types.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/rules/expression.h"

namespace graft::prover {
namespace {

/// A set of types, as bits in the order of kTypes.
using TypeSet = unsigned;

constexpr std::array kTypes = {Type::integer(32),  Type::integer(8), Type::integer(16),
                               Type::integer(64),  Type::boolean(),  Type::floating(32),
                               Type::floating(64), Type::pointer()};
constexpr TypeSet kBoolean = 0x10;
constexpr TypeSet kIntegers = 0x1f;
constexpr TypeSet kFloats = 0x60;
constexpr TypeSet kAddress = 0x80;
constexpr TypeSet kAny = 0xff;

TypeSet admitted(Sort sort) {
  TypeSet set = 0;
  for (size_t i = 0; i < kTypes.size(); ++i) set |= admits(sort, kTypes[i]) ? 1U << i : 0;
  return set;
}

enum class Change : uint8_t { any, widens, narrows, keeps };

struct Cast {
  std::string_view word;
  TypeSet from;
  TypeSet to;
  Change change = Change::any;
};

constexpr Cast kCasts[] = {{"trunc", kIntegers, kIntegers, Change::narrows},
                           {"trunci", kIntegers, kIntegers, Change::narrows},
                           {"sext", kIntegers, kIntegers, Change::widens},
                           {"extsi", kIntegers, kIntegers, Change::widens},
                           {"zext", kIntegers, kIntegers, Change::widens},
                           {"extui", kIntegers, kIntegers, Change::widens},
                           {"index_cast", kIntegers, kIntegers},
                           {"index_castui", kIntegers, kIntegers},
                           {"int_to_index", kIntegers, kIntegers},
                           {"index_to_int", kIntegers, kIntegers},
                           {"sitofp", kIntegers, kFloats},
                           {"uitofp", kIntegers, kFloats},
                           {"fptosi", kFloats, kIntegers},
                           {"fptoui", kFloats, kIntegers},
                           {"extf", kFloats, kFloats, Change::widens},
                           {"fpext", kFloats, kFloats, Change::widens},
                           {"truncf", kFloats, kFloats, Change::narrows},
                           {"fptrunc", kFloats, kFloats, Change::narrows},
                           {"i2bool", kIntegers, kBoolean},
                           {"f2bool", kFloats, kBoolean},
                           {"ptrtoint", kAddress, kIntegers},
                           {"inttoptr", kIntegers, kAddress},
                           {"bitcast", kAny, kAny, Change::keeps}};

/// Joins the items into groups of one type.
class Typing {
 public:
  explicit Typing(Instance& instance) : instance_(instance), rule_(*instance.rule) {
    for (const Item& item : instance.items) groups_[new_group()].anchored = item.matched;
  }

  bool choose(Choices& choices) {
    for (const InstanceOp& op : instance_.matched) constrain(op, true);
    for (const InstanceOp& op : instance_.made) constrain(op, false);
    for (const auto& [old_item, new_item] : instance_.replacements) unite(new_item, old_item);
    for (ItemId id = 0; id < instance_.items.size(); ++id) constrain_item(id);
    for (const InstanceOp& op : instance_.made) {
      if (instance_.info(op).result != Sort::given || group(op.results[0]).anchored) continue;
      if (op.form->same_op_as == kNoVariable) return false;
      unite(op.results[0], op.form->same_op_as);
    }
    for (ItemId id = 0; id < instance_.items.size() && !clash_; ++id) {
      if (has_type(id)) instance_.items[id].type = type_for(group(id), choices);
    }
    return !clash_ && literals_fit() &&
           std::all_of(instance_.matched.begin(), instance_.matched.end(),
                       [&](const InstanceOp& op) { return converts_as_named(op); });
  }

 private:
  struct Group {
    uint32_t parent;
    TypeSet allowed = kAny;
    bool anchored = false;  // the matched graph or the rule's text decides its type
    Type type;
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

  Type type_for(Group& of, Choices& choices) {
    if (!of.type.is_none()) {
      const TypeSet kind = of.type.is_boolean()   ? kBoolean
                           : of.type.is_integer() ? kIntegers & ~kBoolean
                           : of.type.is_float()   ? kFloats
                                                  : kAddress;
      clash_ |= (of.allowed & kind) == 0;
      return of.type;
    }
    std::vector<Type> types;
    for (size_t i = 0; i < kTypes.size(); ++i) {
      if ((of.allowed >> i & 1) != 0) types.push_back(kTypes[i]);
    }
    // The engine makes a number 64 bits wide if nothing else gives it a type.
    const auto widest =
        std::find_if(types.begin(), types.end(), [](Type type) { return type.width() == 64; });
    if (!of.anchored && widest != types.end()) return of.type = *widest;
    clash_ |= types.empty();
    return of.type = types.empty() ? Type() : types[choices.pick(types.size())];
  }

  void constrain(const InstanceOp& op, bool matched) {
    for (size_t i = 1; i < op.results.size(); ++i) fix(op.results[i], Type::boolean());
    const OpInfo& info = instance_.info(op);
    if (info.body.empty()) return constrain_step(op.op, op.operands, op.results[0], matched);
    std::vector<uint32_t> steps;
    for (const BodyStep& step : info.body) {
      std::vector<uint32_t> inputs;
      for (const BodyStep::Input& input : step.inputs) {
        using Kind = BodyStep::Input::Kind;
        inputs.push_back(input.kind == Kind::parameter ? op.operands[input.index]
                         : input.kind == Kind::step    ? steps[input.index]
                                                       : new_group());
        if (input.kind == Kind::literal) fix(inputs.back(), input.literal.type);
      }
      steps.push_back(new_group());
      fix(steps.back(), step.type);
      constrain_step(step.op, inputs, steps.back(), matched);
    }
    unite(op.results[0], steps.back());
  }

  void constrain_step(Op op, std::span<const uint32_t> operands, uint32_t result, bool matched) {
    const OpInfo& info = (*instance_.ops)[op];
    const uint32_t shared = new_group();
    const auto require = [&](uint32_t id, Sort sort) {
      if (sort == Sort::attribute || sort == Sort::none) return;
      group(id).allowed &= admitted(sort);
      if (is_shared(sort)) unite(id, shared);
      if (matched && sort == Sort::index && op >= Op::gep) group(id).allowed &= ~kBoolean;
    };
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
    if (item.expression != nullptr) take_type(id, *item.expression);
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
    const std::string_view term = expression.term != nullptr ? expression.term->name : "";
    if (term == "resized") return take_type(id, inputs[1]);
    if (term == "smallest" || term == "largest" || term == "origin" || term == "twin" ||
        term == "source") {
      return take_type(id, inputs[0]);
    }
    if (term == "guard" || expression.kind == Kind::logical_not || expression.kind >= Kind::equal) {
      fix(id, Type::boolean());
      return true;
    }
    return term.empty() && std::any_of(inputs.begin(), inputs.end(), [&](const Expression& input) {
             return take_type(id, input);
           });
  }

  bool literals_fit() const {
    return std::all_of(instance_.items.begin(), instance_.items.end(), [](const Item& item) {
      return item.kind != Item::Kind::literal || !item.matched ||
             equals_literal(item.expression->literal.as(item.type), item.expression->literal);
    });
  }

  bool converts_as_named(const InstanceOp& op) const {
    if (op.op != Op::cast && op.op != Op::sext && op.op != Op::zext) return true;
    const std::string_view word =
        op.op == Op::cast ? instance_.items[op.operands[1]].word.text() : "sext";
    const Cast* cast = std::find_if(std::begin(kCasts), std::end(kCasts),
                                    [&](const Cast& known) { return known.word == word; });
    if (cast == std::end(kCasts)) return true;
    const Type from = instance_.items[op.operands[0]].type;
    const Type to = instance_.items[op.results[0]].type;
    const auto within = [](Type type, TypeSet set) {
      if (set == kBoolean) return type.is_boolean();
      return (set & (type.is_integer() ? kIntegers : type.is_float() ? kFloats : kAddress)) != 0;
    };
    const Change change = from.width() < to.width()   ? Change::widens
                          : from.width() > to.width() ? Change::narrows
                                                      : Change::keeps;
    return within(from, cast->from) && within(to, cast->to) &&
           (cast->change == Change::any || cast->change == change);
  }

  Instance& instance_;
  const Rule& rule_;
  std::vector<Group> groups_;
  bool clash_ = false;
};

}  // namespace

bool choose_types(Instance& instance, Choices& choices) { return Typing(instance).choose(choices); }

std::vector<std::string_view> words_for(Op op) {
  switch (op) {
    case Op::icmp:
      return {"slt", "eq", "ne", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"};
    case Op::fcmp:
      return {"olt", "oeq", "one", "ole",  "ogt",   "oge", "ord", "ueq", "une", "ult", "ule",
              "ugt", "uge", "uno", "true", "false", "eq",  "ne",  "lt",  "le",  "gt",  "ge"};
    case Op::fmax:
      return {"maxnum", "maximum"};
    case Op::fmin:
      return {"minnum", "minimum"};
    case Op::loop_control:
      return {"increment", "decrement"};
    case Op::cast: {
      std::vector<std::string_view> words;
      for (const Cast& cast : kCasts) words.push_back(cast.word);
      return words;
    }
    default:
      return {"i32", "i8"};
  }
}

}  // namespace graft::prover
