#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace graft::view {

/// The first lines of every graph.
inline constexpr std::string_view kDotStyle =
    "  graph [fontname=Helvetica, fontsize=11, nodesep=0.22, ranksep=0.3];\n"
    "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"rounded,filled\", "
    "color=\"#8a94a6\", height=0.3, margin=\"0.1,0.05\"];\n"
    "  edge [fontname=Helvetica, fontsize=9, color=\"#667085\", arrowsize=0.6];\n";

/// For the inside of a quoted label, where Graphviz reads escapes and entities.
std::string escape_dot(std::string_view text);

/// The SVG file that the program `dot` makes. Throws an Error if that is missing or fails.
std::string lay_out(std::string_view dot_text);

/// An `<svg>` element for each graph of the text.
std::vector<std::string> inline_pictures(std::string_view dot_text);

}  // namespace graft::view
