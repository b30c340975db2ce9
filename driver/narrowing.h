// Brings a program to the integers that an array has, before anything else is done with it.
#pragma once

#include "arch/array.h"
#include "driver/rulebook.h"
#include "flow/passes.h"

namespace graft {

Datapath datapath_of(const Array& array);

/// Whether a pass may add a division of 64 bits to a loop: the array has a pipelined divider for
/// it.
bool divides_cheaply(const Array& array);

/// Changes only control-flow form, and only if the array lacks some of its integers or divisions.
/// Returns nothing otherwise. The user's units that are wide inside are fused first, as the halves
/// would hide them; the result says which were.
std::optional<RewriteStats> narrow_input(Graph& graph, const Rulebook& rules, const Array& array,
                                         const RewriteOptions& options, const LoopTrace& trace);

}  // namespace graft
