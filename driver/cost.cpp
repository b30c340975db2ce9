#include "driver/choices.h"

#include <algorithm>
#include <cassert>
#include <set>

#include "arch/fit.h"
#include "arch/search/problem.h"
#include "engine/analysis/recurrences.h"
#include "engine/analysis/speculative_rounds.h"
#include "support/error.h"

namespace graft {
namespace {

/// With the slowest recurrence's pace as the price of a round, no cycle has a positive length, so
/// longest paths exist. A cycle has that pace exactly if every edge of it lies on a longest path.
std::vector<NodeId> critical_ops(const search::Problem& problem) {
  const search::Recurrence& slowest = problem.recurrence;
  const auto& tasks = problem.kernel.tasks;
  std::vector<int64_t> longest(tasks.size());
  const auto reach = [&](const search::Dependence& edge) {
    return longest[edge.from] + int64_t{edge.delay} * slowest.rounds -
           int64_t{edge.rounds} * slowest.cycles;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const search::Dependence& edge : problem.dependences) {
      changed |= reach(edge) > longest[edge.to];
      longest[edge.to] = std::max(longest[edge.to], reach(edge));
    }
  }
  Arcs tight;
  for (const search::Dependence& edge : problem.dependences) {
    if (reach(edge) == longest[edge.to]) tight.emplace_back(edge.from, edge.to);
  }
  const auto component = strong_components(static_cast<uint32_t>(tasks.size()), tight);
  std::set<NodeId> critical;
  for (const auto& [from, to] : tight) {
    if (component[from] == component[to]) critical.insert(tasks[to].node);
  }
  return {critical.begin(), critical.end()};
}

}  // namespace

size_t route_count(const Graph& graph) {
  size_t count = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (const Value value : graph.operands(id)) {
      if (is_wiring(graph[id].op) || !value.is_wire()) continue;
      count += graph.op(value) == Op::prev ? graph[value.node()].operand_count : 1;
    }
  }
  return count;
}

size_t late_hazards(const Graph& graph) {
  Analyses analyses(graph);
  size_t count = 0;
  for (NodeId id = 0; id < graph.size(); ++id)
    count += analyses.speculative_rounds().is_hazard(id) ? 1 : 0;
  return count;
}

Cost cost_of(const Graph& graph, const Array& array) {
  Cost cost{.ops = graph.op_count(), .routes = route_count(graph)};
  // No array holds a graph of this size, and the bound compares all pairs of accesses.
  const auto slots = static_cast<size_t>(array.tile_count()) * array.ctrl_mem_items;
  if (graph.form != Form::predicate || cost.ops > slots || !misfits(graph, array).empty()) {
    return cost;
  }
  try {
    const search::TaskGraph kernel(graph, array.latencies);
    const search::Problem problem(kernel, array);
    if (!problem.obstacle.empty()) return cost;
    cost.ii = problem.bound.ii;
    cost.least_ii =
        std::max(1, static_cast<int>(cost.ops + array.tile_count() - 1) / array.tile_count());
    assert(cost.ii >= 1 && problem.recurrence.rounds > 0);
    cost.pace = static_cast<double>(problem.recurrence.cycles) / problem.recurrence.rounds;
    const search::TileShortage& shortage = problem.shortage;
    const double load = static_cast<double>(shortage.tasks.size()) / std::max(1, shortage.tiles);
    if (shortage.tiles < array.tile_count() && shortage.ii == cost.ii && load > cost.pace) {
      cost.pace = load;
      for (const int task : shortage.tasks) cost.critical.push_back(kernel.tasks[task].node);
    } else {
      cost.critical = critical_ops(problem);
    }
  } catch (const Error&) {
    cost.ii = kNoBound;  // mapping it will say why
  }
  return cost;
}

}  // namespace graft
