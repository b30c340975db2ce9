#include "arch/search/kernel.h"

#include <algorithm>

#include "arch/latencies.h"
#include "engine/analysis/ordering.h"

namespace graft::search {
namespace {

/// Adds a wire for each value that the task reads, and a use for each route that it needs.
void add_wires(Kernel& kernel, int task, const std::vector<int>& task_of) {
  const Graph& graph = *kernel.graph;
  const NodeId user = kernel.tasks[task].node;
  auto& all = kernel.dependences;
  const auto first = std::ssize(all);
  const auto add = [&](Value value, uint32_t operand, uint32_t feed, int rounds) {
    const int from = value.is_wire() ? task_of[graph.owner(value.node())] : -1;
    if (from < 0) graph.fail(user, graph.op_name(user) + " has an operand that no op produces");
    const auto same = std::find_if(all.begin() + first, all.end(), [&](const Dependence& wire) {
      return wire.value == value.node() && wire.rounds == rounds;
    });
    kernel.uses.push_back({user, operand, feed, static_cast<int>(same - all.begin())});
    if (same != all.end()) return;
    all.push_back(
        {from, task, rounds, kernel.tasks[from].latency, Dependence::Kind::wire, value.node()});
  };
  for (uint32_t operand = 0; operand < graph[user].operand_count; ++operand) {
    const Value value = graph.operand(user, operand);
    if (graph.op(value) == Op::prev) {
      uint32_t feed = 0;
      for (const Value fed : graph.operands(value.node())) add(fed, operand, feed++, 1);
    } else if (value.is_wire()) {
      add(value, operand, 0, 0);
    }
  }
}

}  // namespace

Kernel::Kernel(const Graph& source, const Latencies& latencies, Aliasing aliasing)
    : graph(&source) {
  std::vector<int> task_of(source.size(), -1);
  for (NodeId id = 0; id < source.size(); ++id) {
    if (is_wiring(source[id].op)) continue;
    task_of[id] = size();
    tasks.push_back(
        {id, source[id].op, latencies.of(source, id), held_units(latencies, source.info(id))});
  }
  std::vector<OrderEdge> order = order_edges(source, aliasing);
  std::stable_sort(order.begin(), order.end(), [](auto& a, auto& b) { return a.to < b.to; });
  auto edge = order.begin();
  for (int task = 0; task < size(); ++task) {
    add_wires(*this, task, task_of);
    if (const Task& own = tasks[task];
        own.latency > 1 && (own.held_units != 0 || source.info(own.node).stateful)) {
      dependences.push_back({task, task, 1, own.latency, Dependence::Kind::busy});
    }
    for (; edge != order.end() && edge->to == tasks[task].node; ++edge) {
      dependences.push_back({task_of[edge->from], task, edge->distance, edge->delay,
                             edge->kind == OrderEdge::Kind::memory ? Dependence::Kind::memory
                                                                   : Dependence::Kind::safe_return,
                             kNoNode, edge->assumed});
    }
  }
}

std::vector<std::vector<int>> Kernel::nets() const {
  std::vector<std::vector<int>> found(graph->size());
  for (int i = 0; i < std::ssize(dependences); ++i) {
    if (dependences[i].is_wire()) found[dependences[i].value].push_back(i);
  }
  std::erase_if(found, [](const auto& wires) { return wires.empty(); });
  return found;
}

}  // namespace graft::search
