// Puts steering graphs on an array that has `steering`, and checks and measures the result.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "arch/array.h"
#include "arch/spatial/loop_pace.h"
#include "engine/analysis/alias_sets.h"
#include "interp/run.h"

namespace graft {

struct PlaceOptions {
  double effort = 1;  // scales every step budget
  uint64_t step_limit = kDefaultStepLimit;
};

struct PlacedReport {
  size_t tile_ops = 0;  // those that take a tile's unit
  size_t flow_ops = 0;  // buffers included
  size_t buffers = 0;
  size_t links = 0;             // that carry a value
  bool deadlock_free = false;   // shown for all inputs; otherwise only the runs vouch for it
  std::vector<LoopPace> loops;  // those that the runs iterate, in the order of the text
};

struct Placed {
  Graph graph;      // with its buffers
  Mapping mapping;  // it has no II and no times, and its hops are all links
  size_t candidate = 0;
  PlacedReport report;
  std::vector<Outcome> outcomes;  // for each run; only `place_and_check` fills them
};

/// Places the one of these legalized steering graphs that takes the fewest cycles on `runs`, which
/// may be empty. The result has passed `check_placed`, but has not been compared with the runs.
/// Throws an Error, with the words "does not fit" if every graph is too large.
Placed place_best(std::span<const Graph> candidates, const Array& array, std::span<const Run> runs,
                  const PlaceOptions& options = {});

/// Legalizes and places a steering graph as it is, but for buffers. The result agrees with `runs`,
/// or with the graph on made-up inputs if there are none. Otherwise throws an Error.
Placed place_and_check(Graph graph, const Array& array, std::vector<Run> runs = {},
                       const PlaceOptions& options = {});

/// Throws an Error that names the op, unless the placement and its routes fit the array.
void check_placed(const Graph& graph, const Mapping& mapping, const Array& array);

/// Measures a legal placement, on made-up inputs if `runs` is empty.
PlacedReport report_placed(const Graph& graph, const Mapping& mapping, const Array& array,
                           std::span<const Run> runs = {}, const PlaceOptions& options = {});

}  // namespace graft
