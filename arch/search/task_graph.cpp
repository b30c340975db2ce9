#include "arch/search/task_graph.h"

#include <algorithm>
#include <cassert>
#include <climits>
#include <utility>

#include "arch/array.h"
#include "engine/analysis/ordering.h"
#include "engine/analysis/recurrences.h"
#include "support/error.h"

namespace graft::search {
namespace {

/// Adds a wire for each value that the task reads, and a use for each route that it needs.
void add_wires(TaskGraph& kernel, int task, const std::vector<int>& task_of) {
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

// Wires and order dependences all run forwards in program order, counted across rounds. So a
// dependence can follow only from shorter ones, and one pass from the shortest to the longest keeps
// just those that are needed. Every option stays within the rounds of its tie's ends.
//
// A tie's first option is its own two ends on one tile, so no tie is without an option.

constexpr size_t kNearLoad = 5;  // tasks on each side, where both ends have wires to choose from
constexpr size_t kNearStore = 12;

struct TieStep {
  int task = 0;
  int rounds = 0;
};
using Steps = std::vector<std::vector<TieStep>>;

/// The tasks within so many rounds of `start`, each with its fewest rounds; the nearest first.
std::vector<TieStep> reach(const Steps& steps, int start, int most_rounds) {
  std::vector<int> rounds(steps.size(), most_rounds + 1);
  rounds[start] = 0;
  std::vector<int> work{start};
  std::vector<TieStep> found{{start, 0}};
  for (size_t next = 0; next < work.size(); ++next) {
    for (const TieStep step : steps[work[next]]) {
      const int total = rounds[work[next]] + step.rounds;
      if (total >= rounds[step.task]) continue;
      if (rounds[step.task] > most_rounds) found.push_back({step.task, 0});
      rounds[step.task] = total;
      work.push_back(step.task);
    }
  }
  for (TieStep& step : found) step.rounds = rounds[step.task];
  return found;
}

Tie tie_of(const Dependence& edge, const Steps& users, const Steps& inputs) {
  std::vector<TieStep> after = reach(users, edge.from, edge.rounds);
  std::vector<TieStep> before = reach(inputs, edge.to, edge.rounds);
  before.resize(std::min(before.size(), after.size() == 1 ? kNearStore : kNearLoad));
  after.resize(std::min(after.size(), kNearLoad));
  Tie tie;
  for (const TieStep first : after) {
    for (const TieStep second : before) {
      if (first.task == second.task) continue;
      tie.options.push_back({first.task, second.task, edge.rounds - first.rounds - second.rounds});
      tie.tasks.insert(tie.tasks.end(), {first.task, second.task});
    }
  }
  assert(!tie.options.empty() && tie.options[0].first == edge.from &&
         tie.options[0].second == edge.to);
  std::ranges::sort(tie.tasks);
  tie.tasks.erase(std::unique(tie.tasks.begin(), tie.tasks.end()), tie.tasks.end());
  return tie;
}

// The slowest recurrence is a maximum cycle ratio. With the ratio of the slowest cycle so far as
// the price of a round, a cycle has positive weight just if it is slower still, and Bellman-Ford
// finds one if there is any. The ratio rises with each step and there are finitely many cycles, so
// the search ends at the maximum. At an II of at least that ratio no cycle is positive, which is
// why the longest paths converge.

/// A cycle among the edges by which tasks were last reached, or nothing.
std::vector<int> cycle_among(std::span<const Dependence> dependences, const std::vector<int>& via) {
  std::vector<int> walk(via.size(), -1);
  for (int start = 0; start < std::ssize(via); ++start) {
    int task = start;
    for (; walk[task] < 0 && via[task] >= 0; task = dependences[via[task]].from) walk[task] = start;
    if (walk[task] != start) continue;
    std::vector<int> cycle{via[task]};
    while (dependences[cycle.back()].from != task) {
      cycle.push_back(via[dependences[cycle.back()].from]);
    }
    std::reverse(cycle.begin(), cycle.end());
    return cycle;
  }
  return {};
}

/// Bellman-Ford in exact integers, with the ratio of `known` as the price of a round.
std::vector<int> slower_cycle(int tasks, std::span<const Dependence> dependences,
                              const std::vector<int>& cyclic, const Recurrence& known) {
  std::vector<int64_t> longest(tasks, 0);
  std::vector<int> via(tasks, -1);
  for (bool changed = true; changed;) {
    changed = false;
    for (const int i : cyclic) {
      const Dependence& edge = dependences[i];
      const int64_t reach = longest[edge.from] + int64_t{edge.delay} * known.rounds -
                            int64_t{edge.rounds} * known.cycles;
      if (reach <= longest[edge.to]) continue;
      longest[edge.to] = reach;
      via[edge.to] = i;
      changed = true;
    }
    if (auto cycle = cycle_among(dependences, via); !cycle.empty()) return cycle;
  }
  return {};
}

bool raise(int& time, int from, int step) {
  if (from == kNoPath || from + step <= time) return false;
  time = from + step;
  return true;
}

}  // namespace

TaskGraph::TaskGraph(const Graph& source, const Latencies& latencies) : graph(&source) {
  std::vector<int> task_of(source.size(), -1);
  for (NodeId id = 0; id < source.size(); ++id) {
    if (is_wiring(source[id].op)) continue;
    task_of[id] = size();
    tasks.push_back(
        {id, source[id].op, latencies.of(source, id), held_units(latencies, source.info(id))});
  }
  std::vector<OrderEdge> order = order_edges(source);
  std::ranges::stable_sort(order, {}, &OrderEdge::to);
  auto edge = order.begin();
  for (int task = 0; task < size(); ++task) {
    add_wires(*this, task, task_of);
    if (const Task& own = tasks[task];
        own.latency > 1 &&
        (own.held_units != 0 || (source.info(own.node).stateful && own.op >= Op::first_declared))) {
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

// A path of no more rounds implies a memory dependence: its delay is 1 only if it starts at a
// store, and then so is that of the path's first step. All dependences run forwards in program
// order, so only the shorter ones of a task can begin such a path.
void TaskGraph::drop_implied_order() {
  std::vector<std::vector<int>> exits(tasks.size());
  for (int i = 0; i < std::ssize(dependences); ++i) {
    const Dependence& edge = dependences[i];
    if (edge.is_wire() || edge.kind == Dependence::Kind::memory) exits[edge.from].push_back(i);
  }
  std::vector<bool> implied(dependences.size());
  std::vector<int> rounds;
  std::vector<int> work;
  const auto follow = [&](const Dependence& edge, int before) {
    if (before + edge.rounds >= rounds[edge.to]) return;
    rounds[edge.to] = before + edge.rounds;
    work.push_back(edge.to);
  };
  for (int task = size() - 1; task >= 0; --task) {
    if (!graph->info(tasks[task].node).accesses_memory()) continue;
    std::ranges::stable_sort(exits[task], {}, [&](int i) {
      return std::pair(dependences[i].rounds, dependences[i].to);
    });
    rounds.assign(tasks.size(), INT_MAX);
    for (const int i : exits[task]) {
      const Dependence& edge = dependences[i];
      implied[i] = !edge.is_wire() && rounds[edge.to] <= edge.rounds &&
                   (edge.delay == 0 || !graph->info(tasks[task].node).reads);
      work.clear();
      follow(edge, 0);
      for (size_t next = 0; next < work.size(); ++next) {
        const int from = work[next];
        for (const int step : exits[from]) follow(dependences[step], rounds[from]);
      }
    }
    std::erase_if(exits[task], [&](int i) { return implied[i]; });
  }
  std::vector<int> moved(dependences.size());
  size_t kept = 0;
  for (size_t i = 0; i < implied.size(); ++i) {
    moved[i] = static_cast<int>(kept);
    if (!implied[i]) dependences[kept++] = dependences[i];
  }
  dependences.resize(kept);
  for (OperandUse& use : uses) use.wire = moved[use.wire];
}

std::vector<std::vector<int>> TaskGraph::nets() const {
  std::vector<std::vector<int>> found(graph->size());
  for (int i = 0; i < std::ssize(dependences); ++i) {
    if (dependences[i].is_wire()) found[dependences[i].value].push_back(i);
  }
  std::erase_if(found, [](const auto& wires) { return wires.empty(); });
  return found;
}

std::vector<Tie> find_ties(const TaskGraph& kernel, Draining draining) {
  Steps users(kernel.size());
  Steps inputs(kernel.size());
  std::vector<Dependence> orders;
  for (const Dependence& edge : kernel.dependences) {
    if (edge.is_wire()) {
      users[edge.from].push_back({edge.to, edge.rounds});
      inputs[edge.to].push_back({edge.from, edge.rounds});
    } else if (edge.kind != Dependence::Kind::safe_return ||
               is_return(kernel.tasks[edge.from].op) || draining == Draining::never) {
      orders.push_back(edge);
    }
  }
  std::ranges::stable_sort(orders, {}, [](const Dependence& edge) {
    return std::pair(edge.rounds, edge.to - edge.from);
  });
  Steps kept = users;
  std::vector<Tie> ties;
  for (const Dependence& edge : orders) {
    if (std::ranges::count(reach(kept, edge.from, edge.rounds), edge.to, &TieStep::task) != 0)
      continue;
    kept[edge.from].push_back({edge.to, edge.rounds});
    ties.push_back(tie_of(edge, users, inputs));
  }
  return ties;
}

std::vector<uint32_t> strong_components(int tasks, std::span<const Dependence> dependences) {
  Arcs arcs;
  for (const Dependence& edge : dependences) arcs.emplace_back(edge.to, edge.from);
  return graft::strong_components(static_cast<uint32_t>(tasks), arcs);
}

Recurrence slowest_recurrence(int tasks, std::span<const Dependence> dependences) {
  const std::vector<uint32_t> component = strong_components(tasks, dependences);
  std::vector<int> cyclic;
  for (int i = 0; i < std::ssize(dependences); ++i) {
    if (component[dependences[i].from] == component[dependences[i].to]) cyclic.push_back(i);
  }
  Recurrence slowest;
  for (;;) {
    std::vector<int> cycle = slower_cycle(tasks, dependences, cyclic, slowest);
    if (cycle.empty()) break;
    const Recurrence known = std::exchange(slowest, {std::move(cycle), 0, 0});
    for (const int i : slowest.edges) {
      slowest.cycles += dependences[i].delay;
      slowest.rounds += dependences[i].rounds;
    }
    if (slowest.rounds == 0) throw Error("the graph has a cycle that passes through no reserve");
    assert(int64_t{slowest.cycles} * known.rounds > int64_t{known.cycles} * slowest.rounds);
  }
  const auto closing = std::ranges::min_element(
      slowest.edges, {}, [&](int i) { return std::pair(dependences[i].rounds == 0, i); });
  if (closing != slowest.edges.end()) {
    std::rotate(slowest.edges.begin(), closing + 1, slowest.edges.end());
  }
  return slowest;
}

void extend_forwards(std::span<const Dependence> dependences, int ii, std::vector<int>& times) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const Dependence& edge : dependences) {
      changed |= raise(times[edge.to], times[edge.from], edge.delay - edge.rounds * ii);
    }
  }
}

void extend_backwards(std::span<const Dependence> dependences, int ii, std::vector<int>& tails) {
  for (bool changed = true; changed;) {
    changed = false;
    for (auto edge = dependences.rbegin(); edge != dependences.rend(); ++edge) {
      changed |= raise(tails[edge->from], tails[edge->to], edge->delay - edge->rounds * ii);
    }
  }
}

}  // namespace graft::search
