// What graft/testing.h asserts, as plain functions for any test framework. They report bad input
// as a fault, and do not throw it.
#pragma once

#include <string>
#include <vector>

namespace graft::api {

/// The weakest verdict that a rule may get. See docs/checking-rules.md.
enum class Assurance { tested, proved };

/// What `graft check` finds wrong with these rule files or shipped sets.
std::vector<std::string> rule_faults(const std::vector<std::string>& rules,
                                     Assurance required = Assurance::tested);

/// The same as `rule_faults`, and also each `forbid` that is not proved to hold in every graph.
std::vector<std::string> completeness_faults(const std::vector<std::string>& rules);

/// What stops `graft rewrite` on each kernel of the file: a forbidden op that is left, or rules
/// that never settle.
std::vector<std::string> rewrite_faults(const std::string& kernel_file,
                                        const std::vector<std::string>& rules);

}  // namespace graft::api
