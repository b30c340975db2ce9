#include "engine/rewrite/patch.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cassert>

#include "engine/graph/netlist.h"

namespace graft {

PatchDescriber::PatchDescriber(const Graph& graph, std::span<const uint32_t> uses)
    : graph_(graph), uses_(uses), next_id_(graph.size()) {
  assert(graph.names.traced && uses.size() >= graph.size());
}

RewriteEvent PatchDescriber::describe(PatchRef patch, const Rule& rule) {
  std::vector<NodeId> matched;
  for (const Patches::Claim claim : patch.all->claims_of(patch.index))
    matched.push_back(claim.node);
  std::sort(matched.begin(), matched.end());
  matched.erase(std::unique(matched.begin(), matched.end()), matched.end());
  return {rule, graph_[patch->root].line, netlist_text(graph_, matched, ""), made_text(patch),
          netlist_text(graph_, staying_ops(patch, matched), "")};
}

std::string PatchDescriber::made_text(PatchRef patch) {
  const Patches& all = *patch.all;
  const auto nodes = all.nodes_of(patch.index);
  std::vector<std::string> names;
  for (const Patches::NewNode& made : nodes) {
    const NodeId id = made.slot != kNoNode ? made.slot : next_id_++;
    names.push_back(fmt::format("v{}", graph_.names.of(id)));
  }
  const auto name_of = [&](Value value) {
    if (Patches::is_new_node(value)) return names[value.node() - Patches::kLocal];
    if (!Patches::is_computed(value)) return netlist_name(graph_, value);
    return all.computed[value.pool_index() - Patches::kLocal].text();
  };
  std::string text;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Node& node = nodes[i].node;
    std::vector<std::string> results{names[i]};
    while (i + 1 < nodes.size() && nodes[i + 1].node.op == Op::result)
      results.push_back(names[++i]);
    std::vector<std::string> operands;
    for (const Value value : all.operands_of(node)) operands.push_back(name_of(value));
    if (!node.type.is_none()) text += fmt::format("{} = ", fmt::join(results, ", "));
    text += fmt::format("{}({})\n", (*graph_.ops)[node.op].name, fmt::join(operands, ", "));
  }
  for (const Patches::Forward& forward : all.forwards_of(patch.index)) {
    text += fmt::format("{} = {}\n", name_of(Value::wire(forward.from)), name_of(forward.to));
  }
  return text;
}

/// Takes away the uses by all matched ops, and gives back those of each op that is still needed.
/// Counting down alone would keep a cycle that nothing else uses.
std::vector<NodeId> PatchDescriber::staying_ops(PatchRef patch, std::span<const NodeId> matched) {
  const Patches& all = *patch.all;
  std::vector<NodeId> doubtful(matched.begin(), matched.end());
  for (const NodeId id : matched) count(graph_.operands(id), -1);
  for (const Patches::NewNode& made : all.nodes_of(patch.index)) {
    count(all.operands_of(made.node), 1);
    std::erase(doubtful, made.slot);
  }
  for (const Patches::Forward& forward : all.forwards_of(patch.index)) {
    count({&forward.to, 1}, 1);
    std::erase(doubtful, forward.from);
  }
  const auto is_needed = [&](NodeId op) {
    int64_t users = gained_[op] + uses_[op];
    // A further result that has users is itself one use of its op.
    for (NodeId id = op + 1; id < graph_.size() && graph_[id].op == Op::result; ++id)
      users += std::max<int64_t>(uses_[id], 1) - 1;
    return users > 0 || graph_.info(op).pinned;
  };
  std::vector<NodeId> staying;
  for (auto found = doubtful.end();
       (found = std::ranges::find_if(doubtful, is_needed)) != doubtful.end();) {
    staying.push_back(*found);
    count(graph_.operands(*found), 1);
    doubtful.erase(found);
  }
  std::ranges::sort(staying);
  return staying;
}

void PatchDescriber::count(std::span<const Value> values, int change) {
  for (const Value value : values) {
    if (value.is_wire() && !Patches::is_new_node(value))
      gained_[graph_.owner(value.node())] += change;
  }
}

}  // namespace graft
