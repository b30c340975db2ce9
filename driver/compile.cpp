#include "driver/compile.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "arch/fit.h"
#include "driver/candidates.h"
#include "driver/narrowing.h"
#include "driver/rewrite.h"
#include "driver/run_check.h"
#include "driver/stage_search.h"
#include "engine/analysis/clocks.h"

namespace graft {
namespace {

/// After the first few candidates, more are mapped only while their ops sum to less than this.
constexpr size_t kAlwaysMapped = 2;
constexpr double kOpsToMap = 400;

/// What decides between candidates of one II.
std::pair<int, size_t> size_of(const Candidate& candidate) {
  return {candidate.overrides, candidate.ops};
}

int highest_ii_below(double pace, bool or_equal) {
  return static_cast<int>(or_equal ? std::floor(pace) : std::ceil(pace) - 1);
}

void set_mapping(Compiled& compiled, Graph graph, MapResult mapped) {
  assert(mapped.lower_bound <= mapped.mapping.ii);
  compiled.program = Program(std::move(graph), std::move(mapped.mapping));
  compiled.lower_bound = mapped.lower_bound;
  compiled.schedule_length = mapped.length;
}

/// Maps the candidates from the most promising on, each only if it can still beat the best.
size_t map_best(std::span<const Candidate> candidates, const Array& array, MapOptions options,
                Compiled& compiled) {
  std::optional<Error> first_failure;
  MapResult mapped;
  size_t best = 0;
  size_t tried = 0;
  double ops_left = kOpsToMap * options.effort;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Candidate& candidate = candidates[i];
    if (mapped.found()) {
      const bool smaller = size_of(candidate) < size_of(candidates[best]);
      options.useful_ii = highest_ii_below(mapped.pace(), smaller);
      options.max_ii = candidate.unfused ? 0 : options.useful_ii;
      if (!candidate.unfused && candidate.ii_bound > options.max_ii) continue;
    }
    if (!candidate.unfused && ++tried > kAlwaysMapped && ops_left < 0) continue;
    ops_left -= static_cast<double>(candidate.ops);
    try {
      MapResult result = map_graph(candidate.graph, array, options);
      if (!result.found()) continue;
      if (candidate.unfused) compiled.unfused_ii = result.mapping.ii;
      if (!mapped.found() || std::pair(result.pace(), size_of(candidate)) <
                                 std::pair(mapped.pace(), size_of(candidates[best]))) {
        mapped = std::move(result);
        best = i;
      }
    } catch (const Error& error) {
      if (!first_failure) first_failure = error;
    }
  }
  if (!mapped.found()) throw Error(first_failure.value());
  set_mapping(compiled, candidates[best].graph, std::move(mapped));
  return best;
}

size_t place_best(std::span<const Graph> graphs, const Array& array, const RunCheck& check,
                  const CompileOptions& options, Compiled& compiled) {
  BestLayout best =
      lay_out_best(graphs, array, check.runs(), options.map.effort, options.step_limit);
  compiled.program = Program(std::move(best.stage.graph), std::move(best.stage.mapping));
  compiled.placed = std::move(best.report);
  return best.candidate;
}

/// With the user's rules in every candidate, the graph without any fusion is mapped on its own.
std::optional<int> ii_if_mapped(const Graph& graph, const Array& array, MapOptions options) {
  options.prove = false;
  try {
    return map_graph(graph, array, options).mapping.ii;
  } catch (const Error&) {
    return std::nullopt;
  }
}

size_t lowered_ops(const Graph& input) {
  Graph lowered = lower_control_flow(input);
  rewrite(lowered, {input.ops});  // drops what nothing uses
  legalize(lowered);
  return lowered.op_count();
}

/// Says which step first made the graph differ from its runs.
std::string find_culprit(const CandidateBuilder& builder, const Variant& variant,
                         const RunCheck& check) {
  const auto fails_after = [&](uint64_t rewrites) {
    return check.fault_of(builder.fuse(variant, rewrites).graph).has_value();
  };
  if (fails_after(0)) {
    return variant.loop_passes.empty()
               ? "graft's conversion to predicate form is at fault"
               : "graft's passes on loops, or its conversion to predicate form, are at fault";
  }
  const uint64_t all = builder.fuse(variant).stats.rewrites;
  if (!fails_after(all)) return "graft's own conversion of the fused graph is at fault";
  const uint64_t wrong = first_rewrite(all, fails_after);
  std::string shown;
  builder.fuse(variant, wrong, [&](const RewriteEvent& event) {
    shown = fmt::format("rule '{}' ({}), at line {}:\n{}=>\n{}", event.rule.name,
                        event.rule.place.text(), event.line, event.before, event.after);
  });
  shown.pop_back();
  return fmt::format("the first rewrite at fault is number {} of {}, by {}", wrong, all, shown);
}

}  // namespace

Target usual_target(const Array& array) {
  return array.capabilities.steering ? Target::steering : Target::mapped;
}

