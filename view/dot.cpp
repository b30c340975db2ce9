#include "view/dot.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cassert>
#include <map>
#include <set>

#include "support/error.h"
#include "support/process.h"

namespace graft::view {
namespace {

constexpr std::string_view kCritical = R"(color="#d92d20", penwidth=2)";
constexpr size_t kMaxFinelyDrawnOps = 200;

using NodePair = std::pair<NodeId, NodeId>;

/// The pairs of a branch and its target that close a loop, by a depth-first walk of the blocks.
std::set<NodePair> backward_branches(const Graph& graph) {
  std::vector<std::vector<NodePair>> exits(graph.size());
  NodeId block = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::block) block = id;
    for (const Value value : graph.operands(id)) {
      if (graph.op(value) == Op::block) exits[block].emplace_back(id, value.node());
    }
  }
  enum class BlockVisit : uint8_t { unseen, open, closed };
  std::vector<BlockVisit> states(graph.size(), BlockVisit::unseen);
  std::set<NodePair> backward;
  for (std::vector<NodeId> path(graph.size() == 0 ? 0 : 1, 0); !path.empty();) {
    const NodeId at = path.back();
    states[at] = exits[at].empty() ? BlockVisit::closed : BlockVisit::open;
    if (exits[at].empty()) {
      path.pop_back();
      continue;
    }
    const NodePair exit = exits[at].back();
    exits[at].pop_back();
    if (states[exit.second] == BlockVisit::open) backward.insert(exit);
    if (states[exit.second] == BlockVisit::unseen) path.push_back(exit.second);
  }
  return backward;
}

class DotWriter {
 public:
  DotWriter(const Graph& graph, const DotOptions& options) : graph_(graph), options_(options) {
    assert(options.mapping == nullptr || options.mapping->placements.size() == graph.size());
    const auto& cycle = options.recurrence;
    for (size_t i = 0; i < cycle.size(); ++i) {
      critical_ops_.insert(cycle[i].op);
      if (cycle[i].edge != RecurrenceStep::Edge::wire) continue;
      critical_wires_.insert(
          {{cycle[i].op, cycle[(i + 1) % cycle.size()].op}, cycle[i].rounds > 0});
    }
    critical_ops_.insert(options.limiting_ops.begin(), options.limiting_ops.end());
    if (graph.form == Form::control_flow) backward_ = backward_branches(graph);
  }

