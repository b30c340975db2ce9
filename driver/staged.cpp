#include "driver/staged.h"

#include <fmt/core.h>

#include <numeric>

#include "arch/latencies.h"
#include "arch/legality.h"
#include "driver/stage_report.h"
#include "interp/made_up.h"

namespace graft {
namespace {

/// For each cond_br that a run reaches, how often it is true.
std::vector<std::optional<double>> profile(const Graph& input, const CompileOptions& options) {
  if (options.runs.empty()) return {};
  std::vector<std::array<uint64_t, 2>> counts(input.size());
  try {
    run(input, nullptr, options.runs[0].arguments,
        {.step_limit = options.step_limit, .branches = &counts});
  } catch (const Error&) {
    return {};  // the check will report it
  }
  std::vector<std::optional<double>> taken(input.size());
  for (NodeId id = 0; id < input.size(); ++id) {
    const auto [yes, no] = counts[id];
    if (yes + no > 0) taken[id] = static_cast<double>(yes) / static_cast<double>(yes + no);
  }
  return taken;
}

loops::StageLimits limits_of(const Array& array, const OpTable& ops) {
  // A return gets its values in one cycle, each over a link or from a register file.
  constexpr int kMostResults = 6;
  int inputs = 1;
  for (int id = 0; id < static_cast<int>(array.tiles.size()); ++id) {
    const Tile& tile = array.tiles[static_cast<size_t>(id)];
    if (!tile.exists || !tile.runs(ops[Op::return_value])) continue;
    const auto links = std::count_if(array.links.begin(), array.links.end(), [&](const Link& link) {
      return link.exists && link.to == id;
    });
    inputs = std::max(inputs, static_cast<int>(links) + tile.registers / kRegistersPerFile - 1);
  }
  return {static_cast<size_t>(std::min(inputs, kMostResults)),
          array.offers(ops[Op::load_indexed]) && array.offers(ops[Op::store_indexed]),
          array.offers(ops[Op::sel])};
}

void add_stats(RewriteStats& total, const RewriteStats& more) {
  total.rewrites += more.rewrites;
  for (const RewriteStats::Fired& fired : more.fired) {
    const auto same = std::find_if(total.fired.begin(), total.fired.end(), [&](const auto& known) {
      return known.rule->name == fired.rule->name && known.phase == fired.phase;
    });
    same == total.fired.end() ? total.fired.push_back(fired) : void(same->times += fired.times);
  }
}

class ProgramCompiler {
 public:
  ProgramCompiler(const Graph& input, const Rulebook& rules, const Array& array,
                  const CompileOptions& options, const ProgramOptions& program)
      : input_(input), rules_(rules), array_(array), options_(options), program_(program) {
    adopt_stated_latencies(array_.latencies, input);
  }

  CompiledProgram run() {
    const bool maps = options_.target == Target::mapped;
    const bool has_stages = maps && array_.capabilities.sequencer;
    const int unroll = program_.unroll.value_or(has_stages ? ProgramOptions::kAuto : 1);
    StageSearchOptions search{
        .plans = {limits_of(array_, *input_.ops), has_stages, unroll != 1, program_.reassociate},
        .effort = options_.map.effort};
    if (unroll != ProgramOptions::kAuto) search.unroll = unroll;
    const loops::Cfg unchanged(input_, profile(input_, options_));
    const loops::Planner planner(unchanged, search.plans);

    if (!has_stages && (!maps || search.unroll)) {
      const loops::Plan plan(planner.loops().size(), {.unroll = search.unroll.value_or(1)});
      return as_one_function(planner.transformed(plan, false));
    }
    StageLibrary library(rules_, array_, options_);
    const std::optional<Arrangement> best =
        search_arrangements(planner, unchanged, library, array_, search);
    if (best) return best->has_stages ? as_stages(*best, library) : as_one_function(best->cfg);
    if (search.unroll > 1) {
      return as_one_function(
          planner.transformed(loops::Plan(planner.loops().size(), {.unroll = unroll}), false));
    }
    CompiledProgram plain{compile(input_, rules_, array_, options_)};
    report_one_function(unchanged, plain);
    return plain;
  }

