#pragma once

#include "engine/rules/rule.h"
#include "prover/instance.h"

namespace graft::prover {

struct Proof {
  enum class Result : uint8_t {
    proved,
    sampled,  // no proof, but a hard search found no difference
    refuted,
    open,     // formulas cannot say enough about this rule
    vacuous,  // no graph can meet its conditions
  };

  Result result = Result::open;
  std::string note;      // how it was shown, or why not; if refuted, the cause
  std::string evidence;  // if refuted, the lines of the counterexample
};

/// Compares the two sides of a rule for every choice of its ops, attributes and types. `effort`
/// scales the solver's step budgets.
Proof prove(const Rule& rule, std::shared_ptr<const OpTable> ops, Flow flow, double effort = 1);

}  // namespace graft::prover
