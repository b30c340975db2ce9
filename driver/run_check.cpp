#include "driver/run_check.h"

#include <fmt/core.h>

#include <cassert>

#include "interp/made_up.h"
#include "interp/mapped_memory.h"

namespace graft {

Array array_for_runs(Array array, const CompileOptions& options) {
  std::optional<Scratchpad>& scratchpad = array.latencies.scratchpad;
  if (scratchpad && (options.runs_are_made_up || options.runs.empty())) scratchpad->kib = INT32_MAX;
  return array;
}

void lay_out_banks(Program& program, const Array& array, const Arguments& arguments,
                   uint64_t step_limit) {
  Activity activity;
  run(program, array, arguments, step_limit, nullptr, &activity);
  const size_t arrays = program.graph().arguments.size() + program.graph().globals.size();
  program.set_first_banks(choose_first_banks(activity, arrays, array.scratchpad().value()));
}

RunCheck::RunCheck(const Graph& input, const Array& array, const CompileOptions& options)
    : input_(input),
      array_(array_for_runs(array, options)),
      step_limit_(options.step_limit),
      runs_(options.runs) {
  if (runs_.empty()) runs_ = make_up_runs(input);
  complete_runs(input, runs_, run_options(array, step_limit_));
  assert(std::ranges::all_of(runs_, [](const Run& each) { return each.expected.has_value(); }));
}

std::optional<std::string> RunCheck::fault_of(const Graph& graph) const {
  return check_runs(Program(graph), array_, runs_, step_limit_).failure;
}

void RunCheck::require_of_input() const {
  if (const auto own = fault_of(input_)) input_.fail(kNoNode, "the input fails the check: " + *own);
}

std::vector<Outcome> RunCheck::require(const Program& result,
                                       const std::function<std::string()>& culprit) const {
  Verdict verdict = check_runs(result, array_, runs_, step_limit_);
  if (!verdict.failure) return std::move(verdict.outcomes);
  require_of_input();
  input_.fail(kNoNode, fmt::format("the result differs from the input: {}\n{}", *verdict.failure,
                                   culprit()));
}

void RunCheck::finish(Compiled& result, const std::function<std::string()>& culprit) const {
  Program& program = result.program;
  result.outcomes = require(program, culprit);
  if (result.cycles() == 0) return;
  result.first_input = runs_[0].arguments;
  if (!array_.scratchpad() || program.ii() == 0) return;
  lay_out_banks(program, array_, result.first_input, step_limit_);
  result.outcomes = require(program, culprit);
}

void RunCheck::adopt(const Graph& reference) {
  require_of_input();
  std::erase_if(runs_, [](const Run& each) { return each.expected->is_partial; });
  for (Run& each : runs_) each.expected.reset();
  complete_runs(reference, runs_, run_options(array_, step_limit_));
}

}  // namespace graft
