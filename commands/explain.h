// The two reports of `graft explain`, for one function each.
#pragma once

#include "commands/compile_report.h"
#include "driver/explain_rule.h"

namespace graft::commands {

/// Where the rule fires, and its nearest misses.
Report rule_report(const Graph& input, const RuleExplanation& told);

/// What limits the II of a stage in predicate form, or the pace of one in steering form.
Report limits_report(const Settings& settings, const Program& stage, const Array& array);

}  // namespace graft::commands
