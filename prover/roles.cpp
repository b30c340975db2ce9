#include "prover/roles.h"

#include <algorithm>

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

Proof prove_in_role(const Rule& rule, Role role, std::shared_ptr<const OpTable> ops,
                    double effort) {
  if (rule.inexact) return {Proof::Result::open, "it is marked as changing results"};
  if (role == Role::gives_meaning) return {Proof::Result::open, "it gives ops their meaning"};
  if (role == Role::converts) return {Proof::Result::open, "it turns rounds into tokens"};
  const Flow flow = role == Role::tokens   ? Flow::tokens
                    : role == Role::values ? Flow::control
                                           : Flow::rounds;
  return prove(rule, std::move(ops), flow, effort);
}

}  // namespace graft::prover
