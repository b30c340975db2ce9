// How ops are named and coloured, in the graph and on the array alike.
#pragma once

#include <string>
#include <string_view>

#include "engine/graph/graph.h"

namespace graft::view {

/// The op with its immediates: "add _, 1" or "icmp slt".
std::string op_label(const Graph& graph, NodeId id);

/// The same with its place in the source, if that is known: "add _, 1 on line 4".
std::string op_with_line(const Graph& graph, NodeId id);

/// A fill colour that tells memory, control and arithmetic apart.
std::string_view op_colour(const Graph& graph, NodeId id);

/// Whether the op does the work of several.
bool is_fused(const Graph& graph, NodeId id);

/// Valid UTF-8 without control characters, cut to about `most` bytes.
std::string printable(std::string_view text, size_t most = 200);

/// For the text or a quoted attribute of HTML and SVG.
std::string escape_markup(std::string_view text);

}  // namespace graft::view
