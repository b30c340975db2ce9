#pragma once

#include "prover/proof/counterexample.h"

namespace graft::prover {

/// Looks for a difference that needs far more rounds than can be unrolled. After two free rounds
/// the inputs stay the same, and the state leaps ahead as if each register went on changing by the
/// same amount. A second question to the solver makes sure that it does so in every round that was
/// leapt over, so a difference that is found is reachable.
std::optional<Counterexample> find_late_difference(Comparison& comparison, unsigned steps);

}  // namespace graft::prover
