// Whether a graph with 64-bit values is right on tiles that keep only their low halves.
#pragma once

#include <optional>

#include "engine/graph/graph.h"

namespace graft::config {

/// The first op of a predicate graph that needs more than 32 bits. Indices need no more, nor do
/// sums and products of which only the low half is used. Arguments and the counters of loops are
/// taken to fit.
std::optional<NodeId> first_wide_op(const Graph& graph);

}  // namespace graft::config
