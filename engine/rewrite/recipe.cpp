#include "engine/rewrite/recipe.h"

namespace graft {

Recipe::Recipe(std::shared_ptr<const Rule> source, const OpTable& ops)
    : rule(std::move(source)),
      plan(plan_rule(*rule, ops)),
      new_node(rule->variables.size(), kMatched) {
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
