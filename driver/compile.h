// The main job: bring any form to predicate form, fuse, map, and compare the result with the input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arch/mapper.h"
#include "driver/placed.h"
#include "driver/rulebook.h"
#include "engine/rewrite/rewrite.h"
#include "flow/passes.h"
#include "interp/run.h"

namespace graft {

struct CompileOptions {
  Target target = Target::mapped;
  MapOptions map;
  std::vector<Run> runs;  // if empty, inputs are made up
  uint64_t step_limit = kDefaultStepLimit;
  std::function<void(const RewriteEvent&)> trace;  // of the rewrites that led to the result
  bool reports_sets = false;                       // which fuses the graph again for each set
  LoopTrace trace_loops;
  /// For a caller with many graphs: no passes on loops, no unfused graph, and a shorter search.
  bool quick = false;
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

struct Compiled {
  Graph graph;
  std::optional<MapResult> mapped;
  std::optional<Placed> placed;  // steering form on an array with `steering`; `graph` is its graph
  size_t ops_before = 0;         // of the input, in its own form
  size_t unfused_ops = 0;        // of the input in predicate form, before any rule
  size_t ops_after = 0;
  std::optional<int> unfused_ii;  // without any fusion, the user's too, if that maps
  RewriteStats stats;
  std::vector<SetReport> sets;     // those that the result uses, in order, if asked for
  std::vector<Outcome> outcomes;   // of the result, for each run; none if no input gave a full run
  std::vector<std::string> notes;  // for stderr
};

/// The result agrees with the runs, and a mapping has passed the legality check. Otherwise throws
/// an Error, which names the first rewrite at fault if there is one.
Compiled compile(Graph input, const Rulebook& rules, const Array& array,
                 const CompileOptions& options = {});

}  // namespace graft
