#include <fmt/core.h>

#include "cli/fired_rules.h"
#include "cli/options.h"
#include "cli/report.h"
#include "driver/function.h"

namespace graft::cli {
namespace {

std::string gain_of(const SetReport& set) {
  if (set.ii_bound == set.ii_bound_before)
    return counted(set.ops_before - set.ops, "op") + " fewer";
  if (set.ii_bound_before == 0) return "made it fit the array";
  return fmt::format("II bound {} -> {}", set.ii_bound_before, set.ii_bound);
}

/// What each shipped set did to the bound on II and to the number of ops.
void report_sets(Report& report, const std::vector<SetReport>& sets) {
  std::vector<Json> all;
  std::vector<std::string> paid;
  for (const SetReport& set : sets) {
    all.push_back(Json::object({{"set", set.name},
                                {"ops", set.ops},
                                {"ii_bound", set.ii_bound == 0 ? Json() : Json(set.ii_bound)},
                                {"paid", set.paid}}));
    if (set.paid) paid.push_back(fmt::format("{} ({})", set.name, gain_of(set)));
  }
  report.key("sets", Json::array(all));
  if (!sets.empty()) report.list("paid off", paid);
}

class CompileCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    output_.declare(flags, "Write the graph; - is stdout");
    flags.push_back({.names = "--to",
                     .target = &form_,
                     .value = "FORM",
                     .help = "predicate, steering or mapped (the default)",
                     .choices = {"predicate", "steering", "mapped"}});
    array_.declare(flags);
    rules_.declare_all(flags);
    require_.declare(flags);
    check_.declare(flags);
    reference_.declare(flags);
    mapper_.declare(flags);
    loops_.declare(flags);
    trace_.declare(flags);
  }

  int run() override {
    output_.check_usage(json);
    ProgramOptions program = loops_.options();
    const Rulebook rulebook = rules_.load();
    const Array array = array_.read(*rulebook.ops());
    Module module = mapper_.assume(input_.read(rulebook.ops()));
    const std::vector<Run> runs = check_.read(module);
    std::vector<Report> reports;
    for (Function& function : module.functions) {
      const Progress progress;
      CompileOptions options{.target = target(),
                             .map = mapper_.options(progress),
                             .runs = runs,
                             .step_limit = check_.step_limit,
                             .trace = trace_.printer(function.graph.file),
                             .reports_sets = true,
                             .trace_loops = trace_.loop_printer(function.graph.file)};
      const Reference reference = reference_.expect(function, options.runs, check_);
      program.trace = options.trace_loops;
      const CompiledProgram made = compile_function(function, rulebook, array, options, program);
      for (const std::string& note : made.compiled.notes) print_note(note);
      reports.push_back(report(function, made, array, reference));
      reports.back().verdicts(require_.judge(made.compiled.stats, rulebook));
    }
    output_.write(module, [&] { return Report::join(reports, json); });
    return 0;
  }

 private:
  Target target() const {
    if (form_ == "mapped") return Target::mapped;
    return form_ == "steering" ? Target::steering : Target::predicate;
  }

  Report report(const Function& function, const CompiledProgram& made, const Array& array,
                const Reference& reference) const {
    const Compiled& compiled = made.compiled;
    const std::string form = made.staged ? "staged" : compiled.placed ? "placed" : form_;
    Report report(compiled.graph.name, form == "mapped"        ? "mapped onto " + array.name
                                       : is_on_array(function) ? form + " on " + array.name
                                                               : form + " form");
    report.key("form", form);
    report.ops(compiled.ops_before, compiled.ops_after, compiled.unfused_ops);
    report.key("unfused_ops", compiled.unfused_ops);
    report.rules(compiled.stats);
    report_sets(report, compiled.sets);
    if (made.staged) {
      report.stages(*made.staged, made.loops, array);
    } else if (compiled.mapped) {
      const std::optional<int> unfused = compiled.unfused_ii;
      report.ii(*compiled.mapped, unfused ? fmt::format("; {} without fusion", *unfused) : "");
      report.key("unfused_ii", unfused ? Json(*unfused) : Json());
    }
    if (!made.loops.empty()) report.loops(made.loops);
    if (compiled.placed) report.placed(compiled.graph, compiled.placed->report);
    if (is_on_array(function)) report.needs(needs_of(function));
    report.runs(compiled.graph, is_on_array(function), compiled.outcomes, check_.path);
    if (!compiled.outcomes.empty()) report.reference(reference);
    report.aliasing(function.graph.aliasing);
    return report;
  }

  InputFlags input_;
  OutputFlags output_;
  std::string form_ = "mapped";
  ArrayFlags array_;
  RulebookFlags rules_;
  RequireFlags require_;
  CheckFlags check_;
  ReferenceFlags reference_;
  MapFlags mapper_;
  LoopFlags loops_;
  TraceFlags trace_;
};

const RegisterCommand<CompileCommand> compile_command(
    10, "compile", "Fuse and map a kernel, and check the result by running it",
    "graft compile fir.c --check runs.json -o fir.mapped.mlir");

}  // namespace
}  // namespace graft::cli
