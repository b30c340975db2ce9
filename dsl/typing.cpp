#include "dsl/typing.h"

#include <fmt/core.h>

#include <algorithm>

#include "dsl/alternatives.h"

namespace graft {
namespace {

std::string describe(const Variable& known) {
  if (!known.type.is_none()) return known.type.text();
  return known.sort == Sort::shared_int     ? "an integer"
         : known.sort == Sort::shared_float ? "a float"
                                            : "an address";
}

Variable of_type(Type type) {
  if (type.is_address()) return {.sort = Sort::address};
  return {.sort = type.is_float() ? Sort::shared_float : Sort::shared_int, .type = type};
}

Variable of_sort(Sort sort) {
  if (sort == Sort::boolean) return of_type(Type::boolean());
  if (sort == Sort::index) return {.sort = Sort::shared_int};
  return {.sort = is_shared(sort) || sort == Sort::address ? sort : Sort::shared_any};
}

/// The type that a table or a body states for a result.
Type fixed_type(const OpInfo& info, size_t result) {
  if (!info.table.empty()) return info.table[0].type;
  return info.body.empty() ? Type() : info.body[info.output(result)].type;
}

/// Joins variables into groups of one type. The first variable of a group holds what is known.
class Typing {
 public:
  Typing(Rule& rule, const OpTable& ops) : rule_(rule), ops_(ops) {
    for (VariableId id = 0; id < rule.variables.size(); ++id) rule.variables[id].type_group = id;
  }

  void run() {
    for (const OpForm& form : rule_.pattern) constrain(form);
    for (const Condition& condition : rule_.conditions) {
      if (condition.kind != Condition::Kind::has_type) continue;
      constrain(condition.variable, condition.type, condition.offset);
    }
    for (const OpForm& form : rule_.made) constrain(form);
    for (const Replacement& replacement : rule_.replacements) {
      constrain(replacement.new_value, replacement.old_value);
    }
    for (VariableId id = 0; id < rule_.variables.size(); ++id) {
      Variable& variable = rule_.variables[id];
      variable.type_group = group(id);
      variable.sort = rule_.variables[variable.type_group].sort;
      variable.type = rule_.variables[variable.type_group].type;
    }
  }

 private:
  VariableId group(VariableId id) const {
    while (rule_.variables[id].type_group != id) id = rule_.variables[id].type_group;
    return id;
  }

  void require(VariableId id, const Variable& wanted, size_t offset) {
    require(rule_.variables[group(id)], wanted, offset);
  }

  void require(Variable& known, const Variable& wanted, size_t offset) const {
    if (wanted.sort == Sort::shared_any) return;
    const bool both_fixed = !known.type.is_none() && !wanted.type.is_none();
    if ((known.sort != Sort::shared_any && known.sort != wanted.sort) ||
        (both_fixed && !compatible(known.type, wanted.type))) {
      contradict(*rule_.place.source, offset,
                 fmt::format("type mismatch: this is {}, where {} is needed", describe(known),
                             describe(wanted)));
    }
    known.sort = wanted.sort;
    if (known.type.is_none()) known.type = wanted.type;
  }

  void unite(VariableId a, VariableId b, size_t offset) {
    require(a, Variable(rule_.variables[group(b)]), offset);
    require(b, Variable(rule_.variables[group(a)]), offset);
    const VariableId first = std::min(group(a), group(b));
    rule_.variables[std::max(group(a), group(b))].type_group = first;
  }

  void constrain(VariableId id, const TypeNote& note, size_t offset) {
    if (note.like != kNoVariable) unite(id, note.like, offset);
    if (!note.type.is_none()) require(id, of_type(note.type), offset);
  }

  static Variable of_literal(const Operand& operand) {
    const Immediate& literal = operand.computed.literal;
    if (operand.computed.kind != Expression::Kind::literal || !literal.is_number()) return {};
    if (!literal.type.is_none()) return of_type(literal.type);
    return of_sort(literal.kind == Immediate::Kind::floating ? Sort::shared_float : Sort::other);
  }

  /// Makes the operand's type that of `like`.
  void constrain(const Operand& operand, VariableId like) {
    if (operand.kind == Operand::Kind::variable)
      return unite(operand.variable, like, operand.offset);
    Variable literal = of_literal(operand);
    require(literal, rule_.variables[group(like)], operand.offset);
    require(like, literal, operand.offset);
  }

  /// The sort on which all ops of a class agree, or the weakest that covers them.
  template <typename SortOf>
  Sort common_sort(const OpForm& form, SortOf sort_of) const {
    if (form.properties != 0) return Sort::other;  // more ops may join it
    Sort common = sort_of(ops_[form.ops[0]]);
    for (const Op op : form.ops) {
      const Sort sort = sort_of(ops_[op]);
      if (sort == common) continue;
      common = is_shared(sort) && is_shared(common) ? Sort::shared_any : Sort::other;
    }
    return common;
  }

  void constrain(const OpForm& form) {
    const Sort result = common_sort(form, [](const OpInfo& info) { return info.result; });
    require(form.results[0], of_sort(result), form.offset);
    constrain(form.results[0], form.type, form.offset);
    VariableId shared = is_shared(result) ? form.results[0] : kNoVariable;
    const OpInfo& only = ops_[form.ops[0]];
    for (size_t i = 0; form.ops.size() == 1 && i < form.results.size(); ++i) {
      const VariableId id = form.results[i];
      require(id, of_sort(only.result_sort(i)), form.offset);
      constrain(id, TypeNote{fixed_type(only, i)}, form.offset);
      if (!is_shared(only.result_sort(i))) continue;
      if (shared == kNoVariable) shared = id;
      unite(id, shared, form.offset);
    }
    std::vector<const Operand*> sharing;
    for (size_t i = 0; i < form.operands.size(); ++i) {
      const Operand& operand = form.operands[i];
      if (operand.kind == Operand::Kind::list) break;  // the places after it are not known
      const Sort sort = common_sort(form, [&](const OpInfo& info) {
        return info.slots.empty() ? Sort::other : info.slot(i).sort;
      });
      if (is_shared(sort)) sharing.push_back(&operand);
      if (operand.kind == Operand::Kind::variable) {
        require(operand.variable, of_sort(sort), operand.offset);
        if (is_shared(sort) && shared == kNoVariable) shared = operand.variable;
      } else {
        Variable literal = of_literal(operand);
        require(literal, of_sort(sort), operand.offset);
      }
    }
    if (shared == kNoVariable) return;
    for (const Operand* operand : sharing) constrain(*operand, shared);
  }

  Rule& rule_;
  const OpTable& ops_;
};

}  // namespace

void infer_types(Rule& rule, const OpTable& ops) { Typing(rule, ops).run(); }

}  // namespace graft
