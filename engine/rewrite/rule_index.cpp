#include "engine/rewrite/rule_index.h"

namespace graft {
namespace {

bool uses_every_input(const Rule& rule, const RuleTraits& traits, const OpTable& ops) {
  if (traits.crosses_rounds || rule.replacements.size() != 1) return false;
  const auto is_pinned = [&](VariableId variable, std::span<const OpForm> forms) {
    const OpForm* form = definition_of(variable, forms);
    return form != nullptr && any_op(*form, ops, [](const OpInfo& info) { return info.pinned; });
  };
  // Nothing may use what takes the place of a store.
  if (is_pinned(rule.replacements[0].old_value, rule.pattern) &&
      !is_pinned(rule.replacements[0].new_value.variable, rule.made)) {
    return false;
  }
  std::vector<bool> needed(rule.variables.size());
  for (std::vector<VariableId> pending{rule.replacements[0].new_value.variable};
       !pending.empty();) {
    const VariableId variable = pending.back();
    pending.pop_back();
    if (variable == kNoVariable || needed[variable]) continue;
    needed[variable] = true;
    // A twin has the operands of the op that it replaces.
    if (is_twin_of(rule, variable, rule.replacements[0].old_value)) {
      pending.push_back(rule.replacements[0].old_value);
    }
    for (const auto* forms : {&rule.made, &rule.pattern}) {
      if (const OpForm* form = definition_of(variable, *forms)) {
        for (const Operand& operand : form->operands) pending.push_back(operand.variable);
      }
    }
  }
  for (const OpForm& form : rule.pattern) {
    for (const Operand& operand : form.operands) {
      const VariableId input = operand.variable;
      if (input != kNoVariable && !needed[input] &&
          rule.variables[input].kind != Variable::Kind::immediate &&
          definition_of(input, rule.pattern) == nullptr) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

CompiledRule::CompiledRule(std::shared_ptr<const Rule> source, const OpTable& ops)
    : rule(std::move(source)),
      plan(plan_rule(*rule, ops)),
      new_node(rule->variables.size(), kMatched),
      keeps_inputs(uses_every_input(*rule, plan->traits, ops)) {
  for (const OpForm& form : rule->made) {
    Made& entry = made.emplace_back();
    for (const VariableId result : form.results) new_node[result] = node_count++;
    const auto offer_type = [&](VariableId matched) {
      if (matched != kNoVariable && entry.type_source == kNoVariable &&
          new_node[matched] == kMatched && definition_of(matched, rule->made) == nullptr &&
          rule->variables[matched].type_group == rule->variables[form.results[0]].type_group) {
        entry.type_source = matched;
      }
    };
    for (const Replacement& replacement : rule->replacements) {
      if (replacement.new_value.variable != form.results[0]) continue;
      offer_type(replacement.old_value);
      if (entry.replaces == kNoVariable && form.results.size() == 1 &&
          definition_of(replacement.old_value, rule->pattern)->results.size() == 1) {
        entry.replaces = replacement.old_value;
      }
    }
    offer_type(form.type.like);
    for (const OpForm& matched : rule->pattern) {
      offer_type(matched.results[0]);
      for (const Operand& operand : matched.operands) offer_type(operand.variable);
    }
  }
}

}  // namespace graft
