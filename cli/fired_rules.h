// A result that agrees with a few runs can still come from a wrong rule, so the commands that
// compile also judge the user's rules that fired.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "driver/rulebook.h"
#include "prover/fired.h"

namespace graft::cli {

/// --require.
struct RequireFlags {
  std::string verdict;

  void declare(Flags& flags);
  /// Throws an Error for a rule that is weaker than required.
  std::vector<prover::RuleCheck> judge(const RewriteStats& stats, const Rulebook& rulebook) const;
};

}  // namespace graft::cli
