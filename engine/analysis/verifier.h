#pragma once

#include "engine/graph/graph.h"

namespace graft {

/// Throws for a predicate graph in which an op's operands can never be valid together, or a phi
/// gets a second valid input whenever it gets a certain one. Accepts what it cannot decide, and
/// graphs of other forms.
void verify_clocks(const Graph& graph);

}  // namespace graft
