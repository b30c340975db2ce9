#include "engine/rewrite/trace.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/graph/netlist.h"

namespace graft {

RewriteEvent describe_patch(const Graph& graph, PatchRef patch, const Rule& rule) {
  const Patches& all = *patch.all;
  std::vector<NodeId> matched;
  for (const Patches::Claim claim : all.claims_of(patch.index)) matched.push_back(claim.node);
  std::sort(matched.begin(), matched.end());
  matched.erase(std::unique(matched.begin(), matched.end()), matched.end());

  const auto nodes = all.nodes_of(patch.index);
  const auto name_of_new = [&](size_t index) {
    const NodeId slot = nodes[index].slot;
    return slot != kNoNode ? netlist_name(graph, Value::wire(slot)) : fmt::format("new{}", index);
  };
  const auto name_of = [&](Value value) {
    if (Patches::is_new_node(value)) return name_of_new(value.node() - Patches::kLocal);
    if (!Patches::is_computed(value)) return netlist_name(graph, value);
    return all.computed[value.pool_index() - Patches::kLocal].text();
  };
  std::string after;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = nodes[i].node;
    std::vector<std::string> results{name_of_new(i)};
    while (i + 1 < nodes.size() && nodes[i + 1].node.op == Op::result) {
      results.push_back(name_of_new(++i));
    }
    std::vector<std::string> operands;
    for (const Value value : all.operands_of(node)) operands.push_back(name_of(value));
    if (!node.type.is_none()) after += fmt::format("{} = ", fmt::join(results, ", "));
    after += fmt::format("{}({})\n", (*graph.ops)[node.op].name, fmt::join(operands, ", "));
  }
  for (const Patches::Forward& forward : all.forwards_of(patch.index)) {
    after += fmt::format("{} = {}\n", name_of(Value::wire(forward.from)), name_of(forward.to));
  }
  return {rule, graph[patch->root].line, netlist_text(graph, matched, ""), after};
}

}  // namespace graft
