#include "engine/rules/traits.h"

#include <algorithm>

#include "engine/rules/named_pattern.h"
#include "engine/rules/op_class.h"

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
  // With several replacements, the new access may take the place of another op.
  const OpForm& access = *definition_of(made[0], rule.made);
  const auto is_elsewhere = [&](const Replacement& r) {
    return r.old_value != matched[0] && contains(access.results, r.new_value.variable);
  };
  return std::ranges::any_of(rule.replacements, is_elsewhere) ||
         std::ranges::count(rule.replacements, matched[0], &Replacement::old_value) == 0;
}

}  // namespace

bool is_twin_of(const Rule& rule, VariableId variable, VariableId original) {
  return std::ranges::any_of(rule.conditions, [&](const Condition& c) {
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

int64_t uses_in(std::span<const OpForm> forms, VariableId variable) {
  int64_t count = 0;
  for (const OpForm& form : forms) {
    count += std::ranges::count(form.operands, variable, &Operand::variable);
  }
  return count;
}

bool any_op(const OpForm& form, const OpTable& ops, bool (*property)(const OpInfo&)) {
  const auto holds = [&](Op op) { return property(ops[op]); };
  return std::ranges::any_of(form.ops, holds) ||
         (form.properties != 0 && std::ranges::any_of(members_of(form, ops), holds));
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
      traits.crosses_rounds |=
          form.ops[0] == Op::prev || (form.ops.size() == 1 && ops[form.ops[0]].stateful);
    }
  }
  // One op for several old ones must come before the users of all, which blocks may not allow.
  const auto has_several_results = [&](const OpForm& form) {
    return form.results.size() > 1 && !ops[form.ops[0]].body.empty();
  };
  traits.may_close_cycle =
      rule.replacements.size() > 1 && std::ranges::any_of(rule.made, has_several_results);
  for_each_asked_pattern(rule, [&](const NamedPattern& pattern) {
    for (const NamedPattern::Alternative& alternative : pattern.alternatives) {
      const RuleTraits inner = traits_of(alternative.netlist, ops);
      traits.whole_graph |= inner.whole_graph;
      traits.counts_uses |= inner.counts_uses;
      traits.crosses_rounds |= inner.crosses_rounds;
    }
  });
  for (const Replacement& replacement : rule.replacements) {
    for_each_part(replacement.new_value.computed, note_term);
    traits.may_close_cycle |= may_close_cycle(rule, replacement);
  }
  traits.moves_memory = moves_memory(rule, ops);
  return traits;
}

}  // namespace graft
