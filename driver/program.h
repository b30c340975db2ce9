// What is done with a program on an array, whichever form it is in.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "arch/array.h"
#include "arch/needs.h"
#include "arch/spatial/pace.h"
#include "dialect/module.h"
#include "engine/graph/program.h"
#include "interp/staged.h"

namespace graft {

Program program_of(const Function& function);
/// Makes it the function's code. The header and the text around it stay.
void set_program(Function& function, const Program& program);
/// Throws an Error for staged form, which nothing can rewrite.
void refuse_staged(const Function& function);

/// The name of the shipped array that can run its form; empty for the default array.
std::string usual_array(const Program& program);

/// Throws an Error unless the program is legal on the array, or is on none. Gives its mapping what
/// only the array knows: the link ids, and the depth of queues.
void settle_on_array(Program& program, const Array& array);

/// How the interpreter models the array.
RunOptions run_options(const Array& array, uint64_t step_limit = kDefaultStepLimit);

/// `uses`, if given, gets an entry for each stage that a sequencer calls.
Outcome run(const Program& program, const Array& array, const Arguments& arguments,
            uint64_t step_limit = kDefaultStepLimit, std::vector<StageUse>* uses = nullptr,
            Activity* activity = nullptr);
Verdict check_runs(const Program& program, const Array& array, std::span<const Run> runs,
                   uint64_t step_limit = kDefaultStepLimit);

/// Of a program that is on an array.
Needs needs_of(const Program& program);

// What a run gets out of an array, in figures that count only work that was done.

struct Usage {
  /// The source's accesses that acted, and its arithmetic whose result was stored or returned.
  /// Addresses, the tests of branches, constants and conversions do not count.
  uint64_t useful_ops = 0;
  /// For each unit that acted on valid operands, in which share of its tiles' cycles it did.
  std::vector<std::pair<std::string, double>> unit_shares;
  /// A guess at the cycles of a small scalar core; 0 unless the source is control flow.
  uint64_t scalar_cycles = 0;
};

/// Runs both. `source` is in control-flow or predicate form, and `program` on the array.
Usage measure_usage(const Graph& source, const Program& program, const Array& array,
                    const Arguments& arguments, uint64_t step_limit);

/// The cycles to load a mapped or staged program, at one control word, constant or row of the
/// sequencer in each.
size_t configuration_cycles(const Program& program, const Array& array);

// Puts steering graphs on an array that has `steering`, and measures the result.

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
