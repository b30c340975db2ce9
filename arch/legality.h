#pragma once

#include "arch/array.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft {

/// Throws an Error that names the op, unless the mapping fits the array: units, slots, routes,
/// registers and their ports, and its capabilities. Memory order is not judged here: running the
/// mapping shows it. Shares no code with the mapper.
void check_mapping(const Graph& graph, const Mapping& mapping, const Array& array);

/// A stored mapping may number its links without gaps where some were removed or added. Renumbers
/// one that fits only when read so, and leaves any other as it is.
void adopt_link_ids(const Graph& graph, Mapping& mapping, const Array& array);

}  // namespace graft

namespace graft::spatial {

/// Throws an Error that names the op, unless the placement fits the array: units, the ops on each
/// tile, routes and channels. Shares no code with the placer.
void check_layout(const Graph& graph, const Mapping& mapping, const Array& array);

}  // namespace graft::spatial
