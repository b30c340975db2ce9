#pragma once

#include "arch/array.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft::spatial {

/// Throws an Error that names the op, unless the placement fits the array: units, the ops on each
/// tile, routes and channels. Shares no code with the placer.
void check_layout(const Graph& graph, const Mapping& mapping, const Array& array);

}  // namespace graft::spatial
