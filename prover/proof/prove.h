#pragma once

#include "engine/rules/rule.h"
#include "prover/proof/counterexample.h"

namespace graft::prover {

struct Proof {
  enum class Result : uint8_t {
    proved,
    sampled,  // no proof, but no difference on sample values or in the first rounds
    refuted,
    open,     // formulas cannot say enough about this rule
    vacuous,  // no well-typed graph matches it
  };

  Result result = Result::open;
  std::string note;  // how it was shown, or why not
  /// If refuted; or if open, one that what the formulas leave out may rule out.
  std::optional<Counterexample> counterexample;
};

/// Compares the two sides of a rule for every choice of its ops, attributes and types. `effort`
/// scales the solver's step budgets.
Proof prove(const Rule& rule, std::shared_ptr<const OpTable> ops, Flow flow, double effort = 1);

}  // namespace graft::prover
