#include "interp/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "interp/machine.h"

namespace graft {
namespace {

/// Far more firings than any right translation needs of a run that took `reference.steps`.
uint64_t generous_limit(const Graph& graph, const Mapping* mapping, const Outcome& reference) {
  const double per_step = 64.0 * (graph.size() + (mapping != nullptr ? mapping->ii : 0) + 64);
  return static_cast<uint64_t>(
      std::min(per_step * static_cast<double>(reference.steps + 256), 0x1p62));
}

}  // namespace

Interpreter::Interpreter(const Graph& graph, const Mapping* mapping)
    : program_(std::make_unique<Program>(graph)), mapping_(mapping) {
  if (mapping != nullptr && graph.form != Form::predicate) {
    graph.fail(kNoNode, "only predicate form can have a mapping");
  }
}

Interpreter::~Interpreter() = default;

Outcome Interpreter::run(const Arguments& arguments, const RunOptions& options) const {
  const Form form = program_->graph.form;
  if (form == Form::steering) return run_steering(*program_, arguments, options);
  Machine machine(*program_, arguments, options);
  if (form == Form::control_flow) return run_control_flow(machine);
  return mapping_ != nullptr ? run_mapped(machine, *mapping_) : run_predicate(machine);
}

Type Interpreter::element_type(size_t argument) const {
  return program_->elements.at(argument).narrowest();
}

Outcome run(const Graph& graph, const Mapping* mapping, const Arguments& arguments,
            const RunOptions& options) {
  return Interpreter(graph, mapping).run(arguments, options);
}

void complete_runs(const Graph& reference, std::span<Run> runs, const RunOptions& options) {
  std::optional<Interpreter> interpreter;
  for (size_t r = 0; r < runs.size(); ++r) {
    Run& run = runs[r];
    if (run.expected) continue;
    if (!interpreter) interpreter.emplace(reference);
    try {
      run.expected = interpreter->run(run.arguments, options);
    } catch (const RunError& error) {
      throw RunError(error.kind, fmt::format("run {}: {}", r + 1, error.what()));
    } catch (const Error& error) {
      throw Error(fmt::format("run {}: {}", r + 1, error.what()));
    }
    // A rewrite may remove the access that showed an array's type.
    for (size_t a = 0; a < run.arguments.size(); ++a) {
      run.arguments[a].type = run.expected->arguments[a].type;
    }
  }
}

Verdict check_runs(const Graph& graph, const Mapping* mapping, std::span<const Run> runs,
                   const RunOptions& options) {
  Verdict verdict;
  const auto failed = [&](std::string_view why) {
    verdict.failure = fmt::format("run {}: {}", verdict.outcomes.size() + 1, why);
    return verdict;
  };
  std::optional<Interpreter> interpreter;
  RunOptions bounded = options;
  for (const Run& run : runs) {
    const bool timed = run.expected && run.expected->steps > 0;
    bounded.step_limit = std::min(
        options.step_limit, timed ? generous_limit(graph, mapping, *run.expected) : UINT64_MAX);
    Outcome outcome;
    try {
      if (!interpreter) interpreter.emplace(graph, mapping);
      outcome = interpreter->run(run.arguments, bounded);
    } catch (const RunError& error) {
      if (error.is_fault()) return failed(error.what());
      if (bounded.step_limit == options.step_limit) throw;
      return failed(fmt::format("still running after {} op firings, where the reference took {}",
                                bounded.step_limit, run.expected->firings));
    } catch (const Error& error) {
      if (!interpreter) throw;
      throw Error(fmt::format("run {}: {}", verdict.outcomes.size() + 1, error.what()));
    }
    if (run.expected) {
      if (const auto difference = first_difference(outcome, *run.expected))
        return failed(*difference);
    }
    verdict.outcomes.push_back(std::move(outcome));
  }
  return verdict;
}

}  // namespace graft
