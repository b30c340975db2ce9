#include <fmt/core.h>

#include <cassert>

#include "arch/explain.h"
#include "arch/hardware_sizes.h"
#include "driver/narrowing.h"
#include "driver/rewrite.h"
#include "driver/run_check.h"
#include "driver/stage_search.h"

namespace graft {
namespace {

/// For each cond_br that a run reaches, how often it is true.
std::vector<std::optional<double>> profile(const Graph& input, const CompileOptions& options) {
  if (options.runs_are_made_up) return {};  // their sizes are small, and say nothing of a user's
  assert(!options.runs.empty());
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

size_t most_results(const Array& array, const OpTable& ops) {
  // A return gets its values in one cycle, each over a link or from a register file.
  constexpr int kMostResults = 6;
  int inputs = 1;
  for (int id = 0; id < static_cast<int>(array.tiles.size()); ++id) {
    const Tile& tile = array.tiles[static_cast<size_t>(id)];
    if (!tile.exists || !tile.runs(ops[Op::return_value])) continue;
    const auto links = std::ranges::count_if(
        array.links, [&](const Link& link) { return link.exists && link.to == id; });
    inputs = std::max(inputs, static_cast<int>(links) + tile.registers / kRegistersPerFile - 1);
  }
  return static_cast<size_t>(std::min({inputs, kMostResults, HardwareSizes::of(array).results}));
}

bool has_indexed_accesses(const Array& array, const OpTable& ops) {
  return array.offers(ops[Op::load_indexed]) && array.offers(ops[Op::store_indexed]);
}

class ProgramCompiler {
 public:
  ProgramCompiler(const Graph& input, const Rulebook& rules, const Array& array,
                  const CompileOptions& options)
      : input_(input), rules_(rules), array_(array), options_(options) {}

  Compiled run() {
    const bool maps = options_.target == Target::mapped;
    const bool has_stages = maps && array_.capabilities.sequencer;
    const int unroll = options_.unroll.value_or(has_stages ? CompileOptions::kAutoUnroll : 1);
    const OpTable& ops = *input_.ops;
    const PassOptions allowed{.has_stages = has_stages,
                              .unrolls = unroll != 1,
                              .reassociates = options_.reassociate,
                              .indexed = has_indexed_accesses(array_, ops),
                              .selects = array_.offers(ops[Op::sel]),
                              .divides = divides_cheaply(array_),
                              .datapath = datapath_of(array_)};
    const Pipeline& pipeline = rules_.pipeline();
    StageSearchOptions search{.plans = {{most_results(array_, ops), allowed, pipeline.cut},
                                        pipeline.prepare,
                                        pipeline.plan},
                              .effort = options_.map.effort,
                              .run = [&](Program made) { return first_run(std::move(made)); },
                              .is_typical = !options_.runs_are_made_up};
    if (unroll != CompileOptions::kAutoUnroll) search.unroll = unroll;
    loops::Cfg unchanged(input_, profile(input_, options_));
    if (const auto& scratchpad = array_.scratchpad()) {
      unchanged.max_elements =
          std::min(unchanged.max_elements, scratchpad->words() * Scratchpad::kWordBytes);
    }
    const loops::Planner planner(unchanged, search.plans);

    if (!has_stages && (!maps || search.unroll)) {
      loops::LoopPlans plan = planner.unrolled(search.unroll.value_or(1));
      for (loops::LoopPlan& loop : plan) loop.packs = loop.chains = options_.packs;
      return as_one_function(planner.transformed(plan, false));
    }
    StageLibrary library(rules_, array_, options_);
    const std::vector<Arrangement> finalists =
        search_arrangements(planner, unchanged, library, array_, search);
    if (!finalists.empty()) return quickest(finalists, library);
    if (search.unroll > 1) {
      return as_one_function(planner.transformed(planner.unrolled(unroll), false));
    }
    return as_given(unchanged);
  }

 private:
  Compiled carry_out(const Arrangement& made, const StageLibrary& library) {
    if (made.has_stages) return as_stages(made, library);
    return made.plan.empty() ? as_given(made.cfg) : as_one_function(made.cfg);
  }

  Compiled quickest(std::span<const Arrangement> finalists, const StageLibrary& library) {
    CompileOptions untraced = options_;
    untraced.trace = {};
    std::optional<Compiled> best;
    size_t chosen = 0;
    for (size_t i = 0; i < finalists.size() && finalists.size() > 1; ++i) {
      try {
        Compiled made =
            ProgramCompiler(input_, rules_, array_, untraced).carry_out(finalists[i], library);
        if (best && made.cycles() >= best->cycles()) continue;
        best = std::move(made);
        chosen = i;
      } catch (const Error&) {
        if (i == 0) break;  // it fails again below, with its trace
      }
    }
    return best && !options_.trace ? std::move(*best) : carry_out(finalists[chosen], library);
  }

  Compiled as_given(const loops::Cfg& unchanged) const {
    Compiled plain = compile_one_stage(input_, rules_, array_, options_);
    report_one_function(unchanged, plain);
    return plain;
  }

  std::optional<Outcome> first_run(Program program) const {
    // A made-up run that keeps its stores may never end.
    const Run* first = options_.runs.data();
    if (options_.runs.empty() || (first->expected && first->expected->stores)) return std::nullopt;
    const Array array = array_for_runs(array_, options_);
    const Arguments& arguments = first->arguments;
    try {
      if (array.scratchpad()) lay_out_banks(program, array, arguments, options_.step_limit);
      return graft::run(program, array, arguments, options_.step_limit);
    } catch (const Error&) {
      return std::nullopt;  // the check will report it
    }
  }

  /// The check for what is made of the transformed program, which must itself pass it.
  RunCheck check_for(const loops::Cfg& transformed) {
    const Graph graph = transformed.to_graph(false);
    RunCheck check(input_, array_, options_);
    const auto promise = std::ranges::find(transformed.events, "interleave", &LoopEvent::pass);
    const bool is_promised = promise != transformed.events.end();
    if (!options_.reassociate && !(is_promised && options_.runs_are_made_up)) {
      check.require(Program(graph), [&] {
        return is_promised ? fmt::format("this run may break the promise of the loop on line {}",
                                         promise->line)
                           : "graft's passes on loops are at fault";
      });
    } else if (const auto failure = check.fault_of(graph)) {
      check.adopt(graph);
      notes_.push_back(fmt::format("{} ({}), so the result is checked against that program",
                                   options_.reassociate
                                       ? "with its float sums split, the program rounds differently"
                                       : "a made-up input breaks a loop's promise, and gives "
                                         "another result with its trips as lanes",
                                   *failure));
    }
    return check;
  }

  void report_one_function(const loops::Cfg& cfg, Compiled& result) const {
    if (options_.target != Target::mapped) return;
    loops::Cfg numbered = cfg;
    shape_loops(numbered);
    const loops::Structure structure(numbered);
    for (const loops::Loop& loop : structure.loops) numbered[loop.header].mark.depth = loop.depth;
    add_loop_reports(as_one_stage(numbered, false), result.program.stages()[0], result.lower_bound,
                     array_, 1, result.loops);
  }

  Compiled as_one_function(const loops::Cfg& cfg) {
    CompileOptions options = options_;
    options.runs = check_for(cfg).runs();
    const bool indexed = has_indexed_accesses(array_, *input_.ops);
    Compiled result = compile_one_stage(cfg.to_graph(indexed), rules_, array_, options, cfg.events);
    result.ops_before = input_.op_count();
    result.notes.insert(result.notes.end(), notes_.begin(), notes_.end());
    report_one_function(cfg, result);
    return result;
  }

  Compiled as_stages(const Arrangement& best, const StageLibrary& library) {
    const RunCheck check = check_for(best.cfg);
    Compiled compiled{Program(), {Target::mapped, best.cfg.events}, input_.op_count()};
    compiled.lower_bound = 1;
    std::map<const StageLibrary::Entry*, uint32_t> numbers;
    Staged staged = assembled(best, numbers);
    std::vector<uint32_t> called;
    for (const Staged::Block& block : best.cut.sequencer.blocks) {
      for (const Staged::Call& call : block.calls) {
        called.push_back(call.stage);
        const StageLibrary::Entry& entry = *best.entries[call.stage];
        if (numbers[&entry] < compiled.recipe.stages.size()) continue;
        add_stats(compiled.stats, entry.candidates[0].stats);
        compiled.unfused_ops += lower_control_flow(entry.source).op_count();
        compiled.lower_bound = std::max(compiled.lower_bound, entry.mapped.lower_bound);
        compiled.recipe.stages.push_back({entry.source, entry.candidates[0].variant});
      }
    }
    Program& program = compiled.program = Program(std::move(staged));
    assert(compiled.recipe.stages.size() == program.stages().size());
    assert(compiled.lower_bound <= program.ii() || program.stages().empty());
    settle_on_array(program, array_);
    if (options_.trace)
      replay(compiled.recipe, rules_, array_, options_.trace, options_.trace_loops);
    check.finish(compiled, [&] {
      // A rule that is wrong in a stage is most often wrong in the whole too, where it can be
      // named.
      compile_one_stage(best.cfg.to_graph(false), rules_, array_,
                        {Target::predicate, options_.map, check.runs(), options_.step_limit});
      return "the cut into stages, or the rewriting of one, is at fault";
    });
    compiled.notes = library.notes;
    compiled.notes.insert(compiled.notes.end(), notes_.begin(), notes_.end());
    compiled.notes.erase(std::unique(compiled.notes.begin(), compiled.notes.end()),
                         compiled.notes.end());

    // A stage's measured cycles are shared among its uses as they were expected to be.
    std::vector<double> parts = expected_cycles(best, array_);
    if (!options_.runs_are_made_up && compiled.cycles() != 0) {
      std::vector<StageUse> uses;
      graft::run(program, check.array(), check.runs()[0].arguments, options_.step_limit, &uses);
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
      add_loop_reports(best.cut.stages[use], program.stages()[numbers[&entry]],
                       entry.mapped.lower_bound, array_, parts[use] / total, compiled.loops);
    }
    return compiled;
  }

  const Graph& input_;
  const Rulebook& rules_;
  const Array& array_;
  const CompileOptions& options_;
  std::vector<std::string> notes_;
};

std::string limit_of(const Graph& graph, const Array& array, int ii_bound_found) {
  if (ii_bound_found <= 1) return "none";
  const IIBound bound = ii_bound(graph, array);
  if (bound.recurrence >= ii_bound_found) {
    const std::vector<RecurrenceStep> cycle = critical_recurrence(graph, array.latencies);
    const bool through_memory = std::any_of(
        cycle.begin(), cycle.end(),
        [](const RecurrenceStep& step) { return step.edge == RecurrenceStep::Edge::memory; });
    return through_memory ? "memory dependence" : "recurrence";
  }
  if (bound.resource < ii_bound_found) return "placement";
  if (graph.op_count() > static_cast<size_t>(array.tile_count() * (ii_bound_found - 1))) {
    return fmt::format("{} ops", graph.op_count());
  }
  // The unit that the fewest tiles have.
  const OpInfo* scarce = nullptr;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const OpInfo& op = graph.info(id);
    if (!op.units.empty() &&
        (scarce == nullptr || tiles_for(array, op) < tiles_for(array, *scarce))) {
      scarce = &op;
    }
  }
  return "unit " + scarce->units[0];
}

}  // namespace

Compiled plan_and_compile(const Graph& input, const Rulebook& rules, const Array& array,
                          const CompileOptions& options) {
  return ProgramCompiler(input, rules, array, options).run();
}

void add_loop_reports(const loops::StageCode& code, const Stage& stage, int lower_bound,
                      const Array& array, double share, std::vector<LoopReport>& rows) {
  const LoopReport whole{.stage = stage.graph.name,
                         .line = code.line,
                         .ii = stage.mapping.ii,
                         .ii_bound = lower_bound,
                         .limit = limit_of(stage.graph, array, lower_bound),
                         .share = share};
  const auto add = [&](const loops::LoopMark& mark, uint32_t line, double part) {
    constexpr const char* kParts[] = {"", "remainder", "fallback"};
    LoopReport& row = rows.emplace_back(whole);
    row.line = line;
    row.depth = mark.depth;
    row.unroll = mark.unroll;
    row.part = kParts[static_cast<size_t>(mark.role)];
    row.share *= part;
  };
  double trips = 0;
  for (const auto& loop : code.loops) trips += loop.trips;
  for (const auto& loop : code.loops) {
    add(loop.mark, loop.line,
        trips > 0 ? loop.trips / trips : 1.0 / static_cast<double>(code.loops.size()));
  }
  if (!code.loops.empty()) return;
  if (code.around.id < 0) return rows.push_back(whole);
  add(code.around, code.around_line, 1);
  if (rows.back().part.empty()) rows.back().part = "steps";
}

}  // namespace graft
