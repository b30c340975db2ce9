// The two halves of `compile`. The first plans a whole program's loops and, on an array with a
// sequencer, cuts it into stages. It leaves a program that stays in one piece to the second.
#pragma once

#include "driver/compile.h"
#include "flow/cut.h"

namespace graft {

/// The input is one that a Cfg can hold.
Compiled plan_and_compile(const Graph& input, const Rulebook& rules, const Array& array,
                          const CompileOptions& options);

/// `plan` is what the input's loops have already been through.
Compiled compile_one_stage(Graph input, const Rulebook& rules, const Array& array,
                           const CompileOptions& options, std::vector<LoopEvent> plan = {});

/// Adds a row for each loop of one use of a stage, or one for straight code. `share` is the use's.
void add_loop_reports(const loops::StageCode& code, const Stage& stage, int lower_bound,
                      const Array& array, double share, std::vector<LoopReport>& rows);

}  // namespace graft
