#pragma once

#include "engine/rules/rule.h"
#include "prover/proof/counterexample.h"

namespace graft::prover {

struct Proof {
  enum class Result : uint8_t {
    proved,
    bounded,  // no input makes the sides differ in the first `depth` rounds
    sampled,  // the solver gave up, and sample values showed no difference
    refuted,
    open,  // formulas cannot say enough about this rule
  };

  Result result = Result::open;
  int depth = 0;
  std::string note;  // how it was shown, or why not
  /// If refuted; or if open, one that the rule's analyses may rule out.
  std::optional<Counterexample> counterexample;
};

/// Compares the two sides of a rule for every choice of its ops, attributes and types. `effort`
/// scales the solver's step budgets.
Proof prove(const Rule& rule, std::shared_ptr<const OpTable> ops, double effort = 1);

}  // namespace graft::prover
