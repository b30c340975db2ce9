#include "engine/graph/netlist.h"

#include <fmt/core.h>

#include <numeric>

#include "support/text.h"

namespace graft {

std::string netlist_name(const Graph& graph, Value value) {
  if (!value.is_wire()) return graph.immediate(value).text();
  if (graph.op(value) != Op::input) return fmt::format("v{}", graph.names.of(value.node()));
  return std::string(graph.immediate(graph.operand(value.node(), 0)).keyword().text());
}

std::string netlist_text(const Graph& graph, std::span<const NodeId> ids, std::string_view indent) {
  std::string text;
  for (const NodeId id : ids) {
    const Op op = graph[id].op;
    if (op == Op::result || op == Op::input || op == Op::dead) continue;
    text += indent;
    if (graph.info(id).result != Sort::none || op == Op::block) {
      text += netlist_name(graph, Value::wire(id));
      for (NodeId next = id + 1; next < graph.size() && graph[next].op == Op::result; ++next) {
        text += ", " + netlist_name(graph, Value::wire(next));
      }
      text += " = ";
    }
    const auto name = [&](Value value) { return netlist_name(graph, value); };
    text += graph.op_name(id) + "(" + join_texts(graph.operands(id), name) + ")\n";
  }
  return text;
}

std::string netlist_text(const Graph& graph, std::string_view indent) {
  std::vector<NodeId> all(graph.size());
  std::iota(all.begin(), all.end(), 0);
  return netlist_text(graph, all, indent);
}

}  // namespace graft
