#pragma once

#include <string>

#include "arch/array.h"
#include "engine/graph/graph.h"

namespace graft::view {

/// The array as SVG, with all that happens in every slot. The page's script and style choose what
/// shows, by the attributes data-slot, data-op, data-from and data-to. The mapping must be legal.
std::string array_picture(const Graph& graph, const Mapping& mapping, const Array& array);

}  // namespace graft::view
