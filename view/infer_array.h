#pragma once

#include <optional>

#include "arch/array.h"
#include "engine/graph/graph.h"

namespace graft::view {

/// An array on which the mapping is legal, since a mapped file gives only its size: the default
/// array, or else a mesh or king mesh with at most two tiles missing. Nothing if none of these
/// fits.
std::optional<Array> infer_array(const Graph& graph, const Mapping& mapping);

}  // namespace graft::view
