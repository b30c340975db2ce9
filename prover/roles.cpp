#include "prover/roles.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "engine/rules/term.h"
#include "engine/rules/traits.h"

namespace graft::prover {
namespace {

bool has_steering_op(std::span<const OpForm> forms) {
  return std::ranges::any_of(forms, [](const OpForm& form) {
    return std::ranges::any_of(form.ops,
                               [](Op op) { return op >= Op::initial && op <= Op::invariant; });
  });
}

bool has_round_op(std::span<const OpForm> forms) {
  return std::ranges::any_of(forms, [](const OpForm& form) {
    return std::ranges::all_of(form.ops,
                               [](Op op) { return op >= Op::phi && op <= Op::grant_always; });
  });
}

/// Whether it turns gates, joins or grants into steering ops.
bool converts(const Phase& phase) {
  return std::ranges::any_of(phase.rules, [](const auto& rule) {
    return has_round_op(rule->pattern) && has_steering_op(rule->made);
  });
}

/// A rule that drops an input is valid in more rounds than what it replaces, unless the input is
/// valid wherever one that stays is. Says which conditions make that so, if they give a proof.
std::string mending_guard(Rule rule, const std::shared_ptr<const OpTable>& ops, double effort) {
  std::vector<bool> stays(rule.variables.size());
  const auto keep = [&](const Operand& operand) {
    if (operand.variable != kNoVariable) stays[operand.variable] = true;
  };
  for (const Replacement& replacement : rule.replacements) keep(replacement.new_value);
  for (const OpForm& form : rule.made) std::ranges::for_each(form.operands, keep);
  std::vector<VariableId> kept;
  std::vector<VariableId> dropped;
  for (VariableId id = 0; id < stays.size(); ++id) {
    const Variable& variable = rule.variables[id];
    if (variable.name.empty() || variable.kind > Variable::Kind::wire ||
        uses_in(rule.pattern, id) == 0 || (definition_of(id, rule.pattern) && !stays[id])) {
      continue;
    }
    (stays[id] ? kept : dropped).push_back(id);
  }
  std::vector<std::string> texts;
  for (const VariableId id : dropped) {
    Expression guard{.kind = Expression::Kind::term,
                     .term = find_term(kept.empty() ? "always" : "only_when")};
    std::vector<std::string> names;
    for (const VariableId argument : kept.empty() ? std::vector{id} : std::vector{kept[0], id}) {
      guard.inputs.push_back({.kind = Expression::Kind::variable, .variable = argument});
      names.push_back(rule.variables[argument].name);
    }
    texts.push_back(fmt::format("{}({})", guard.term->name, fmt::join(names, ", ")));
    rule.conditions.push_back({.expression = std::move(guard)});
  }
  if (texts.empty() || prove(rule, ops, Flow::rounds, effort).result != Proof::Result::proved)
    return "";
  return fmt::format("\n  the rule is proved if you add: if {}", fmt::join(texts, " && "));
}

}  // namespace

Role role_of(const Rule& rule, const Phase& phase, const RuleSet& rules) {
  const auto foreign = [&](const OpForm& form) {
    const Op op = form.ops[0];
    return static_cast<size_t>(op) < OpTable::shipped()->size() && !rules.ops->has_meaning(op);
  };
  if (phase.name == kUpgradePhase || std::ranges::any_of(rule.pattern, foreign)) {
    return Role::gives_meaning;
  }
  if (phase.on == Form::control_flow) return Role::values;
  if (phase.on == Form::steering) return Role::tokens;
  const auto conversion = std::ranges::find_if(rules.phases, [&](const Phase& other) {
    return &other == &phase || other.makes == Form::steering || converts(other);
  });
  if (conversion != rules.phases.end() && &*conversion != &phase) return Role::tokens;
  if (phase.makes == Form::steering || converts(phase)) return Role::converts;
  return has_steering_op(rule.pattern) || has_steering_op(rule.made) ? Role::tokens : Role::rounds;
}

Proof prove_in_role(const Rule& rule, Role role, const std::shared_ptr<const OpTable>& ops,
                    double effort) {
  if (rule.inexact) return {Proof::Result::open, "it is marked as changing results"};
  if (role == Role::gives_meaning) return {Proof::Result::open, "it gives ops their meaning"};
  if (role == Role::converts) return {Proof::Result::open, "it turns rounds into tokens"};
  const Flow flow = role == Role::tokens   ? Flow::tokens
                    : role == Role::values ? Flow::control
                                           : Flow::rounds;
  Proof proof = prove(rule, ops, flow, effort);
  if (flow == Flow::rounds && proof.result == Proof::Result::refuted &&
      proof.note.starts_with("it changes validity")) {
    proof.evidence += mending_guard(rule, ops, effort);
  }
  return proof;
}

}  // namespace graft::prover
