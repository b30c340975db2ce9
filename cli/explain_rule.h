#pragma once

#include "cli/options.h"
#include "driver/rulebook.h"

namespace graft::cli {

/// `graft explain --rule`: prints where the rule fires in each function, and its nearest misses.
void print_rule_explanation(const Module& module, const std::string& rule, const Rulebook& rulebook,
                            const Array& array, bool json);

}  // namespace graft::cli
