#include <fmt/core.h>

#include <algorithm>

#include "commands/outputs.h"
#include "engine/graph/netlist.h"

namespace graft::commands {
namespace {

/// The ops of the line, their users, and what lies up to two ops before them.
std::vector<bool> ops_around(const Graph& graph, uint64_t line) {
  std::vector<bool> chosen(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) chosen[id] = graph[id].line == line;
  const std::vector<bool> centre = chosen;
  const auto each_wire = [&](const auto& visit) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      for (const Value operand : graph.operands(id)) {
        if (operand.is_wire()) visit(graph.owner(operand.node()), id);
      }
    }
  };
  for (int step = 0; step < 2; ++step) {
    const std::vector<bool> known = chosen;
    each_wire([&](NodeId source, NodeId user) { chosen[source] = chosen[source] || known[user]; });
  }
  each_wire([&](NodeId source, NodeId user) { chosen[user] = chosen[user] || centre[source]; });
  return chosen;
}

std::string statements(const Graph& graph, const std::vector<bool>& chosen) {
  std::string text;
  for (NodeId id = 0; id < graph.size(); ++id) {
    std::string statement = chosen[id] ? netlist_text(graph, {&id, 1}, "") : "";
    if (statement.empty()) continue;
    statement.pop_back();
    // To a rule an argument is an immediate, and `%arg0` would be a wire.
    std::replace(statement.begin(), statement.end(), '%', '#');
    const Node& node = graph[id];
    std::string remark = node.type.is_none() ? "" : node.type.text();
    if (node.line != 0) remark += fmt::format("{}line {}", remark.empty() ? "" : ", ", node.line);
    text += remark.empty() ? statement + '\n' : fmt::format("{:44} // {}\n", statement, remark);
  }
  return text;
}

}  // namespace

std::string netlists(const Settings& settings, const Module& module) {
  const uint64_t line = settings.around;
  std::string text;
  for (const Function& function : module.functions) {
    const Graph& graph = function.graph;
    const std::string part =
        statements(graph, line != 0 ? ops_around(graph, line) : std::vector(graph.size(), true));
    if (!part.empty()) text += (text.empty() ? "" : "\n") + part;
  }
  if (text.empty()) {
    throw Error(
        fmt::format("{}:{}: no op of this line is left; --netlist shows all with their lines",
                    module.functions[0].graph.file, line));
  }
  return text;
}

}  // namespace graft::commands
