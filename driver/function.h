// What commands do with a function, whichever form it is in.
#pragma once

#include <span>
#include <string>

#include "arch/array.h"
#include "arch/needs.h"
#include "dialect/module.h"
#include "driver/staged.h"
#include "interp/run.h"

namespace graft {

inline bool is_placed(const Function& function) {
  return function.mapping && function.graph.form == Form::steering;
}
/// Whether it is mapped, placed or staged.
bool is_on_array(const Function& function);
/// The name of the shipped array that can run its form; empty for the default array.
std::string usual_array(const Function& function);

/// Throws an Error unless the function is legal on the array, or is on none. Gives its mapping what
/// only the array knows: today's link ids, and the depth of queues.
void settle_on_array(Function& function, const Array& array);

Outcome run(const Function& function, const Array& array, const Arguments& arguments,
            uint64_t step_limit = kDefaultStepLimit);
Verdict check_runs(const Function& function, const Array& array, std::span<const Run> runs,
                   uint64_t step_limit = kDefaultStepLimit);

/// Of a function that is on an array.
Needs needs_of(const Function& function);

/// Throws an Error for staged form, which nothing can rewrite.
void refuse_staged(const Function& function);

/// Replaces the function by the result of `compile_program`.
CompiledProgram compile_function(Function& function, const Rulebook& rules, const Array& array,
                                 const CompileOptions& options, const ProgramOptions& program = {});

}  // namespace graft
