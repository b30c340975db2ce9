#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "arch/explain.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft::view {

inline constexpr size_t kMaxDrawnOps = 1500;

struct DotOptions {
  const Mapping* mapping = nullptr;        // adds each op's tile and time
  std::vector<RecurrenceStep> recurrence;  // to mark
  std::vector<NodeId> limiting_ops;        // to mark too, such as those that share too few tiles
  std::string limit;                       // what limits II, in a sentence
  bool caption = true;                     // the name and a legend
};

/// A graph of any form. Node N has the id "nN", and an edge from A to B an id "eA_B_...".
std::string to_dot(const Graph& graph, const DotOptions& options = {});

/// Lays the graph out with Graphviz. Throws an Error if that is missing, or for a graph of more
/// than kMaxDrawnOps ops.
std::string to_svg(const Graph& graph, const DotOptions& options = {});

/// Finding memory order takes time for each pair of accesses.
inline constexpr size_t kMaxAnalysedOps = 5000;

/// Options that mark the tightest limit on II, as `explain --ii` names it. They mark nothing where
/// there is none, in other forms than predicate, and above kMaxAnalysedOps.
DotOptions with_limit_marked(const Graph& graph, const Mapping* mapping, const Array& array);

// Which loop each op of a dataflow graph works for. It only arranges a picture, so a guess will do.

/// For each node, its innermost loop: 1 and up in the order of the text, or 0 for none.
std::vector<int> loop_groups(const Graph& graph);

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

// How ops are named and coloured, in the graph and on the array alike.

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
