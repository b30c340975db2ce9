// Puts steering graphs on an array that has `steering`, and measures the result.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "arch/array.h"
#include "arch/spatial/loop_pace.h"
#include "engine/graph/staged.h"
#include "interp/run.h"

namespace graft {

struct PlacedReport {
  size_t tile_ops = 0;  // those that take a tile's unit
  size_t flow_ops = 0;  // buffers included
  size_t buffers = 0;
  size_t links = 0;             // that carry a value
  bool deadlock_free = false;   // shown for all inputs; otherwise only the runs vouch for it
  std::vector<LoopPace> loops;  // those that the runs iterate, in the order of the text
};

struct BestLayout {
  Stage stage;  // the graph has its buffers; the mapping has no II and no times, and only links
  size_t candidate = 0;
  PlacedReport report;
};

/// Places the one of these legalized steering graphs that takes the fewest cycles on `runs`, which
/// may be empty. `effort` scales every step budget. Throws an Error, with the words "does not fit"
/// if every graph is too large.
BestLayout lay_out_best(std::span<const Graph> candidates, const Array& array,
                        std::span<const Run> runs, double effort, uint64_t step_limit);

/// Throws an Error that names the op, unless the placement and its routes fit the array.
void check_placed(const Graph& graph, const Mapping& mapping, const Array& array);

/// Measures a legal placement.
PlacedReport report_placed(const Graph& graph, const Mapping& mapping, const Array& array,
                           std::span<const Run> runs);

}  // namespace graft