Compiled compile_one_stage(Graph input, const Rulebook& rules, const Array& array,
                           const CompileOptions& options, std::vector<LoopEvent> plan) {
  Compiled compiled{.program = Program(), .ops_before = input.op_count()};
  if (std::string note = upgrade(input, rules.user_rules()); !note.empty())
    compiled.notes.push_back(std::move(note));
  if (input.form == Form::steering && options.target != Target::steering) {
    input.fail(kNoNode,
               "this graph is in steering form, which graft cannot turn back; modulo "
               "mapping needs predicate form");
  }
  verify_clocks(input);

  const CandidateBuilder builder(input, rules, array, options);
  std::vector<Candidate> candidates = builder.candidates(compiled.notes);
  const RunCheck check(input, array, options);
  size_t best = 0;
  if (options.target == Target::mapped) {
    best = map_best(candidates, array, options.map, compiled);
    if (rules.has_user_rules() && !options.quick) {
      compiled.unfused_ii = ii_if_mapped(builder.build_unfused().graph, array, options.map);
    }
  } else if (options.target == usual_target(array)) {
    std::vector<Graph> graphs;
    for (Candidate& candidate : candidates) graphs.push_back(std::move(candidate.graph));
    best = place_best(graphs, array, check, options, compiled);
  } else {
    compiled.program = Program(std::move(candidates[best].graph));
  }
  settle_on_array(compiled.program, array);

  assert(compiled.program.is_on_array() || options.target != Target::mapped);
  const Variant& variant = candidates[best].variant;
  if (!variant.unused.empty()) {
    compiled.notes.push_back(
        fmt::format("{} gets a lower II if {} is not applied wherever it matches", input.name,
                    fmt::join(variant.unused, " or ")));
  }
  compiled.recipe = {options.target, std::move(plan), {{input, variant}}};
  if (options.trace) replay(compiled.recipe, rules, array, options.trace, options.trace_loops);
  check.finish(compiled, [&] { return find_culprit(builder, variant, check); });
  if (options.reports_sets) compiled.sets = builder.report_sets(variant);
  compiled.unfused_ops =
      input.form == Form::control_flow ? lowered_ops(input) : compiled.ops_before;
  compiled.stats = std::move(candidates[best].stats);
  return compiled;
}

/// Of an input whose integers suit the array.
static Compiled compile_narrowed(Graph input, const Rulebook& rules, const Array& array,
                                 const CompileOptions& options) {
  const bool has_stages = options.target == Target::mapped && array.capabilities.sequencer;
  const bool is_asked = options.unroll.value_or(1) != 1 || options.reassociate;
  if ((has_stages || is_asked) && loops::Cfg::can_hold(input)) {
    return plan_and_compile(input, rules, array, options);
  }
  const bool is_control_flow = input.form == Form::control_flow;
  Compiled compiled = compile_one_stage(std::move(input), rules, array, options);
  if (is_asked) {
    compiled.notes.emplace_back(
        is_control_flow ? "its loops stay as they are, as the function is very large or has an op "
                          "that cannot be copied"
                        : "its loops stay as they are, as only control-flow form can be unrolled");
  }
  return compiled;
}

Compiled compile(const Graph& input, const Rulebook& rules, const Array& given_array,
                 const CompileOptions& given_options) {
  Array array = given_array;
  adopt_stated_latencies(array.latencies, input);
  CompileOptions options = given_options;
  options.runs_are_made_up |= options.runs.empty();
  Graph narrowed = input;
  const std::optional<RewriteStats> fused =
      narrow_input(narrowed, rules, array, {.trace = options.trace}, options.trace_loops);
  if (fused) {
    const RunCheck check(input, array, options);
    check.require(Program(narrowed), [&] {
      return fused->last ? fmt::format("rule '{}', or graft's narrowing of integers, is at fault",
                                       fused->last->name)
                         : "graft's narrowing of integers is at fault";
    });
    options.runs = check.runs();
  }
  Compiled compiled = compile_narrowed(std::move(narrowed), rules, array, options);
  compiled.ops_before = input.op_count();
  if (fused) add_stats(compiled.stats, *fused);
  if (options.measures_usage && compiled.program.is_on_array() && compiled.cycles() != 0 &&
      input.form != Form::steering && !input.older_dialect) {
    compiled.usage = measure_usage(input, compiled.program, array_for_runs(array, options),
                                   compiled.first_input, options.step_limit);
  }
  return compiled;
}

Compiled map_and_check(const Graph& input, const Array& array, const CompileOptions& options) {
  const bool places = input.form == Form::steering && array.capabilities.steering;
  if (input.form != Form::predicate && !places) {
    input.fail(kNoNode, fmt::format("{} is in {} form, and modulo mapping needs predicate form{}",
                                    input.name, form_name(input.form),
                                    input.form == Form::control_flow
                                        ? "; 'graft compile' converts and maps it"
                                        : ""));
  }
  verify_clocks(input);
  const RunCheck check(input, array, options);
  Compiled compiled{.program = Program(), .ops_before = input.op_count()};
  compiled.unfused_ops = compiled.ops_before;
  Graph graph = input;
  if (places) {
    legalize(graph);
    place_best({&graph, 1}, array, check, options, compiled);
  } else {
    legalize(graph, array);
    set_mapping(compiled, graph, map_graph(graph, array, options.map));
  }
  settle_on_array(compiled.program, array);
  check.finish(compiled, [] { return "graft's mapping is at fault"; });
  return compiled;
}

std::vector<Graph> replay(const Recipe& recipe, const Rulebook& rules, const Array& array,
                          const RewriteTrace& trace, const LoopTrace& trace_loops) {
  if (trace_loops) std::ranges::for_each(recipe.plan, trace_loops);
  std::vector<Graph> graphs;
  for (const StageRecipe& stage : recipe.stages) {
    const CandidateBuilder builder(stage.source, rules, array, {recipe.target});
    graphs.push_back(builder.build(stage.variant, trace, trace_loops).graph);
  }
  return graphs;
}

}  // namespace graft
