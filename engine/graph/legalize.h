#pragma once

#include "engine/graph/graph.h"

namespace graft {

/// Whether an immediate is written as an operand `%argN`, and not folded into an attribute.
bool is_direct_argument(const Graph& graph, NodeId user, Value operand);

/// Whether the dialect can spell an immediate at this operand, given that the op keeps a wire.
bool can_fold(const Graph& graph, NodeId id, size_t operand);

/// Makes the graph one that the dialect can spell and an array can hold, with the same meaning.
/// An immediate where a wire is needed gets a constant (in steering form an `order` that repeats
/// it), a `prev` that feeds a `prev` gets a phi between them, and the parent of a loop_control
/// says whether it runs once. Does not touch a graph that is already legal.
void legalize(Graph& graph);

}  // namespace graft
