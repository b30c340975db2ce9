// Shows that the sides of a rule agree in every round, by Houdini's method. It guesses many simple
// relations between the registers, keeps those that hold at the start, and drops each that a round
// can break while all that are left hold. What remains holds in every round, whatever was guessed,
// and the rule is proved if it leaves the sides no way to differ. Each step also sees the last
// round that changed the state, if there was one. So nothing needs to be guessed about what a
// `prev` holds, and a visit of a loop follows straight from the one before.
#pragma once

#include <functional>
#include <map>
#include "prover/proof/counterexample.h"

#include "prover/proof/comparison.h"

namespace graft::prover {

/// Whether a loop_control starts from a sum or a difference, and so keeps a distance to a counter.
bool counts_at_a_distance(const Instance& instance);

class Induction {
 public:
  enum class Guesses : uint8_t {
    equalities,  // between values, and clauses over truth values
    sums,        // also `a + b == c`
    orders,      // or else `a <= b`, and that a divisor of the conditions divides `a - b`
  };
  using Solve = std::function<smt::Answer(smt::Expr)>;

  bool holds(Comparison& comparison, Guesses guesses, const Solve& solve);

 private:
  /// Which guesses did it the last time that there were this many, for each part of the proof. The
  /// instances of a rule are so alike that these usually do at once.
  std::map<std::pair<size_t, size_t>, std::vector<size_t>> survivors_;
  // For the same reason, what has proved too little for one instance is not tried for the next.
  bool needs_guesses_ = false;
  bool needs_more_than_copies_ = false;
};

/// Looks for a difference that needs far more rounds than can be unrolled. After two free rounds
/// the inputs stay the same, and the state leaps ahead as if each register went on changing by the
/// same amount. A second question to the solver makes sure that it does so in every round that was
/// leapt over, so a difference that is found is reachable.
std::optional<Counterexample> find_late_difference(Comparison& comparison, unsigned steps);

}  // namespace graft::prover
