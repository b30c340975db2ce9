// The main job: bring any form to predicate form, fuse, map, and compare the result with the input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arch/mapper.h"
#include "driver/program.h"
#include "driver/recipe.h"
#include "driver/rulebook.h"

namespace graft {

using RewriteTrace = std::function<void(const RewriteEvent&)>;

struct CompileOptions {
  static constexpr int kAutoUnroll = 0;
  static constexpr int kMaxUnroll = 64;

  Target target = Target::mapped;
  MapOptions map;
  std::vector<Run> runs;  // if empty, inputs are made up
  uint64_t step_limit = kDefaultStepLimit;
  /// Copies of each innermost loop's body. If unset, kAutoUnroll with a sequencer and else 1.
  std::optional<int> unroll;
  bool reassociate = false;  // float sums may be split too, which changes their rounding
  RewriteTrace trace;        // these two see what led to the result, even if it fails its check
  LoopTrace trace_loops;
  bool reports_sets = false;  // which fuses the graph again for each set
  /// For a caller with many graphs: no passes on loops, no unfused graph, and a shorter search.
  bool quick = false;
  bool runs_are_made_up = false;  // so their arrays need not fit a scratchpad
  bool packs = false;  // narrow loads wherever that is right, with a fixed `unroll` and no stages
  bool measures_usage = false;  // which takes two more runs
};

/// The graph after one shipped set, and those before it.
struct SetReport {
  std::string name;
  size_t ops = 0;
  int ii_bound = 0;   // 0 if the array cannot run the graph
  bool paid = false;  // it lowered the bound, or at an equal bound the number of ops
  size_t ops_before = 0;
  int ii_bound_before = 0;
};

/// One loop of the result, or a stage without any.
struct LoopReport {
  std::string stage;
  uint32_t line = 0;  // in the source
  int depth = 0;      // 1 for an outermost loop of the source; 0 for code without a loop
  int unroll = 1;
  /// Empty for the loop itself; "remainder" of an unrolled loop; "fallback", for when a test that
  /// was moved out comes out the unlikely way; or "steps": straight code that each trip calls.
  std::string part;
  int ii = 0;
  int ii_bound = 0;
  std::string limit;  // what sets the bound, in a few words
  double share = 0;   // of the cycles of the first run, or of the expected ones without a run
};

/// A program, how it was made, and what is known of it. Counts are sums over its stages.
struct Compiled {
  Program program;
  Recipe recipe;
  size_t ops_before = 0;          // of the input, in its own form
  size_t unfused_ops = 0;         // of the input in predicate form, before any rule
  int lower_bound = 0;            // on `program.ii()`
  int schedule_length = 0;        // of a single stage: from the first op of a round to its return
  std::optional<int> unfused_ii;  // without any fusion, the user's too, if that maps
  RewriteStats stats;
  std::vector<SetReport> sets;         // those that the result uses, in order, if asked for
  std::vector<LoopReport> loops;       // if they were planned: with a sequencer, or for unrolling
  std::optional<PlacedReport> placed;  // of placed form
  std::vector<Outcome> outcomes;       // for each run; none if no input gave a full run
  Arguments first_input;               // of the first of them
  std::optional<Usage> usage;          // in that run, if asked for
  std::vector<std::string> notes;      // for stderr

  bool is_optimal() const { return program.ii() == lower_bound; }
  /// Of the cycles.
  double share_of(const Stage& stage) const {
    double share = loops.empty() ? 1 : 0;
    for (const LoopReport& loop : loops) share += loop.stage == stage.graph.name ? loop.share : 0;
    return share;
  }
  /// Of the first run; 0 if that did not end.
  uint64_t cycles() const {
    return outcomes.empty() || outcomes[0].is_partial ? 0 : outcomes[0].steps;
  }
};

/// Steering form on an array that has `steering`, and otherwise mapped form.
Target usual_target(const Array& array);

/// The array decides whether the result has stages, and whether steering form is placed. The result
/// agrees with the runs, and its mappings have passed the legality check. Otherwise throws an
/// Error, which names the first rewrite at fault if there is one.
Compiled compile(const Graph& input, const Rulebook& rules, const Array& array,
                 const CompileOptions& options = {});

/// Legalizes a dataflow graph and maps or places it without rewriting, so the recipe is empty. The
/// result is checked as that of `compile` is.
Compiled map_and_check(const Graph& input, const Array& array, const CompileOptions& options = {});

/// Makes the graphs of the stages again, up to their mapping, and shows each step.
std::vector<Graph> replay(const Recipe& recipe, const Rulebook& rules, const Array& array,
                          const RewriteTrace& trace = {}, const LoopTrace& trace_loops = {});

}  // namespace graft