 private:
  RunOptions run_options() const { return {array_.latencies, options_.step_limit}; }

  /// The runs that the transformed program must agree with. Checks that it does.
  std::vector<Run> runs_for(const loops::Cfg& transformed) {
    const Graph graph = transformed.to_graph(false);
    std::vector<Run> runs = options_.runs;
    if (runs.empty()) runs = make_up_runs(input_);
    complete_runs(input_, runs, run_options());
    const auto failure = check_runs(graph, nullptr, runs, run_options()).failure;
    if (failure) {
      if (const auto own = check_runs(input_, nullptr, runs, run_options()).failure) {
        input_.fail(kNoNode, "the input fails the check: " + *own);
      }
      if (!program_.reassociate) {
        input_.fail(kNoNode, fmt::format("the result differs from the input: {}\ngraft's passes on "
                                         "loops are at fault",
                                         *failure));
      }
      notes_.push_back("with its float sums split, the program rounds differently (" + *failure +
                       "), so the result is checked against that program");
      std::erase_if(runs, [](const Run& each) { return each.expected->is_partial; });
      for (Run& each : runs) each.expected.reset();
      complete_runs(graph, runs, run_options());
    }
    for (const LoopEvent& event : transformed.events) {
      if (program_.trace) program_.trace(event);
    }
    return runs;
  }

  void report_one_function(const loops::Cfg& cfg, CompiledProgram& result) const {
    if (!result.compiled.mapped) return;
    loops::Cfg numbered = cfg;
    shape_loops(numbered);
    const loops::Structure structure(numbered);
    for (const loops::Loop& loop : structure.loops) numbered[loop.header].mark.depth = loop.depth;
    add_loop_reports(as_one_stage(numbered, false), result.compiled.graph, *result.compiled.mapped,
                     array_, 1, result.loops);
  }

  CompiledProgram as_one_function(const loops::Cfg& cfg) {
    CompileOptions options = options_;
    options.runs = runs_for(cfg);
    const bool indexed = limits_of(array_, *input_.ops).indexed;
    CompiledProgram result{compile(cfg.to_graph(indexed), rules_, array_, options)};
    result.compiled.ops_before = input_.op_count();
    result.compiled.notes.insert(result.compiled.notes.end(), notes_.begin(), notes_.end());
    report_one_function(cfg, result);
    return result;
  }

