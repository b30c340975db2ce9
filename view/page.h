#pragma once

#include <string>

#include "arch/array.h"
#include "view/dot.h"

namespace graft::view {

/// One HTML page that needs no other file. With a mapping in `options`, which must be legal on
/// `array`, it shows the array beside the graph; without one, `array` is not used. Where the graph
/// of a mapping cannot be drawn the page says why in its place, and so does `warning`.
std::string to_html(const Graph& graph, DotOptions options, const Array& array,
                    std::string& warning);

}  // namespace graft::view
