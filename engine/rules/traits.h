#pragma once

#include "engine/rules/rule.h"

namespace graft {

/// What the engine must do to apply a rule safely.
struct RuleTraits {
  bool whole_graph = false;      // a side condition needs Analyses
  bool counts_uses = false;      // with the term `uses`
  bool finds_twins = false;      // with the term `twin`
  bool crosses_rounds = false;   // it has a `prev` or a loop_control
  bool may_close_cycle = false;  // a new value uses something that the old one did not wait for
  bool moves_memory = false;     // it does more to accesses than rewrite one where it stands

  bool needs_dataflow() const { return whole_graph || may_close_cycle || moves_memory; }
};

RuleTraits traits_of(const Rule& rule, const OpTable& ops);

/// Whether the rule says `let variable = twin(original)`.
bool is_twin_of(const Rule& rule, VariableId variable, VariableId original);

/// The op of `forms` that gives this variable, or null.
const OpForm* definition_of(VariableId variable, std::span<const OpForm> forms);

/// How many operands of these ops are the variable.
int64_t uses_in(std::span<const OpForm> forms, VariableId variable);

/// Whether any op that the form can stand for has the property.
bool any_op(const OpForm& form, const OpTable& ops, bool (*property)(const OpInfo&));

}  // namespace graft
