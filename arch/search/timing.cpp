// The slowest recurrence is a maximum cycle ratio. With the ratio of the slowest cycle so far as
// the price of a round, a cycle has positive weight just if it is slower still, and Bellman-Ford
// finds one if there is any. The ratio rises with each step and there are finitely many cycles, so
// the search ends at the maximum. At an II of at least that ratio no cycle is positive, which is
// why the longest paths converge.
#include "arch/search/task_graph.h"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <cassert>
#include <utility>

#include "support/error.h"

namespace graft::search {
namespace {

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

std::vector<int> strong_components(int tasks, std::span<const Dependence> dependences) {
  std::vector<std::pair<size_t, size_t>> reversed;
  reversed.reserve(dependences.size());
  for (const Dependence& edge : dependences) reversed.emplace_back(edge.to, edge.from);
  const boost::compressed_sparse_row_graph<> graph(boost::edges_are_sorted, reversed.begin(),
                                                   reversed.end(), tasks);
  std::vector<int> component(tasks);
  if (tasks > 0) {
    boost::strong_components(graph, boost::make_iterator_property_map(
                                        component.begin(), get(boost::vertex_index, graph)));
  }
  return component;
}

Recurrence slowest_recurrence(int tasks, std::span<const Dependence> dependences) {
  const std::vector<int> component = strong_components(tasks, dependences);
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
  const auto closing =
      std::min_element(slowest.edges.begin(), slowest.edges.end(), [&](int a, int b) {
        return std::pair(dependences[a].rounds == 0, a) < std::pair(dependences[b].rounds == 0, b);
      });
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
