#include <fmt/core.h>

#include "commands/compile_report.h"
#include "commands/files.h"
#include "commands/hardware.h"
#include "engine/analysis/clocks.h"
#include "interp/arguments.h"
#include "support/text.h"

namespace graft::commands {
namespace {

Report results_of(const Function& function, const Outcome& outcome) {
  std::optional<Number> value = outcome.returned;
  // Clang marks narrow unsigned results, which is all that a graph keeps of signedness.
  if (value && !value->is_float() && function.header.result.find("zeroext") != std::string::npos) {
    value = Number::of_unsigned(zero_extend(value->bits, outcome.returned_type.width()));
  }
  Report report = Report::object({{"return", value ? Report::verbatim(value->text()) : Report()},
                                  {"args", Report::verbatim(to_json(outcome.arguments))}});
  Arguments seen;
  for (size_t g = 0; g < outcome.globals.size(); ++g) {
    const Global& global = function.graph.globals.at(g);
    if (global.storage != Global::Storage::exported) continue;
    seen.emplace_back(outcome.globals[g]).name = Symbol(global.name);
  }
  if (!seen.empty()) report.add("globals", Report::verbatim(globals_json(seen)));
  return report;
}

/// Adds what the run took, and gives the same in words.
std::string add_cost(Report& report, const Program& program, const Array& array,
                     const Outcome& outcome) {
  report.add(step_name(program) + 's', outcome.steps);
  const std::string steps = counted(outcome.steps, step_name(program));
  if (array.scratchpad() && program.ii() != 0) {
    report.add("stall_cycles", outcome.stall_cycles);
    return fmt::format("{}, {} of them stalls", steps, outcome.stall_cycles);
  }
  if (program.graph().form != Form::steering) return steps;
  report.add("deepest_queue", outcome.deepest_queue);
  return fmt::format("{}, deepest queue {}", steps, outcome.deepest_queue);
}

CommandResult run_once(const Settings& settings, const Function& function, const Program& program,
                       const Array& array) {
  const Arguments arguments = parse_arguments({"--args", settings.args});
  const Outcome outcome = settings.run.rtl
                              ? hardware_runner(settings, program, array)(
                                    arguments, {.step_limit = settings.step_limit})
                              : graft::run(program, array, arguments, settings.step_limit);
  Report report = results_of(function, outcome);
  report.say(report.json() + '\n');
  const std::string cost = add_cost(report, program, array, outcome);
  if (!settings.json && program.graph().form == Form::steering) settings.console.note(cost);
  return show(settings, report);
}

CommandResult run_checks(const Settings& settings, const Function& function, const Program& program,
                         const Array& array) {
  const std::vector<Run> runs = read_runs(settings.check);
  const size_t most_firings = array.tiles.size() * static_cast<size_t>(array.ctrl_mem_items);
  const Verdict verdict = settings.run.rtl
                              ? check_runs(hardware_runner(settings, program, array), most_firings,
                                           runs, {.step_limit = settings.step_limit})
                              : check_runs(program, array, runs, settings.step_limit);
  Report report = Report::object({{"ok", !verdict.failure}});
  if (verdict.failure) report.add("failure", *verdict.failure);
  if (!verdict.outcomes.empty()) add_cost(report, program, array, verdict.outcomes[0]);
  if (program.is_on_array()) report.add(needs_fields(needs_of(program)));
  std::vector<Report> rows;
  for (const Outcome& outcome : verdict.outcomes) {
    Report& row = rows.emplace_back(results_of(function, outcome));
    const std::string results = row.json();
    const std::string cost = add_cost(row, program, array, outcome);
    row.say(
        runs[rows.size() - 1].expected
            ? fmt::format("run {}: {}, {}\n", rows.size(), styled(Style::good, "right"), cost)
            : fmt::format("run {}: nothing to compare with, {}: {}\n", rows.size(), cost, results));
  }
  CommandResult result = show(settings, report.add("runs", rows));
  if (verdict.failure) settings.console.error(settings.check + ": " + *verdict.failure);
  return result;
}

}  // namespace

Report run_report(const Function& function, const Program& program, const Array& array,
                  const Outcome& outcome) {
  Report report = results_of(function, outcome);
  add_cost(report, program, array, outcome);
  return report;
}

CommandResult run(const Settings& settings) {
  const std::string& waveform = settings.run.waveform;
  if (settings.args.empty() == settings.check.empty())
    throw UsageError("run takes one of --args and --check");
  if (!settings.run.rtl && !(waveform.empty() && settings.width.empty() && settings.sizes.empty()))
    throw UsageError("--waveform, --width and --size need --rtl");
  if (waveform == "-") throw UsageError("--waveform needs a file, since stdout has the results");

  Module module = read_upgraded(settings, settings.input, read_ops(settings));
  const Function& function = only_function(module);
  Program program = program_of(function);
  const Array array = read_array_for(settings, program);
  settle_on_array(program, array);
  try {
    for (const Stage& stage : program.stages()) verify_clocks(stage.graph);
  } catch (const Error& error) {
    // The run decides: it may never reach that op.
    settings.console.warning(error.what());
  }
  return (settings.args.empty() ? run_checks : run_once)(settings, function, program, array);
}

}  // namespace graft::commands
