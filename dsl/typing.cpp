// Puts a rule to the unifier, whose first values are the rule's variables.
#include <fmt/core.h>

#include <algorithm>

#include "dsl/alternatives.h"
#include "dsl/compile.h"
#include "engine/graph/unifier.h"

namespace graft {
namespace {

using Id = Unifier::Id;

Sort sort_of(const TypeFacts& facts) {
  if (facts.kinds == TypeFacts::kAddress) return Sort::address;
  if (facts.kinds == TypeFacts::kFloat) return Sort::shared_float;
  return (facts.kinds & ~TypeFacts::kInteger) == 0 ? Sort::shared_int : Sort::shared_any;
}

std::string describe(const TypeFacts& facts) {
  if (facts.type.is_number()) return facts.type.text();
  return sort_of(facts) == Sort::shared_int     ? "an integer"
         : sort_of(facts) == Sort::shared_float ? "a float"
         : sort_of(facts) == Sort::address      ? "an address"
                                                : "an integer or an address";
}

class Typing {
 public:
  Typing(Rule& rule, const OpTable& ops) : rule_(rule), ops_(ops), types_(ops) {
    for (const Variable& known : rule.variables) {
      types_.add(known.type.is_none() ? TypeFacts::of(known.sort) : TypeFacts::of(known.type));
    }
    for (OpForm& form : rule.pattern) constrain(form);
    for (const Condition& condition : rule.conditions) {
      if (condition.kind != Condition::Kind::has_type) continue;
      constrain(condition.variable, condition.type, condition.offset);
    }
    for (OpForm& form : rule.made) constrain(form);
    for (Replacement& replacement : rule.replacements) {
      constrain(replacement.new_value, replacement.old_value);
    }
  }

  void fill_in() const {
    for (VariableId id = 0; id < rule_.variables.size(); ++id) {
      Variable& variable = rule_.variables[id];
      variable.type_group = types_.group(id);
      variable.sort = sort_of(types_[id]);
      // A rule takes a memref as well as a pointer.
      variable.type = types_[id].type.is_number() ? types_[id].type : Type();
    }
  }

  void settle() const {
    for (VariableId id = 0; id < rule_.variables.size(); ++id) rule_.variables[id].type = usual(id);
    for (const auto& [literal, id] : literals_) *literal = literal->as(usual(id));
  }

 private:
  Type usual(Id id) const {
    if (!types_[id].type.is_none()) return types_[id].type;
    if (sort_of(types_[id]) == Sort::address) return Type::pointer();
    return sort_of(types_[id]) == Sort::shared_float ? Type::floating(32) : Type::integer(32);
  }

  void unite(Id id, Id wanted, size_t offset) {
    if (types_.unite(id, wanted)) return;
    contradict(*rule_.place.source, offset,
               fmt::format("type mismatch: this is {}, where {} is needed", describe(types_[id]),
                           describe(types_[wanted])));
  }

  void constrain(VariableId id, const TypeNote& note, size_t offset) {
    if (note.like != kNoVariable) unite(id, note.like, offset);
    if (!note.type.is_none()) unite(id, types_.add(TypeFacts::of(note.type)), offset);
  }

  void constrain(Operand& operand, Id wanted) {
    if (operand.kind == Operand::Kind::variable) unite(operand.variable, wanted, operand.offset);
    if (operand.kind != Operand::Kind::computed) return;
    Immediate& literal = operand.computed.literal;
    TypeFacts facts = TypeFacts::of(literal.type);
    if (literal.kind == Immediate::Kind::floating) facts.kinds = TypeFacts::kFloat;
    unite(types_.add(facts), wanted, operand.offset);
    if (literal.type.is_none()) literals_.emplace_back(&literal, wanted);
  }

  /// The sort on which all ops of a class agree, or the weakest that covers them.
  template <typename SortOf>
  Sort common_sort(const OpForm& form, SortOf sort_in) const {
    if (form.properties != 0) return Sort::other;  // more ops may join it
    Sort common = sort_in(ops_[form.ops[0]]);
    for (const Op op : form.ops) {
      const Sort sort = sort_in(ops_[op]);
      if (sort == common) continue;
      common = is_shared(sort) && is_shared(common) ? Sort::shared_any : Sort::other;
    }
    return common;
  }

  /// As Unifier::apply, for any op of the class.
  Id apply_class(const OpForm& form, std::span<const Id> operands) {
    const Id result = types_.add();
    Id shared = Unifier::kNone;
    types_.require(result, common_sort(form, [](const OpInfo& op) { return op.result; }), shared);
    for (size_t i = 0; i < operands.size(); ++i) {
      const auto at = [&](const OpInfo& op) {
        return op.slots.empty() ? Sort::other : op.slot(i).sort;
      };
      types_.require(operands[i], common_sort(form, at), shared);
    }
    return result;
  }

  /// The op first gets values of its own, so that a mismatch shows at the operand that brings it.
  void constrain(OpForm& form) {
    const OpInfo& info = ops_[form.ops[0]];
    const bool is_class = form.ops.size() > 1 || form.properties != 0;
    // The places after a list are not known.
    const auto list = std::ranges::find(form.operands, Operand::Kind::list, &Operand::kind);
    const auto known = static_cast<size_t>(list - form.operands.begin());
    std::vector<Id> operands(info.variadic ? std::max(known, info.min_operands())
                             : is_class    ? known
                                           : info.slots.size());
    for (Id& operand : operands) operand = types_.add();
    const Id first = is_class ? apply_class(form, operands) : types_.apply(form.ops[0], operands);
    for (size_t i = 0; i < form.results.size(); ++i) {
      unite(form.results[i], first + (is_class ? 0 : info.output(i)), form.offset);
    }
    constrain(form.results[0], form.type, form.offset);
    for (size_t i = 0; i < std::min(known, operands.size()); ++i) {
      constrain(form.operands[i], operands[i]);
    }
  }

  Rule& rule_;
  const OpTable& ops_;
  Unifier types_;
  std::vector<std::pair<Immediate*, Id>> literals_;  // that have no type of their own
};

}  // namespace

void infer_types(Rule& rule, const OpTable& ops) { Typing(rule, ops).fill_in(); }

void settle_types(Rule& netlist, const OpTable& ops) { Typing(netlist, ops).settle(); }

}  // namespace graft
