#pragma once

#include <map>

#include "prover/proof/comparison.h"

namespace graft::prover {

/// Shows that the sides agree in every round. It guesses many simple relations between their
/// registers, drops those that a round can break until the rest keep each other true, and asks
/// whether those imply agreement.
class Induction {
 public:
  /// `steps` bounds each question to the solver.
  bool holds(Comparison& comparison, unsigned steps);

 private:
  /// Which guesses were left the last time that there were this many. The instances of a rule are
  /// so alike that these usually do at once.
  std::map<size_t, std::vector<size_t>> survivors_;
};

}  // namespace graft::prover
