#include "driver/compile.h"

#include <fmt/core.h>

#include <algorithm>

#include "arch/latencies.h"
#include "arch/legality.h"
#include "driver/candidates.h"
#include "driver/rewrite.h"
#include "engine/analysis/verifier.h"
#include "engine/graph/legalize.h"
#include "interp/made_up.h"

namespace graft {
namespace {

/// After the first few candidates, more are mapped only while their ops sum to less than this.
constexpr size_t kAlwaysMapped = 2;
constexpr double kOpsToMap = 400;

/// What decides between candidates of one II.
std::pair<int, size_t> size_of(const Candidate& candidate) {
  return {candidate.liberties, candidate.ops};
}

/// Maps the candidates from the most promising on, each only if it can still beat the best.
size_t map_best(std::span<const Candidate> candidates, const Array& array, MapOptions options,
                Compiled& compiled) {
  options.prove = false;
  std::optional<Error> first_failure;
  size_t best = 0;
  size_t tried = 0;
  double ops_left = kOpsToMap * options.effort;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Candidate& candidate = candidates[i];
    if (compiled.mapped) {
      const bool smaller = size_of(candidate) < size_of(candidates[best]);
      options.max_ii = candidate.unfused ? 0 : compiled.mapped->mapping.ii - (smaller ? 0 : 1);
      if (!candidate.unfused && candidate.ii_bound > options.max_ii) continue;
    }
    if (!candidate.unfused && ++tried > kAlwaysMapped && ops_left < 0) continue;
    ops_left -= static_cast<double>(candidate.ops);
    try {
      MapResult result = map_graph(candidate.graph, array, options);
      if (!result.found()) continue;
      if (candidate.unfused) compiled.unfused_ii = result.mapping.ii;
      if (!compiled.mapped ||
          std::pair(result.mapping.ii, size_of(candidate)) <
              std::pair(compiled.mapped->mapping.ii, size_of(candidates[best]))) {
        compiled.mapped = std::move(result);
        best = i;
      }
    } catch (const Error& error) {
      if (!first_failure) first_failure = error;
    }
  }
  if (!compiled.mapped) throw Error(*first_failure);
  return best;
}

/// Spends the effort of a proof only on the graph that was chosen.
void prove_ii(const Graph& graph, const Array& array, MapOptions options, MapResult& mapped) {
  if (mapped.optimal || !options.prove) return;
  options.max_ii = mapped.mapping.ii;
  if (MapResult proved = map_graph(graph, array, options); proved.found())
    mapped = std::move(proved);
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
[[noreturn]] void blame(const Graph& input, const CandidateBuilder& builder,
                        const Candidate& chosen, std::span<const Run> runs,
                        const RunOptions& options, const std::string& failure) {
  const auto fault_of = [&](const Graph& graph) {
    return check_runs(graph, nullptr, runs, options).failure;
  };
  if (const auto own = fault_of(input)) input.fail(kNoNode, "the input fails the check: " + *own);
  const auto after = [&](uint64_t rewrites) { return builder.fuse(chosen.recipe, rewrites); };
  const uint64_t all = after(UINT64_MAX).stats.rewrites;
  std::string culprit = "graft's own conversion of the fused graph is at fault";
  if (fault_of(after(0).graph)) {
    culprit = chosen.recipe.loop_passes.empty()
                  ? "graft's conversion to predicate form is at fault"
                  : "graft's passes on loops, or its conversion to predicate form, are at fault";
  } else if (fault_of(after(all).graph)) {
    uint64_t right = 0;
    uint64_t wrong = all;
    while (wrong - right > 1) {
      const uint64_t middle = right + (wrong - right) / 2;
      (fault_of(after(middle).graph) ? wrong : right) = middle;
    }
    std::string shown;
    builder.fuse(chosen.recipe, wrong, [&](const RewriteEvent& event) {
      shown = fmt::format("rule '{}' ({}), at line {}:\n{}=>\n{}", event.rule.name,
                          event.rule.place.text(), event.line, event.before, event.after);
    });
    shown.pop_back();
    culprit =
        fmt::format("the first rewrite at fault is number {} of {}, by {}", wrong, all, shown);
  }
  input.fail(kNoNode, fmt::format("the result differs from the input: {}\n{}", failure, culprit));
}

}  // namespace

Compiled compile(Graph input, const Rulebook& rules, const Array& given_array,
                 const CompileOptions& options) {
  Array array = given_array;
  adopt_stated_latencies(array.latencies, input);
  Compiled compiled{.graph = Graph(), .ops_before = input.op_count()};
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

  const RunOptions run_options{array.latencies, options.step_limit};
  std::vector<Run> runs = options.runs;
  if (runs.empty()) runs = make_up_runs(input);
  complete_runs(input, runs, run_options);

  size_t best = 0;
  const Mapping* mapping = nullptr;
  if (options.target == Target::steering && array.capabilities.steering) {
    std::vector<Graph> graphs;
    for (const Candidate& candidate : candidates) graphs.push_back(candidate.graph);
    const Placed& placed = compiled.placed.emplace(
        place_best(graphs, array, runs, {options.map.effort, options.step_limit}));
    best = placed.candidate;
    candidates[best].graph = placed.graph;
    mapping = &placed.mapping;
  } else if (options.target == Target::mapped) {
    best = map_best(candidates, array, options.map, compiled);
    prove_ii(candidates[best].graph, array, options.map, compiled.mapped.value());
    mapping = &compiled.mapped.value().mapping;
    check_mapping(candidates[best].graph, *mapping, array);
    if (rules.has_user_rules() && !options.quick) {
      compiled.unfused_ii = ii_if_mapped(builder.build_unfused().graph, array, options.map);
    }
  }
  Candidate& chosen = candidates[best];
  if (options.trace) builder.build(chosen.recipe, options.trace);

  Verdict verdict = check_runs(chosen.graph, mapping, runs, run_options);
  if (verdict.failure) blame(input, builder, chosen, runs, run_options, *verdict.failure);

  compiled.outcomes = std::move(verdict.outcomes);
  if (options.reports_sets) compiled.sets = builder.report_sets(chosen.recipe);
  compiled.unfused_ops =
      input.form == Form::control_flow ? lowered_ops(input) : compiled.ops_before;
  compiled.ops_after = chosen.graph.op_count();
  compiled.stats = std::move(chosen.stats);
  compiled.graph = std::move(chosen.graph);
  return compiled;
}

}  // namespace graft
