// The check that `compile` and `sweep` make of the user's rules.
#pragma once

#include "engine/rewrite/rewrite.h"
#include "prover/check.h"

namespace graft::prover {

struct RuleCheck {
  std::string rule;
  std::string place;
  Verdict verdict = Verdict::unknown;
  std::string note;
  std::string message;  // if unsound: the place, the cause and a counterexample
};

/// Puts each rule that fired and is not shipped to the prover, once. `rules` has their phases.
/// Verdicts are kept in memory and in the cache folder, under all that they depend on. It can be
/// called from several threads.
std::vector<RuleCheck> check_fired_rules(std::span<const RewriteStats::Fired> fired,
                                         const RuleSet& rules);

}  // namespace graft::prover
