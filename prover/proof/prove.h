#pragma once

#include "engine/rules/rule.h"
#include "prover/instance.h"

namespace graft::prover {

struct Proof {
  /// Of the proofs of a rule's alternatives, the last in this order speaks for all.
  enum class Result : uint8_t {
    vacuous,  // no graph can meet its conditions
    proved,
    sampled,  // no proof, but a hard search found no difference
    open,     // formulas cannot say enough about this rule
    refuted,
  };

  Result result = Result::open;
  std::string note;      // how it was shown, or why not; if refuted, the cause
  std::string evidence;  // if refuted, the lines of the counterexample
};

/// Compares the two sides of a rule for every choice of its ops, attributes and types. `effort`
/// scales the solver's step budgets.
Proof prove(const Rule& rule, std::shared_ptr<const OpTable> ops, Flow flow, double effort = 1);

}  // namespace graft::prover
