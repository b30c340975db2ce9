// What the result of a compile is compared with.
#pragma once

#include <string>
#include <vector>

#include "dialect/module.h"
#include "engine/analysis/alias_sets.h"
#include "interp/run.h"

namespace graft {

struct ReferenceOptions {
  uint64_t step_limit = kDefaultStepLimit;
  bool native = true;  // whether C and LLVM input is also compiled for this machine, and run
};

/// Where the expected results come from. Runs that brought their own are not counted.
struct Reference {
  size_t native_runs = 0;                // the natively compiled source gave these results
  size_t imported_runs = 0;              // only the input's graph did
  std::string why_not_native;            // of those; empty if the input is neither C nor LLVM
  std::vector<std::string> never_acted;  // the input's loops and stores that no run reached

  /// Such as "the natively compiled source". Empty if every run brought its own results.
  std::string text() const;
};

/// Makes up runs if there are none, and gives each run that expects nothing the results of `input`.
/// Throws an Error if its graph and its natively compiled source differ on a run for which the
/// source fixes the result. A graph in the older dialect is left to those who upgrade it.
Reference expect_results(const Function& input, std::vector<Run>& runs,
                         const ReferenceOptions& options = {});

}  // namespace graft
