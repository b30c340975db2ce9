// Without lock step, a firing comes after another only if it reads its result, or follows it on the
// same tile, or by a chain of such steps. For an edge from round r to round r + d, the search finds
// for each op the earliest round that such a chain reaches. The chain must stay within rounds r to
// r + d, since r may be the first round and r + d the last, and no op fires outside those.
#include "arch/stalls.h"

#include <algorithm>
#include <map>

namespace graft {
namespace {

class Chains {
 public:
  Chains(const Graph& graph, const Mapping& mapping) : mapping_(mapping), steps_(graph.size()) {
    std::map<std::pair<int, int>, std::vector<NodeId>> on_tile;
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (is_wiring(graph[id].op)) continue;
      on_tile[{mapping.placements[id].x, mapping.placements[id].y}].push_back(id);
      for (const Value value : graph.operands(id)) {
        const bool back = graph.op(value) == Op::prev;
        for (const Value from : back ? graph.operands(value.node()) : std::span(&value, 1)) {
          if (from.is_wire()) steps_[graph.owner(from.node())].push_back({id, back ? 1 : 0});
        }
      }
    }
    for (const auto& [tile, ops] : on_tile) {
      for (const NodeId from : ops) {
        for (const NodeId to : ops) steps_[from].push_back({to, rounds_until_after(from, to)});
      }
    }
  }

  bool keeps(const OrderEdge& edge) {
    const auto [entry, fresh] = reached_.try_emplace({edge.from, edge.distance});
    if (fresh) entry->second = reach(edge.from, edge.distance);
    return entry->second[edge.to] <= edge.distance;
  }

 private:
  struct Step {
    NodeId to;
    int rounds;  // may be negative on a tile
  };

  /// The least k for which round k of `to` issues after round 0 of `from`.
  int rounds_until_after(NodeId from, NodeId to) const {
    const int ahead = mapping_.placements[from].time - mapping_.placements[to].time;
    const int ii = mapping_.ii;
    return (ahead >= 0 ? ahead / ii : -((ii - 1 - ahead) / ii)) + 1;
  }

  std::vector<int> reach(NodeId start, int distance) const {
    std::vector<int> round(steps_.size(), distance + 1);
    round[start] = 0;
    std::vector<NodeId> work{start};
    for (size_t next = 0; next < work.size(); ++next) {
      const NodeId from = work[next];
      for (const Step step : steps_[from]) {
        const int reached = std::max(0, round[from] + step.rounds);
        if (reached >= round[step.to]) continue;
        round[step.to] = reached;
        work.push_back(step.to);
      }
    }
    return round;
  }

  const Mapping& mapping_;
  std::vector<std::vector<Step>> steps_;
  std::map<std::pair<NodeId, int>, std::vector<int>> reached_;
};

}  // namespace

std::vector<OrderEdge> unprotected_edges(const Graph& graph, const Mapping& mapping,
                                         Aliasing aliasing) {
  std::vector<OrderEdge> edges = order_edges(graph, aliasing);
  Chains chains(graph, mapping);
  // Results are read after the array has drained, so a store that stalls past the return is safe.
  std::erase_if(edges, [&](const OrderEdge& edge) {
    return edge.kind == OrderEdge::Kind::before_return || chains.keeps(edge);
  });
  return edges;
}

}  // namespace graft
