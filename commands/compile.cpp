#include "commands/compile.h"

#include <fmt/ranges.h>

#include "commands/compile_report.h"
#include "commands/files.h"
#include "interp/made_up.h"
#include "support/text.h"

namespace graft::commands {
namespace {

std::optional<int> unroll_factor(const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (text == "auto") return CompileOptions::kAutoUnroll;
  const int copies = to_number<int>(text).value_or(0);
  if (copies < 1 || copies > CompileOptions::kMaxUnroll) {
    throw UsageError(fmt::format("--unroll takes auto or a number from 1 to {}, not '{}'",
                                 CompileOptions::kMaxUnroll, text));
  }
  return copies;
}

Target target_of(const std::string& form, const Array& array) {
  if (form.empty()) return usual_target(array);
  if (form == "predicate") return Target::predicate;
  if (form == "steering") return Target::steering;
  if (form == "mapped") return Target::mapped;
  throw UsageError(fmt::format("--to takes predicate, steering or mapped, not '{}'", form));
}

}  // namespace

CompileOptions compile_options(const Settings& settings, const Array& array) {
  if (!(settings.effort > 0)) throw UsageError("the effort must be positive");
  return {.target = target_of(settings.form, array),
          .map = {settings.effort},
          .step_limit = settings.step_limit,
          .unroll = unroll_factor(settings.unroll),
          .reassociate = settings.reassociate};
}

Reference expect_results(const Settings& settings, const Function& input, std::vector<Run>& runs) {
  refuse_staged(input);
  return graft::expect_results(input, runs, {settings.step_limit, !settings.no_native});
}

std::function<void(const MapProgress&)> progress_printer(const Settings& settings) {
  return [&settings](const MapProgress& state) {
    settings.console.progress(
        fmt::format("{} II {} (lower bound {})", state.stage, state.ii, state.lower_bound));
  };
}

RewriteTrace rewrite_printer(const Settings& settings, const std::string& file) {
  if (!settings.trace) return {};
  return [&settings, file, number = uint64_t{0}](const RewriteEvent& event) mutable {
    settings.console.err(fmt::format("{}. {} ({}) at {}\n{}=>\n{}\n", ++number, event.rule.name,
                                     event.rule.place.text(), file_and_line(file, event.line),
                                     event.before, event.after));
  };
}

Compiled compile_function(const Settings& settings, const Function& input, const Rulebook& rulebook,
                          const Array& array, std::vector<Run> runs, Findings* findings) {
  CompileOptions options = compile_options(settings, array);
  options.map.progress = progress_printer(settings);
  options.runs_are_made_up = runs.empty();
  const Reference expected = expect_results(settings, input, runs);
  options.runs = std::move(runs);
  const CompileOptions silent = options;
  options.reports_sets = options.measures_usage = findings != nullptr;
  const std::string& file = input.graph.file;
  // The stages share one count of rewrites.
  const RewriteTrace printer = rewrite_printer(settings, file);
  if (settings.trace) {
    options.trace = std::cref(printer);
    options.trace_loops = [&](const LoopEvent& event) {
      settings.console.err(
          fmt::format("{} at {}: {}\n\n", event.pass, file_and_line(file, event.line), event.what));
    };
  }
  Compiled compiled = graft::compile(input.graph, rulebook, array, options);
  if (findings != nullptr) {
    *findings = {expected, overlap_cost(input.graph, compiled, rulebook, array, silent),
                 input.called_ops};
  }
  return compiled;
}

void warn_of_idle_code(const Settings& settings, const Graph& graph, const Reference& reference) {
  if (reference.never_acted.empty()) return;
  settings.console.warning(
      fmt::format("{}: no run of {} reaches {}, so neither the check nor the cycles cover that",
                  graph.file, graph.name, fmt::join(reference.never_acted, " or ")));
}

std::vector<prover::Judgement> judge_fired(const Settings& settings, const RewriteStats& stats,
                                           const RuleSet& rules) {
  if (std::ranges::all_of(stats.fired, [](const auto& fired) { return fired.rule->shipped; }))
    return {};
  const prover::Verdict required =
      prover::parse_verdict(settings.require).value_or(prover::Verdict::tested);
  prover::CheckReport report = prover::check_fired(stats.fired, rules, {.required = required});
  if (!report.faults.empty()) throw Error(report.faults[0].message);
  return std::move(report.rules);
}

CommandResult compile(const Settings& settings) {
  require_one_stdout(settings);
  unroll_factor(settings.unroll);
  const Rulebook rulebook = read_rulebook(settings);
  const Array array = read_array(settings, *rulebook.ops());
  Module module = read_input(settings, settings.input, rulebook.ops());
  const std::vector<Run> runs = read_checks(settings, module);
  CompileReport report(settings, array);
  for (Function& function : module.functions) {
    Findings findings;
    const Compiled compiled =
        compile_function(settings, function, rulebook, array, runs, &findings);
    std::ranges::for_each(compiled.notes, settings.console.note);
    report.add_compiled(compiled, findings,
                        judge_fired(settings, compiled.stats, rulebook.all_phases()));
    set_program(function, compiled.program);
  }
  return write_graphs(settings, std::move(module), [&] { return report.finish(); });
}

CommandResult map(const Settings& settings) {
  require_one_stdout(settings);
  const auto ops = read_ops(settings);
  const Array array = read_array(settings, *ops);
  Module module = read_upgraded(settings, settings.input, ops);
  CompileOptions options = compile_options(settings, array);
  options.map.progress = progress_printer(settings);
  const std::vector<Run> runs = read_checks(settings, module);
  CompileReport report(settings, array);
  for (Function& function : module.functions) {
    refuse_staged(function);
    options.runs = runs.empty() ? make_up_runs(function.graph) : runs;
    const Compiled mapped = map_and_check(function.graph, array, options);
    report.add_mapped(mapped, never_acted(function.graph, options.runs));
    set_program(function, mapped.program);
  }
  return write_graphs(settings, std::move(module), [&] { return report.finish(); });
}

}  // namespace graft::commands
