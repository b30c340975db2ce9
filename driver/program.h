// What is done with a program on an array, whichever form it is in.
#pragma once

#include <span>
#include <string>

#include "arch/array.h"
#include "arch/needs.h"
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

}  // namespace graft
