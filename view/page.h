#pragma once

#include <string>

#include "arch/array.h"
#include "engine/graph/graph.h"
#include "view/dot.h"

namespace graft::view {

/// One HTML page that needs no other file. With a mapping in `options`, which must be legal on
/// `array`, it shows the array beside the graph; without one, `array` is not used. Where the graph
/// of a mapping cannot be drawn the page says why in its place, and so does `warning`.
std::string to_html(const Graph& graph, DotOptions options, const Array& array,
                    std::string& warning);

/// The array as SVG, with all that happens in every slot. The page's script and style choose what
/// shows, by the attributes data-slot, data-op, data-from and data-to. The mapping must be legal.
std::string array_picture(const Graph& graph, const Mapping& mapping, const Array& array);

}  // namespace graft::view