  std::string write() {
    open();
    for (NodeId id = 0; id < graph_.size(); ++id) write_node(id);
    if (blocks_ > 0) put("  }}\n");
    if (graph_.op_count() <= kMaxDrawnOps) write_loops();
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (is_drawn(id)) write_inputs(id);
    }
    write_order_edges();
    put("}}\n");
    return std::move(text_);
  }

 private:
  template <typename... Arguments>
  void put(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
  }

  void open() {
    put("digraph kernel {{\n{}", kDotStyle);
    if (graph_.op_count() > kMaxFinelyDrawnOps) {
      put("  graph [nslimit=1, nslimit1=1, mclimit=0.1, splines=line];\n");
    }
    if (!options_.caption) return;
    const std::string form =
        options_.mapping == nullptr ? fmt::format("{} form", form_name(graph_.form))
        : options_.mapping->ii == 0 ? "placed"
                                    : fmt::format("mapped at II {}", options_.mapping->ii);
    put("  labelloc=t;\n  label=\"{}: {} ops, {}\\ndashed: back edge    double outline: fused "
        "op{}\\n \";\n",
        escape_dot(graph_.name), graph_.op_count(), form,
        critical_ops_.empty() ? "" : "    red: what limits II");
  }

  void write_loops() {
    const std::vector<int> groups = loop_groups(graph_);
    std::map<int, std::vector<NodeId>> loops;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (groups[id] != 0) loops[groups[id]].push_back(id);
    }
    std::erase_if(loops, [](const auto& loop) { return loop.second.size() == 1; });
    if (!loops.empty()) put("  newrank=true;\n");  // or Graphviz ranks each loop by itself
    for (int number = 0; const auto& [group, ops] : loops) {
      put("  subgraph cluster_loop{0} {{ label=\"loop {0}\"; labeljust=l; "
          "style=\"rounded,filled\"; "
          "color=\"#c8ced9\"; fillcolor=\"#f7f8fb\"; n{1} }}\n",
          ++number, fmt::join(ops, "; n"));
    }
  }

  /// A `prev` is drawn as edges from its feeds, unless they are not all ops.
  bool is_drawn(NodeId id) const {
    const Op op = graph_[id].op;
    if (op != Op::prev) return op != Op::dead && op != Op::result;
    const auto feeds = graph_.operands(id);
    return feeds.empty() || std::any_of(feeds.begin(), feeds.end(), [&](Value feed) {
             return !feed.is_wire() || graph_.op(feed) == Op::prev;
           });
  }

  void write_node(NodeId id) {
    if (!is_drawn(id)) return;
    if (graph_[id].op == Op::block) {
      put("{}  subgraph cluster_{} {{\n  label=\"\"; style=rounded; color=\"#c8ced9\";\n",
          blocks_ > 0 ? "  }\n" : "", blocks_);
      put("  n{0} [id=n{0}, label=\"^bb{1}\", shape=plaintext, style=\"\"];\n", id, blocks_++);
      return;
    }
    if (is_wiring(graph_[id].op)) {
      const bool prev = graph_[id].op == Op::prev;
      put("  n{0} [id=n{0}, label=\"{1}\", shape=ellipse, fillcolor=white];\n", id,
          escape_dot(prev ? op_label(graph_, id) : graph_[id].type.text()));
      return;
    }
    std::string label = escape_dot(op_label(graph_, id));
    if (options_.mapping != nullptr && options_.mapping->placements[id].tile >= 0) {
      const Placement& place = options_.mapping->placements[id];
      label += fmt::format("\\n({}, {})", place.x, place.y);
      if (options_.mapping->ii != 0) label += fmt::format("  t = {}", place.time);
    }
    put("  n{0} [id=n{0}, label=\"{1}\", fillcolor=\"{2}\"", id, label, op_colour(graph_, id));
    if (is_fused(graph_, id)) put(", peripheries=2");
    if (critical_ops_.contains(id)) put(", class=limit, {}", kCritical);
    put(", tooltip=\"{}\"];\n", escape_dot(op_with_line(graph_, id)));
  }

  /// Graphviz draws an edge that runs upwards more directly when it is given from its head.
  void write_edge(NodeId from, NodeId to, std::string_view attributes, bool upwards) {
    put("  n{} -> n{} [id=e{}_{}_{}{}{}];\n", upwards ? to : from, upwards ? from : to, from, to,
        edges_++, attributes, upwards ? ", dir=back" : "");
  }

  void write_wire(NodeId value, NodeId user, bool back) {
    const NodeId from = graph_.owner(value);
    std::string attributes = back ? ", style=dashed" : "";

    if (from != value) attributes += fmt::format(", label=\" #{}\"", value - from);
    if (critical_wires_.contains({{from, user}, back}))
      attributes += fmt::format(", {}", kCritical);
    write_edge(from, user, attributes, back && from > user);
  }

  void write_inputs(NodeId id) {
    NodeId argument = kNoNode;  // of a branch: the node before the one that the next value goes to
    bool back = graph_[id].op == Op::prev;
    size_t targets = 0;
    for (const Value value : graph_.operands(id)) {
      if (graph_.op(value) == Op::block) {
        argument = value.node();
        back = backward_.contains({id, argument});
        const char* label = graph_[id].op != Op::cond_br ? "" : targets++ == 0 ? " true" : " false";
        write_edge(id, argument,
                   fmt::format(", penwidth=2, color=\"#1f7a4d\", label=\"{}\"{}", label,
                               back ? ", style=dashed" : ""),
                   back);
        continue;
      }
      const NodeId user = argument == kNoNode ? id : ++argument;
      if (graph_.op(value) == Op::prev && !is_drawn(value.node())) {
        for (const Value feed : graph_.operands(value.node())) write_wire(feed.node(), user, true);
      } else if (value.is_wire()) {
        write_wire(value.node(), user, back);
      }
    }
    // Keeps a block's name above its ops.
    if (graph_[id].op == Op::block) block_ = id;
    if (block_ != kNoNode && block_ != id)
      put("  n{} -> n{} [style=invis, weight=0];\n", block_, id);
  }

  void write_order_edges() {
    const auto& cycle = options_.recurrence;
    for (size_t i = 0; i < cycle.size(); ++i) {
      if (cycle[i].edge == RecurrenceStep::Edge::wire) continue;
      using Edge = RecurrenceStep::Edge;
      const char* why = cycle[i].edge == Edge::busy          ? "busy unit"
                        : cycle[i].edge == Edge::safe_return ? "safe return"
                        : cycle[i].assumed                   ? "assumed memory order"
                                                             : "memory order";
      const NodeId next = cycle[(i + 1) % cycle.size()].op;
      write_edge(cycle[i].op, next,
                 fmt::format(", style=dotted, {}, label=\" {}\"", kCritical, why),
                 cycle[i].op > next);
    }
  }

  const Graph& graph_;
  const DotOptions& options_;
  std::set<NodeId> critical_ops_;
  std::set<std::pair<NodePair, bool>> critical_wires_;  // and whether it leads to the next round
  std::set<NodePair> backward_;
  std::string text_;
  NodeId block_ = kNoNode;
  size_t blocks_ = 0;
  size_t edges_ = 0;
};

}  // namespace

