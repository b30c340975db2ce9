// Looks for a difference by computing, where the solver would take too long.
#pragma once

#include "prover/proof/counterexample.h"

namespace graft::prover {

struct Sampling {
  std::optional<smt::Model> wrong;  // the first sample that makes that formula true
  bool met_premises = false;        // some sample makes `possible` true
};

/// Tries this many seeded samples, the most ordinary first.
Sampling try_samples(const smt::Unknowns& unknowns, smt::Expr wrong, smt::Expr possible,
                     size_t count);

/// Tries every value of the unknowns on which the formula depends, if they have at most 32 bits
/// besides the flags. `budget` is in the units of Circuit::cost, and is used up.
smt::Answer try_all_values(const smt::Unknowns& unknowns, smt::Expr formula, uint64_t& budget);

/// Runs both sides for this many rounds, several times at once. The first runs hold their inputs at
/// the limits of their types. In the others they change, after ever longer stretches.
std::optional<Counterexample> try_long_runs(Comparison& comparison, size_t runs, int64_t rounds);

}  // namespace graft::prover
