#pragma once

#include "arch/array.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft {

/// Throws an Error that names the op, unless the mapping fits the array: units, slots, routes,
/// registers and their ports. Memory order is not judged here: running the mapping shows it.
/// Shares no code with the mapper.
void check_mapping(const Graph& graph, const Mapping& mapping, const Array& array);

}  // namespace graft
