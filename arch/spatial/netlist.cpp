#include "arch/spatial/netlist.h"

#include <algorithm>
#include <cassert>

namespace graft::spatial {
namespace {

NodeId behind_reserves(const Graph& graph, NodeId id) {
  for (NodeId steps = 0; graph[id].op == Op::prev; ++steps) {
    const auto feeds = graph.operands(id);
    if (feeds.size() != 1 || !feeds[0].is_wire() || steps == graph.size()) {
      graph.fail(id, "a reserve on an array is a wire, which needs one ctrl_mov from an op");
    }
    id = feeds[0].node();
  }
  return id;
}

}  // namespace

bool is_buffer(const Graph& graph, NodeId id) {
  return graph[id].op == Op::order && !graph.operand(id, 0).is_wire();
}

Netlist::Netlist(const Graph& given, const Latencies& latencies)
    : graph(given), cell_of(given.size()) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (is_wiring(graph[id].op)) continue;
    const int latency = latencies.of(graph, id);
    const bool blocks = std::ranges::find_first_of(graph.info(id).units, latencies.unpipelined) !=
                        graph.info(id).units.end();
    cell_of[id] = static_cast<uint32_t>(cells.size());
    cells.push_back({id, is_flow(graph[id].op), latency, blocks ? latency : 1});
  }
  for (uint32_t to = 0; to < cells.size(); ++to) {
    const auto operands = graph.operands(cells[to].node);
    for (uint32_t operand = 0; operand < operands.size(); ++operand) {
      if (!operands[operand].is_wire()) continue;
      const NodeId value = behind_reserves(graph, operands[operand].node());
      const NodeId producer = graph.owner(value);
      cells[cell_of[producer]].outputs.push_back(static_cast<uint32_t>(queues.size()));
      cells[to].inputs.push_back(static_cast<uint32_t>(queues.size()));
      queues.push_back({cell_of[producer], to, value - producer, operand});
    }
  }
}

uint32_t Netlist::queue_at(NodeId user, uint32_t operand) const {
  const std::vector<uint32_t>& inputs = cells[cell_of[user]].inputs;
  const auto found = std::ranges::find_if(
      inputs, [&](uint32_t queue) { return queues[queue].operand == operand; });
  assert(found != inputs.end());
  return *found;
}

Netlist::Buffered Netlist::with_buffers(std::span<const int> counts) const {
  Buffered made{graph.empty_copy(), {}, std::vector<std::vector<NodeId>>(queues.size())};
  Graph& out = made.graph;
  const auto source = [&](uint32_t queue) {
    return Value::wire(made.cells[queues[queue].from] + queues[queue].result);
  };
  std::vector<std::pair<NodeId, uint32_t>> reserves;
  for (const Cell& cell : cells) {
    const auto given = graph.operands(cell.node);
    std::vector<Value> operands(given.begin(), given.end());
    const uint32_t line = graph[cell.node].line;
    for (const uint32_t queue : cell.inputs) {
      const Type type = graph[value(queue)].type;
      const bool backwards = queues[queue].from >= made.cells.size();
      Value wire = backwards ? out.add(Op::prev, type, {}, line) : source(queue);
      if (backwards) reserves.emplace_back(wire.node(), queue);
      for (int i = 0; i < counts[queue]; ++i) {
        wire = out.add(Op::order, type, {out.boolean(true), wire}, line);
        made.buffers[queue].push_back(wire.node());
      }
      operands[queues[queue].operand] = wire;
    }
    const Value added = out.add_like(graph[cell.node], operands);
    made.cells.push_back(added.node());
    for (NodeId id = cell.node + 1; id < graph.size() && graph[id].op == Op::result; ++id) {
      out.add_like(graph[id], std::span(&added, 1));
    }
  }
  for (const auto& [reserve, queue] : reserves) {
    const Value feed = source(queue);
    out.set_operands(reserve, std::span(&feed, 1));
  }
  return made;
}

}  // namespace graft::spatial