  CompiledProgram as_stages(const Arrangement& best, const StageLibrary& library) {
    const std::vector<Run> runs = runs_for(best.cfg);
    CompiledProgram result{{.graph = best.cut.sequencer.signature, .ops_before = input_.op_count()},
                           best.cut.sequencer};
    Compiled& compiled = result.compiled;
    Staged& staged = *result.staged;
    std::map<const StageLibrary::Entry*, uint32_t> numbers;
    std::vector<uint32_t> called;
    for (Staged::Block& block : staged.blocks) {
      for (Staged::Call& call : block.calls) {
        called.push_back(call.stage);
        const StageLibrary::Entry& entry = *best.entries[call.stage];
        const auto [number, is_new] =
            numbers.try_emplace(&entry, static_cast<uint32_t>(numbers.size()));
        call.stage = number->second;
        if (!is_new) continue;
        const Candidate& built = entry.candidates[0];
        staged.stages.push_back({built.graph, entry.mapped.mapping});
        staged.stages.back().graph.name = fmt::format("{}_stage{}", input_.name, call.stage);
        add_stats(compiled.stats, built.stats);
        compiled.unfused_ops += lower_control_flow(entry.source).op_count();
        library.trace(entry);
      }
    }
    check_stages(staged, array_);
    const CallCosts costs = call_costs(staged, array_);
    Verdict verdict = check_runs(staged, costs, runs, run_options());
    if (verdict.failure) blame_rules(best, runs, *verdict.failure);
    compiled.outcomes = std::move(verdict.outcomes);
    compiled.ops_after = staged.op_count();
    compiled.notes = library.notes;
    compiled.notes.insert(compiled.notes.end(), notes_.begin(), notes_.end());
    compiled.notes.erase(std::unique(compiled.notes.begin(), compiled.notes.end()),
                         compiled.notes.end());

    // A stage's measured cycles are shared among its uses as they were expected to be.
    std::vector<double> parts = expected_cycles(best, array_);
    if (!options_.runs.empty()) {
      std::vector<StageUse> uses;
      StagedInterpreter(staged, costs).run(runs[0].arguments, run_options(), &uses);
      std::vector<double> expected(uses.size());
      for (const uint32_t use : called) expected[numbers[best.entries[use]]] += parts[use] += 1e-9;
      for (const uint32_t use : called) {
        const uint32_t stage = numbers[best.entries[use]];
        parts[use] *= static_cast<double>(uses[stage].cycles) / expected[stage];
      }
    }
    double total = 1e-9;
    for (const uint32_t use : called) total += parts[use];
    for (const uint32_t use : called) {
      const StageLibrary::Entry& entry = *best.entries[use];
      add_loop_reports(best.cut.stages[use], staged.stages[numbers[&entry]].graph, entry.mapped,
                       array_, parts[use] / total, result.loops);
    }
    return result;
  }

  [[noreturn]] void blame_rules(const Arrangement& best, const std::vector<Run>& runs,
                                const std::string& failure) const {
    // A rule that is wrong in a stage is most often wrong in the whole too, where it can be named.
    CompileOptions options{.target = Target::predicate, .map = options_.map, .runs = runs};
    options.step_limit = options_.step_limit;
    compile(best.cfg.to_graph(false), rules_, array_, options);
    input_.fail(kNoNode, fmt::format("the result differs from the input: {}\nthe cut into stages, "
                                     "or the rewriting of one, is at fault",
                                     failure));
  }

  const Graph& input_;
  const Rulebook& rules_;
  Array array_;
  const CompileOptions& options_;
  const ProgramOptions& program_;
  std::vector<std::string> notes_;
};

}  // namespace

CompiledProgram compile_program(Graph input, const Rulebook& rules, const Array& array,
                                const CompileOptions& options, const ProgramOptions& program) {
  const bool has_stages = options.target == Target::mapped && array.capabilities.sequencer;
  const bool is_asked = program.unroll.value_or(1) != 1 || program.reassociate;
  if ((has_stages || is_asked) && loops::Cfg::can_hold(input)) {
    return ProgramCompiler(input, rules, array, options, program).run();
  }
  const bool is_control_flow = input.form == Form::control_flow;
  CompiledProgram plain{compile(std::move(input), rules, array, options)};
  if (is_asked) {
    plain.compiled.notes.push_back(
        is_control_flow ? "its loops stay as they are, as the function is very large or has an op "
                          "that cannot be copied"
                        : "its loops stay as they are, as only control-flow form can be unrolled");
  }
  return plain;
}

CallCosts call_costs(const Staged& staged, const Array& array) {
  if (!array.capabilities.sequencer) {
    staged.signature.fail(
        kNoNode, fmt::format("{} is in staged form, but the array {} has no sequencer; name one "
                             "that has with --arch",
                             staged.signature.name, array.name));
  }
  return {array.capabilities.sequencer->switch_cycles, array.ctrl_mem_items};
}

void check_stages(const Staged& staged, const Array& array) {
  call_costs(staged, array);
  for (const Stage& stage : staged.stages) check_mapping(stage.graph, stage.mapping, array);
}

}  // namespace graft
