#include "flow/blocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace graft {
namespace {

constexpr uint32_t kNoBlock = UINT32_MAX;
constexpr size_t kMaxLiveEntries = 20'000'000;

NodeId terminator_of(const Graph& graph, NodeId label) {
  NodeId last = label;
  while (last + 1 < graph.size() && graph[last + 1].op != Op::block) ++last;
  const Op op = graph[last].op;
  if (op != Op::br && op != Op::cond_br && !is_return(op)) {
    graph.fail(last, fmt::format("a block ends with {}, not with a branch or a return",
                                 graph.op_name(last)));
  }
  return last;
}

std::vector<NodeId> targets_of(const Graph& graph, NodeId terminator) {
  std::vector<NodeId> labels;
  for (const Value value : graph.operands(terminator)) {
    if (graph.op(value) == Op::block) labels.push_back(value.node());
  }
  return labels;
}

std::vector<NodeId> labels_in_reverse_postorder(const Graph& graph) {
  struct Visit {
    NodeId label;
    std::vector<NodeId> targets;
  };
  std::vector<bool> seen(graph.size());
  std::vector<Visit> stack;
  const auto enter = [&](NodeId label) {
    if (seen[label]) return;
    seen[label] = true;
    stack.push_back({label, targets_of(graph, terminator_of(graph, label))});
  };
  std::vector<NodeId> order;
  for (enter(0); !stack.empty();) {
    if (stack.back().targets.empty()) {
      order.push_back(stack.back().label);
      stack.pop_back();
      continue;
    }
    const NodeId next = stack.back().targets.back();
    stack.back().targets.pop_back();
    enter(next);
  }
  std::reverse(order.begin(), order.end());
  return order;
}

}  // namespace

Blocks::Blocks(const Graph& graph) {
  if (graph.size() == 0 || graph[0].op != Op::block)
    graph.fail(kNoNode, "the function has no body");
  std::unordered_map<NodeId, uint32_t> numbers;
  for (const NodeId label : labels_in_reverse_postorder(graph)) {
    numbers[label] = static_cast<uint32_t>(blocks.size());
    blocks.push_back({label, terminator_of(graph, label)});
  }
  for (uint32_t from = 0; from < blocks.size(); ++from) {
    const auto operands = graph.operands(blocks[from].terminator);
    const auto is_label = [&](Value value) { return graph.op(value) == Op::block; };
    for (auto label = std::find_if(operands.begin(), operands.end(), is_label);
         label != operands.end();) {
      const auto next = std::find_if(label + 1, operands.end(), is_label);
      const Edge edge{from, numbers.at(label->node()), {label + 1, next}};
      if (edge.to == 0) graph.fail(blocks[from].terminator, "a branch to the entry block");
      blocks[from].out.push_back(static_cast<uint32_t>(edges.size()));
      blocks[edge.to].in.push_back(static_cast<uint32_t>(edges.size()));
      blocks[edge.to].heads_loop |= edge.goes_back();
      edges.push_back(edge);
      label = next;
    }
  }
}

void Blocks::find_live_values(const Graph& graph, const std::vector<bool>& exempt) {
  std::vector<uint32_t> block_of(graph.size(), kNoBlock);
  std::vector<std::pair<NodeId, NodeId>> uses;  // the value and its user
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    for (NodeId id = blocks[index].label; id <= blocks[index].terminator; ++id) {
      block_of[id] = index;
      for (const Value value : graph.operands(id)) {
        if (value.is_wire() && graph.op(value) != Op::block && !exempt[value.node()]) {
          uses.emplace_back(value.node(), id);
        }
      }
    }
  }
  // By the order of the blocks, so that the order of the text does not show in the result.
  std::sort(uses.begin(), uses.end(), [&](const auto& a, const auto& b) {
    return std::pair(block_of[a.first], a) < std::pair(block_of[b.first], b);
  });
  size_t entries = 0;
  for (const auto& [value, user] : uses) {
    if (block_of[value] == block_of[user] && value < user) continue;
    for (std::vector<uint32_t> pending{block_of[user]}; !pending.empty();) {
      Block& block = blocks[pending.back()];
      pending.pop_back();
      if (!block.live_in.empty() && block.live_in.back() == value) continue;
      if (block.in.empty()) {
        graph.fail(user, fmt::format("{} uses the value of {}, which may not have run before it",
                                     graph.op_name(user), graph.describe(value)));
      }
      if (++entries > kMaxLiveEntries) {
        graph.fail(user, "values live across more than 20,000,000 blocks in all");
      }
      block.live_in.push_back(value);
      for (const uint32_t edge : block.in) {
        if (edges[edge].from != block_of[value]) pending.push_back(edges[edge].from);
      }
    }
  }
}

}  // namespace graft
