#pragma once

#include "prover/proof/comparison.h"

namespace graft::prover {

struct Counterexample {
  std::string cause;       // one clause: "it changes the value of r, because mul wraps around"
  std::string lines;       // the inputs and what each side gives, indented
  bool is_certain = true;  // that some graph in which the conditions hold goes wrong so
};

/// The model must make the sides differ in one of the rounds.
Counterexample describe_counterexample(const Comparison& comparison,
                                       std::span<const ComparedRound> rounds,
                                       const smt::Model& model);

}  // namespace graft::prover
