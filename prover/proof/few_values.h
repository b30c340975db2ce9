// Shifts, products and quotients by an unknown number are hard for a solver, and by a known one
// easy. Conditions often leave an immediate few values, such as the powers of two. If the solver
// confirms that, the question is put for each of them.
#pragma once

#include <functional>

#include "prover/proof/comparison.h"

namespace graft::prover {

using IsImpossible = std::function<bool(smt::Expr)>;

/// Whether `wrong` is shown to be impossible, if all its shifts have one unknown count.
bool rule_out_each_count(const Comparison& comparison, smt::Expr wrong,
                         const IsImpossible& is_impossible);

class FewValues {
 public:
  /// Whether `wrong`, a formula of this round, is shown to be impossible.
  bool rule_out(const Comparison& comparison, const ComparedRound& round, smt::Expr wrong,
                const IsImpossible& is_impossible);

 private:
  // The instances of a rule are alike, so the search goes on where it was for the one before.
  size_t candidate_ = 0;
};

}  // namespace graft::prover
