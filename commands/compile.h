// The way from the settings to `graft::compile`, which every command that compiles takes.
#pragma once

#include "commands/settings.h"
#include "driver/overlap.h"
#include "frontend/native.h"
#include "prover/check.h"

namespace graft::commands {

/// Without any runs. Throws a UsageError for a bad --unroll.
CompileOptions compile_options(const Settings& settings, const Array& array);

/// Completes the runs, or makes some up.
Reference expect_results(const Settings& settings, const Function& input, std::vector<Run>& runs);

/// What the report of `compile` tells besides the result.
struct Findings {
  Reference reference;
  std::optional<OverlapCost> overlap_cost;
  std::vector<std::string> called_ops;
};

/// With `findings` the sets are reported too.
Compiled compile_function(const Settings& settings, const Function& input, const Rulebook& rulebook,
                          const Array& array, std::vector<Run> runs = {},
                          Findings* findings = nullptr);

/// For a command whose report has no place to say what the runs did not reach.
void warn_of_idle_code(const Settings& settings, const Graph& graph, const Reference& reference);

std::function<void(const MapProgress&)> progress_printer(const Settings& settings);
/// Shows each rewrite; empty without --trace.
RewriteTrace rewrite_printer(const Settings& settings, const std::string& file);

/// A result that agrees with a few runs can still come from a wrong rule, so this judges the user's
/// rules that fired. Throws an Error for one that is not at least tested, or as --require asks.
std::vector<prover::Judgement> judge_fired(const Settings& settings, const RewriteStats& stats,
                                           const RuleSet& rules);

}  // namespace graft::commands
