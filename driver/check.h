#pragma once

#include <span>
#include <string>

#include "prover/check.h"

namespace graft {

/// Those that are no part of another, so that checking them judges each shipped rule once.
std::vector<std::string> whole_shipped_sets();

/// The options of `graft check`, which know the shipped fusions.
prover::CheckOptions default_check_options();

/// Judges a rule file or a shipped set. If it cannot be read alone, it gets the ops and classes of
/// the `earlier` files. What cannot be read is a fault in the report.
prover::CheckReport check_rule_file(const std::string& name, std::span<const std::string> earlier,
                                    const prover::CheckOptions& options);

}  // namespace graft
