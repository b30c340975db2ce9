#include <fmt/core.h>

#include "cli/options.h"
#include "cli/report.h"
#include "cli/rtl.h"
#include "driver/function.h"
#include "engine/analysis/verifier.h"
#include "interp/runs_file.h"

namespace graft::cli {
namespace {

const char* step_name(const Function& function) {
  if (is_on_array(function) || function.graph.form == Form::steering) return "cycle";
  return function.graph.form == Form::control_flow ? "block" : "round";
}

Json::Members result_of(const Function& function, const Outcome& outcome) {
  std::optional<Number> value = outcome.returned;
  // Clang marks narrow unsigned results, which is all that a graph keeps of signedness.
  if (value && !value->is_float() && function.header.result.find("zeroext") != std::string::npos) {
    value = Number::of_unsigned(zero_extend(value->bits, outcome.returned_type.width()));
  }
  return {{"return", value ? Json::verbatim(value->text()) : Json()},
          {"args", Json::verbatim(to_json(outcome.arguments))}};
}

void add_cost(Json::Members& members, const Function& function, const Outcome& outcome) {
  members.emplace_back(std::string(step_name(function)) + 's', outcome.steps);
  if (function.graph.form == Form::steering)
    members.emplace_back("deepest_queue", outcome.deepest_queue);
}

std::string cost_text(const Function& function, const Outcome& outcome) {
  const std::string steps = counted(outcome.steps, step_name(function));
  if (function.graph.form != Form::steering) return steps;
  return fmt::format("{}, deepest queue {}", steps, outcome.deepest_queue);
}

class RunCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    flags.push_back(
        {"--args", &arguments_, "JSON", "Run on these arguments and print the results"});
    check_.declare(flags);
    array_.declare(flags);
    rules_.declare(flags);
    rtl_.declare(flags);
  }

  int run() override {
    if (arguments_.empty() == check_.path.empty())
      throw UsageError("run takes one of --args and --check");
    rtl_.check_usage();
    Module module = input_.read_upgraded(rules_.ops());
    Function& function = only_function(module);
    const Array array = array_.read_for(function);
    settle_on_array(function, array);
    try {
      if (!function.staged) verify_clocks(function.graph);
    } catch (const Error& error) {
      // The run decides: it may never reach that op.
      print_warning(error.what());
    }
    return arguments_.empty() ? check(function, array) : run_once(function, array);
  }

 private:
  int run_once(const Function& function, const Array& array) const {
    const Arguments arguments = parse_arguments({"--args", arguments_});
    const Outcome outcome = rtl_.on ? rtl_.run(function, array, arguments, check_.step_limit)
                                    : graft::run(function, array, arguments, check_.step_limit);
    Json::Members members = result_of(function, outcome);
    if (json) add_cost(members, function, outcome);
    print_json(Json::object(members));
    if (!json && function.graph.form == Form::steering) print_note(cost_text(function, outcome));
    return 0;
  }

  int check(const Function& function, const Array& array) const {
    const std::vector<Run> runs = read_runs(check_.path);
    const Verdict verdict = rtl_.on ? rtl_.check_runs(function, array, runs, check_.step_limit)
                                    : check_runs(function, array, runs, check_.step_limit);
    json ? print_json(json_report(function, verdict)) : print(text_report(function, runs, verdict));
    if (verdict.failure) throw Error(fmt::format("{}: {}", check_.path, *verdict.failure));
    return 0;
  }

  static Json json_report(const Function& function, const Verdict& verdict) {
    Json::Members members{{"ok", !verdict.failure}};
    if (verdict.failure) members.emplace_back("failure", *verdict.failure);
    if (!verdict.outcomes.empty()) add_cost(members, function, verdict.outcomes[0]);
    if (is_on_array(function)) {
      for (auto& member : needs_json(needs_of(function))) members.push_back(member);
    }
    std::vector<Json> runs;
    for (const Outcome& outcome : verdict.outcomes) {
      Json::Members run = result_of(function, outcome);
      add_cost(run, function, outcome);
      runs.push_back(Json::object(run));
    }
    members.emplace_back("runs", Json::array(runs));
    return Json::object(members);
  }

  static std::string text_report(const Function& function, const std::vector<Run>& runs,
                                 const Verdict& verdict) {
    std::string text;
    for (size_t r = 0; r < verdict.outcomes.size(); ++r) {
      const Outcome& outcome = verdict.outcomes[r];
      const std::string cost = cost_text(function, outcome);
      text += runs[r].expected
                  ? fmt::format("run {}: {}, {}\n", r + 1, styled(Style::good, "right"), cost)
                  : fmt::format("run {}: nothing to compare with, {}: {}\n", r + 1, cost,
                                Json::object(result_of(function, outcome)).text());
    }
    return text;
  }

  InputFlags input_{.takes_staged = true};
  std::string arguments_;
  CheckFlags check_;
  ArrayFlags array_;
  RuleFlags rules_;
  RtlFlags rtl_;
};

const RegisterCommand<RunCommand> run_command(40, "run",
                                              "Run a graph of any form in the interpreter",
                                              "graft run sum.c --args '[[1, 2, 3], 3]'");

}  // namespace
}  // namespace graft::cli
