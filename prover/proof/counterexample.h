#pragma once

#include "prover/proof/comparison.h"

namespace graft::prover {

struct Counterexample {
  std::string cause;  // one clause: "it changes the value of r, because mul wraps around"
  std::string lines;  // the inputs and what each side gives, indented
};

/// There is one model for all rounds, or one for each. The sides must differ in some round.
Counterexample describe_counterexample(const Comparison& comparison,
                                       std::span<const ComparedRound> rounds,
                                       std::span<const smt::Model> models);

}  // namespace graft::prover