std::string to_dot(const Graph& graph, const DotOptions& options) {
  return DotWriter(graph, options).write();
}

std::string to_svg(const Graph& graph, const DotOptions& options) {
  if (graph.op_count() > kMaxDrawnOps) {
    graph.fail(kNoNode,
               fmt::format("{} ops are too many to lay out: the limit is {}. A .dot file has "
                           "no limit",
                           graph.op_count(), kMaxDrawnOps));
  }
  return lay_out(to_dot(graph, options));
}

DotOptions with_limit_marked(const Graph& graph, const Mapping* mapping, const Array& array) {
  DotOptions options{mapping};
  if (graph.form != Form::predicate || graph.op_count() > kMaxAnalysedOps) return options;
  if (mapping != nullptr && mapping->ii == 1) {
    options.limit = "Nothing: a round starts in every cycle";
    return options;
  }
  std::vector<IILimit> limits;
  try {
    limits = ii_limits(graph, array);
  } catch (const Error&) {
    // A graph that the array cannot run still has its recurrences.
    options.recurrence = critical_recurrence(graph, array.latencies);
    int slack = 0;
    for (const RecurrenceStep& step : options.recurrence) slack += step.rounds - step.cycles;
    if (slack >= 0) options.recurrence.clear();
  }
  if (limits.empty()) return options;
  const IILimit& tightest = limits[0];
  options.limit = fmt::format("{}, so II is at least {}", tightest.summary, tightest.ii);
  options.recurrence = tightest.cycle;
  if (tightest.kind != IILimit::Kind::tiles) options.limiting_ops = tightest.ops;
  return options;
}

std::string escape_dot(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
    if (c == '&') escaped += "amp;";
  }
  return escaped;
}

std::string lay_out(std::string_view dot_text) {
  const std::optional<std::string> dot = find_tool("dot");
  if (!dot) throw Error("drawing a graph needs the program dot: install the package graphviz");
  ToolResult result = run_tool({*dot, "-Tsvg"}, dot_text);
  if (!result.succeeded || result.output.find("<svg") == std::string::npos) {
    throw Error("dot could not lay out the graph: " + printable(result.errors));
  }
  return std::move(result.output);
}

std::vector<std::string> inline_pictures(std::string_view dot_text) {
  constexpr std::string_view kEnd = "</svg>";
  const std::string files = dot_text.empty() ? "" : lay_out(dot_text);
  std::vector<std::string> pictures;
  for (size_t at = 0; (at = files.find("<svg", at)) != std::string::npos; ++at) {
    pictures.push_back(files.substr(at, files.find(kEnd, at) + kEnd.size() - at));
  }
  return pictures;
}

}  // namespace graft::view
