#include "interp/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "interp/machine.h"
#include "interp/mapped_memory.h"

namespace graft {
namespace {

// A run that has its reference's stores needs no more firings than this. If the reference did not
// end, it gets a share of that one's firings which is small enough to stay behind it.
constexpr uint64_t kLongRunFirings = 150'000'000;
constexpr uint64_t kPartialRunShare = 8;

/// Far more firings than any right translation needs of a run that took `reference.steps`.
uint64_t generous_limit(size_t size, const Outcome& reference) {
  const double per_step = 64.0 * static_cast<double>(size + 64);
  return static_cast<uint64_t>(
      std::min(per_step * static_cast<double>(reference.steps + 256), 0x1p62));
}

/// Runs a long input to its end or for a fixed number of firings, and judges its stores then.
Outcome run_long(const Runner& runner, const Run& run, RunOptions options) {
  const Outcome& expected = *run.expected;
  const bool is_endless = has_endless_array(run.arguments);
  std::optional<Outcome> ended;
  StoreLog stores;
  options.stores = &stores;
  options.firing_orders = 0;
  if (!expected.stores->empty()) {
    options.step_limit =
        std::min(options.step_limit,
                 expected.is_partial ? expected.firings / kPartialRunShare : kLongRunFirings);
  }
  try {
    Outcome outcome = runner(run.arguments, options);
    if (!expected.is_partial && !is_endless) return outcome;
    if (!expected.is_partial) ended = std::move(outcome);
  } catch (const RunError& error) {
    if (error.is_fault()) throw;
  }
  const StoreComparison result = compare_stores(std::move(stores), *expected.stores);
  if (result.stray) {
    const size_t array = array_of(result.stray->address);
    throw RunError(RunError::Kind::undefined,
                   fmt::format("byte {} of {} gets a value that the reference never gives it",
                               offset_of(result.stray->address),
                               array < run.arguments.size() && !run.arguments[array].is_global()
                                   ? fmt::format("argument {}", array)
                                   : "a global or local array"));
  }
  if (ended) return *ended;
  return {.arguments = run.arguments, .is_partial = true, .compared_stores = result.compared};
}

}  // namespace

Interpreter::Interpreter(const Graph& graph, const Mapping* mapping)
    : program_(std::make_unique<Bytecode>(graph)), mapping_(mapping) {
  if (mapping != nullptr && graph.form == Form::control_flow) {
    graph.fail(kNoNode, "control-flow form cannot have a mapping");
  }
}

Interpreter::~Interpreter() = default;

Outcome Interpreter::run(const Arguments& arguments, const RunOptions& options) const {
  const Form form = program_->graph.form;
  if (form == Form::steering) {
    return mapping_ != nullptr ? run_placed(*program_, *mapping_, arguments, options)
                               : run_steering(*program_, arguments, options);
  }
  Machine machine(*program_, arguments, options);
  if (form == Form::control_flow) return run_control_flow(machine);
  if (mapping_ == nullptr) return run_predicate(machine);
  BankArbiter arbiter(machine);
  return run_mapped(machine, *mapping_, arbiter);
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
    for (size_t a = 0; a < run.expected->arguments.size(); ++a) {
      run.arguments[a].type = run.expected->arguments[a].type;
    }
  }
}

Verdict check_runs(const Graph& graph, const Mapping* mapping, std::span<const Run> runs,
                   const RunOptions& options) {
  if (runs.empty()) return {};
  const Interpreter interpreter(graph, mapping);
  const Runner runner = [&](const Arguments& arguments, const RunOptions& bounded) {
    return interpreter.run(arguments, bounded);
  };
  return check_runs(runner, graph.size() + (mapping != nullptr ? mapping->ii : 0), runs, options);
}

Verdict check_runs(const Runner& runner, size_t size, std::span<const Run> runs,
                   const RunOptions& options) {
  Verdict verdict;
  const auto failed = [&](std::string_view why) {
    verdict.failure = fmt::format("run {}: {}", verdict.outcomes.size() + 1, why);
    return verdict;
  };
  RunOptions bounded = options;
  for (const Run& run : runs) {
    const bool timed = run.expected && run.expected->steps > 0;
    bounded.step_limit =
        std::min(options.step_limit, timed ? generous_limit(size, *run.expected) : UINT64_MAX);
    Outcome outcome;
    try {
      const bool is_long = run.expected && run.expected->stores;
      outcome = is_long ? run_long(runner, run, options) : runner(run.arguments, bounded);
    } catch (const RunError& error) {
      if (error.is_fault()) return failed(error.what());
      if (bounded.step_limit == options.step_limit) throw;
      return failed(fmt::format("still running after {} op firings, where the reference took {}",
                                bounded.step_limit, run.expected->firings));
    } catch (const Error& error) {
      throw Error(fmt::format("run {}: {}", verdict.outcomes.size() + 1, error.what()));
    }
    if (outcome.is_partial && outcome.compared_stores == 0) continue;
    if (run.expected && !outcome.is_partial) {
      if (const auto difference = first_difference(outcome, *run.expected))
        return failed(*difference);
    }
    verdict.outcomes.push_back(std::move(outcome));
  }
  return verdict;
}

}  // namespace graft
