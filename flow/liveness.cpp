#include <fmt/core.h>

#include <algorithm>

#include "flow/structure.h"

namespace graft::loops {
namespace {

constexpr size_t kMaxLiveEntries = 20'000'000;

/// Where a variable is set or read. A branch or return counts as the op after the last.
struct Point {
  BlockId block = kNoBlock;
  int op = -1;

  auto operator<=>(const Point&) const = default;
};

/// Appends the op at this point to `graph`, for a message.
NodeId node_for_message(Graph& graph, const Cfg& cfg, Point point) {
  if (point.block == kNoBlock) return kNoNode;
  const Block& block = cfg[point.block];
  if (point.op < 0) return graph.add(Op::block_argument, {}, {}, block.label_line).node();
  if (const auto place = static_cast<size_t>(point.op); place < block.ops.size()) {
    return graph.add_like(block.ops[place].node, {}).node();
  }
  return graph.add(block.terminator(), {}, {}, block.line).node();
}

[[noreturn]] void refuse_undefined(const Cfg& cfg, Point set, Point read) {
  Graph graph = cfg.pool;
  const NodeId user = node_for_message(graph, cfg, read);
  const NodeId source = node_for_message(graph, cfg, set);
  graph.fail(user, fmt::format("{} uses the value of {}, which may not have run before it",
                               graph.op_name(user),
                               source != kNoNode ? graph.describe(source) : "an unreachable op"));
}

}  // namespace

std::vector<std::vector<Value>> live_variables(const Cfg& cfg, const std::vector<bool>& exempt) {
  std::vector<Point> sets(cfg.types.size());
  std::vector<std::pair<Value, Point>> reads;
  for (BlockId id = 0; id < cfg.size(); ++id) {
    Point at{id};
    const auto read = [&](std::span<const Value> values) {
      for (const Value value : values) {
        if (value.is_wire() && (exempt.empty() || !exempt[value.node()]))
          reads.emplace_back(value, at);
      }
    };
    for (const Value parameter : cfg[id].parameters) sets[parameter.node()] = at;
    for (const Instruction& op : cfg[id].ops) {
      sets[op.result.node()] = {id, ++at.op};
      read(op.operands);
    }
    ++at.op;
    read(cfg[id].operands);
    for (const Jump& jump : cfg[id].jumps) read(jump.passed);
  }
  // By the order of the blocks, so that the order of the text does not show in the result.
  std::ranges::sort(
      reads, {}, [&](const auto& read) { return std::pair(sets[read.first.node()].block, read); });

  const std::vector<std::vector<Edge>> entering = entering_edges(cfg);
  std::vector<std::vector<Value>> live(cfg.size());
  size_t entries = 0;
  for (const auto& [value, read] : reads) {
    const Point set = sets[value.node()];
    if (set.block == read.block && set < read) continue;
    for (std::vector<BlockId> pending{read.block}; !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (!live[block].empty() && live[block].back() == value) continue;
      if (block == 0) refuse_undefined(cfg, set, read);
      if (++entries > kMaxLiveEntries) {
        cfg.pool.fail(kNoNode, "values live across more than 20,000,000 blocks in all");
      }
      live[block].push_back(value);
      for (const Edge edge : entering[block]) {
        if (edge.from != set.block) pending.push_back(edge.from);
      }
    }
  }
  return live;
}

}  // namespace graft::loops
