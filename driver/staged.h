// Compiles a whole program: transforms its loops and, on an array with a sequencer, cuts it into
// stages.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/compile.h"
#include "engine/graph/staged.h"
#include "flow/passes.h"
#include "interp/staged.h"

namespace graft {

struct ProgramOptions {
  static constexpr int kAuto = 0;
  static constexpr int kMaxUnroll = 64;

  /// Copies of each innermost loop's body, or kAuto. If unset, kAuto with a sequencer and else 1.
  std::optional<int> unroll;
  bool reassociate = false;  // float sums may be split too, which changes their rounding
  LoopTrace trace;           // of the loop transformations that led to the result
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

struct CompiledProgram {
  /// With `staged`, its graph is only the signature and it has no mapping. Its counts of ops and
  /// rewrites are then sums over the stages, and its outcomes are those of the staged function.
  Compiled compiled;
  std::optional<Staged> staged;
  std::vector<LoopReport> loops;  // empty if this was a plain `compile`
};

/// Just `compile`, unless the input is in control-flow form and the array has a sequencer or the
/// options ask for a transformation. The result is checked in the same way.
CompiledProgram compile_program(Graph input, const Rulebook& rules, const Array& array,
                                const CompileOptions& options = {},
                                const ProgramOptions& program = {});

/// Throws an Error if the array has no sequencer.
CallCosts call_costs(const Staged& staged, const Array& array);

/// Throws an Error unless the array has a sequencer and every stage's mapping is legal on it.
void check_stages(const Staged& staged, const Array& array);

}  // namespace graft
