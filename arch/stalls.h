// Which ops keep their order on an array without lock step.
#pragma once

#include <vector>

#include "engine/analysis/ordering.h"
#include "engine/graph/mapping.h"

namespace graft {

/// Whether stores that have stalled past the return still act. An array drains, but Zeonica stops
/// at once on a return_value, and 100 cycles after a return_void.
enum class Draining : uint8_t { always, never };

/// The order edges that stalls could break, because no chain of wires and shared tiles keeps them.
std::vector<OrderEdge> unprotected_edges(const Graph& graph, const Mapping& mapping,
                                         Draining draining = Draining::always);

}  // namespace graft
