// Which ops keep their order on an array without lock step.
#pragma once

#include <vector>

#include "engine/analysis/ordering.h"
#include "engine/graph/mapping.h"

namespace graft {

/// The order edges that stalls could break, because no chain of wires and shared tiles keeps them.
std::vector<OrderEdge> unprotected_edges(const Graph& graph, const Mapping& mapping,
                                         Aliasing aliasing);

}  // namespace graft
