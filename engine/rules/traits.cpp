#include "engine/rules/traits.h"

#include <algorithm>

#include "engine/rules/expression.h"

namespace graft {
namespace {

bool accesses_memory(const OpInfo& info) { return info.accesses_memory(); }

bool contains(std::span<const VariableId> variables, VariableId variable) {
  return std::find(variables.begin(), variables.end(), variable) != variables.end();
}

/// The variables that `start` waits for within its round, and itself.
std::vector<VariableId> cone_of(VariableId start, std::span<const OpForm> forms) {
  std::vector<VariableId> cone;
  const auto add = [&](VariableId variable) {
    if (variable != kNoVariable && !contains(cone, variable)) cone.push_back(variable);
  };
  add(start);
  for (size_t next = 0; next < cone.size(); ++next) {
    const OpForm* form = definition_of(cone[next], forms);
    if (form == nullptr || form->ops[0] == Op::prev) continue;
    for (const Operand& operand : form->operands) add(operand.variable);
  }
  return cone;
}

bool may_close_cycle(const Rule& rule, const Replacement& replacement) {
  const std::vector<VariableId> before = cone_of(replacement.old_value, rule.pattern);
  for (const VariableId used : cone_of(replacement.new_value.variable, rule.made)) {
    if (rule.variables[used].kind != Variable::Kind::immediate && !contains(before, used) &&
        !definition_of(used, rule.made) && !is_twin_of(rule, used, replacement.old_value)) {
      return true;
    }
  }
  return false;
}

bool moves_memory(const Rule& rule, const OpTable& ops) {
  const auto accesses = [&](std::span<const OpForm> forms) {
    std::vector<VariableId> found;
    for (const OpForm& form : forms) {
      if (any_op(form, ops, accesses_memory)) found.push_back(form.results[0]);
    }
    return found;
  };
  const std::vector<VariableId> matched = accesses(rule.pattern);
  const std::vector<VariableId> made = accesses(rule.made);
  if (matched.size() > 1) return true;
  if (matched.empty() || made.empty()) return false;
  return std::none_of(rule.replacements.begin(), rule.replacements.end(),
                      [&](const Replacement& r) { return r.old_value == matched[0]; });
}

}  // namespace

bool is_twin_of(const Rule& rule, VariableId variable, VariableId original) {
  return std::any_of(rule.conditions.begin(), rule.conditions.end(), [&](const Condition& c) {
    return c.kind == Condition::Kind::binds && c.variable == variable &&
           c.expression.term != nullptr && c.expression.term->reach == Term::Reach::twins &&
           c.expression.inputs[0].variable == original;
  });
}

const OpForm* definition_of(VariableId variable, std::span<const OpForm> forms) {
  for (const OpForm& form : forms) {
    if (contains(form.results, variable)) return &form;
  }
  return nullptr;
}

bool any_op(const OpForm& form, const OpTable& ops, bool (*property)(const OpInfo&)) {
  return std::any_of(form.ops.begin(), form.ops.end(), [&](Op op) { return property(ops[op]); });
}

RuleTraits traits_of(const Rule& rule, const OpTable& ops) {
  RuleTraits traits;
  const auto note_term = [&](const Expression& part) {
    if (part.term == nullptr) return;
    traits.whole_graph |= part.term->reach == Term::Reach::whole_graph;
    traits.counts_uses |= part.term->reach == Term::Reach::use_counts;
    traits.finds_twins |= part.term->reach == Term::Reach::twins;
  };
  for (const Condition& condition : rule.conditions) for_each_part(condition.expression, note_term);
  for (const OpForm& form : rule.made) {
    for (const Operand& operand : form.operands) for_each_part(operand.computed, note_term);
  }
  for (const auto* forms : {&rule.pattern, &rule.made}) {
    for (const OpForm& form : *forms) {
      traits.crosses_rounds |= form.ops[0] == Op::prev || form.ops[0] == Op::loop_control;
    }
  }
  for (const Replacement& replacement : rule.replacements) {
    for_each_part(replacement.new_value.computed, note_term);
    traits.may_close_cycle |= may_close_cycle(rule, replacement);
  }
  traits.moves_memory = moves_memory(rule, ops);
  return traits;
}

}  // namespace graft
