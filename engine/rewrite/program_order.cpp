// `program_order` is a topological sort by depth-first search, started from each node in the wanted
// order. A node is placed once all that it waits for is, so a node moves only to stand before one
// that needs it, and a graph that is in order stays as it is. The nodes that are entered but not
// placed form the present path: to wait for one of them is a cycle. `compact` only ever moves nodes
// down, and moves several blocks at once only if none lands on another.
#include "engine/rewrite/editor.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstring>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "support/parallel.h"

namespace graft {
namespace {

using Waits = std::unordered_map<NodeId, std::vector<NodeId>>;

std::vector<NodeId> by_position(const Graph& graph, const Positions& positions) {
  // A counting sort, in which the node of a position follows those that were appended there.
  std::vector<NodeId> ends(positions.first_appended, 1);
  for (const NodeId position : positions.of_appended) ++ends[position];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<NodeId> order(graph.size());
  for (NodeId id = 0; id < positions.first_appended; ++id) order[--ends[id]] = id;
  for (NodeId id = graph.size(); id-- > positions.first_appended;)
    order[--ends[positions.of(id)]] = id;
  return order;
}

Waits memory_waits(const Graph& graph, std::span<const NodeId> order) {
  // Half way to steering form, tokens already keep memory in order, which the text need not.
  const auto is_token = [](const Node& node) {
    return node.op >= Op::initial && node.op <= Op::order;
  };
  if (graph.form != Form::predicate || std::ranges::any_of(graph.nodes, is_token)) return {};
  const AliasSets arrays(graph);
  struct History {
    NodeId write = kNoNode;
    std::vector<NodeId> reads;  // since then
  };
  std::array<History, 64> histories;
  Waits waits;
  for (const NodeId id : order) {
    for (ArraySet set = arrays.touched_by(id); set != 0; set &= set - 1) {
      History& history = histories[static_cast<size_t>(std::countr_zero(set))];
      std::vector<NodeId>& earlier = waits[id];
      if (history.write != kNoNode) earlier.push_back(history.write);
      if (graph.info(id).writes) {
        earlier.insert(earlier.end(), history.reads.begin(), history.reads.end());
        history = {id, {}};
      } else {
        history.reads.push_back(id);
      }
    }
  }
  return waits;
}

void renumber_operands(Graph& graph, NodeId id, std::span<const NodeId> new_ids) {
  for (Value& value : graph.operands(id)) {
    if (value.is_wire()) value = Value::wire(new_ids[value.node()]);
  }
}

}  // namespace

std::optional<std::vector<NodeId>> program_order(const Graph& graph, const Positions& positions,
                                                 bool orders_memory) {
  enum Mark : uint8_t { unseen, entered, placed };
  const std::vector<NodeId> wanted = by_position(graph, positions);
  std::optional<Waits> waits;  // needed only once an access is taken before its turn
  std::vector<Mark> marks(graph.size(), unseen);
  std::vector<NodeId> order;
  order.reserve(graph.size());
  std::vector<NodeId> stack;
  bool cyclic = false;
  const auto wait_for = [&](NodeId id) {
    id = graph.owner(id);
    cyclic |= marks[id] == entered;
    if (marks[id] == unseen) stack.push_back(id);
  };
  const auto place = [&](NodeId id) {
    do {
      marks[id] = placed;
      order.push_back(id);
    } while (++id < graph.size() && graph[id].op == Op::result);
  };
  const auto is_placed = [&](Value value) {
    return !value.is_wire() || marks[value.node()] == placed;
  };
  for (const NodeId start : wanted) {
    const Op op = graph[start].op;
    if (op == Op::dead || marks[start] == placed) continue;
    const bool is_ready = op == Op::prev || (op != Op::result &&
                                             std::ranges::all_of(graph.operands(start), is_placed));
    is_ready ? place(start) : wait_for(start);
    while (!stack.empty() && !cyclic) {
      const NodeId id = stack.back();
      if (marks[id] != unseen) {
        stack.pop_back();
        if (marks[id] != placed) place(id);
        continue;
      }
      marks[id] = entered;
      const auto operands = graph.operands(id);
      for (size_t i = graph[id].op == Op::prev ? 0 : operands.size(); i-- > 0;) {
        // Blocks may stand in any order, so there an op waits only for its own rewrite's ops.
        if (operands[i].is_wire() && (graph.form != Form::control_flow ||
                                      positions.of(operands[i].node()) == positions.of(id))) {
          wait_for(operands[i].node());
        }
      }
      if (orders_memory && id != start && graph.info(id).accesses_memory()) {
        if (!waits) waits = memory_waits(graph, wanted);
        for (const NodeId earlier : (*waits)[id]) wait_for(earlier);
      }
    }
    if (cyclic) return std::nullopt;
  }
  assert(order.size() <= graph.size() && std::ranges::count(marks, entered) == 0);
  return order;
}

void reorder(Graph& graph, std::span<const NodeId> order) {
  std::vector<NodeId> new_ids(graph.size(), kNoNode);
  for (NodeId id = 0; id < order.size(); ++id) new_ids[order[id]] = id;
  std::vector<Node> nodes(order.size());
  for_each_run(order.size(), [&](size_t, NodeId begin, NodeId end) {
    for (NodeId id = begin; id < end; ++id) {
      renumber_operands(graph, order[id], new_ids);
      nodes[id] = graph[order[id]];
    }
  });
  graph.nodes = std::move(nodes);
  graph.names = graph.names.moved(new_ids, order.size());
}

void compact(Graph& graph, std::vector<NodeId>& new_ids) {
  if (graph.names.traced) {
    std::vector<NodeId> living;
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].op != Op::dead) living.push_back(id);
    }
    return reorder(graph, living);
  }
  // Each run first closes its own gaps, and then moves down as one block.
  new_ids.resize(graph.size());
  std::vector<NodeId> starts(run_count(graph.size()) + 1);
  for_each_run(graph.size(), [&](size_t run, NodeId begin, NodeId end) {
    NodeId living = 0;
    for (NodeId id = begin; id < end; ++id) {
      new_ids[id] = living;
      graph[begin + living] = graph[id];
      living += graph[id].op != Op::dead ? 1 : 0;
    }
    starts[run + 1] = living;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  if (starts.back() == graph.size()) return;
  for_each_run(graph.size(), [&](size_t run, NodeId begin, NodeId) {
    for (NodeId id = begin; id < begin + starts[run + 1] - starts[run]; ++id) {
      for (Value& value : graph.operands(id)) {
        if (!value.is_wire()) continue;
        value = Value::wire(starts[value.node() / kRunLength] + new_ids[value.node()]);
      }
    }
  });
  for (size_t first = 1, end = 0; first + 1 < starts.size(); first = end) {
    // Blocks that land below the first of them cannot get in each other's way.
    end = first + 1;
    while (end + 1 < starts.size() && starts[end + 1] <= first * kRunLength) ++end;
    assert(starts[end] <= (end == first + 1 ? end : first) * kRunLength);
    for_each_job(end - first, [&](size_t job) {
      const size_t run = first + job;
      std::memmove(&graph.nodes[starts[run]], &graph.nodes[run * kRunLength],
                   (starts[run + 1] - starts[run]) * sizeof(Node));
    });
  }
  graph.nodes.resize(starts.back());
}

}  // namespace graft
