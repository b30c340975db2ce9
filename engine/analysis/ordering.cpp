// A modulo schedule overlaps rounds, and must still act as if they ran one after another. Wires see
// to that for values. What remains are pairs of accesses that can name one element, and what must
// come before or after the return. Each gets an edge with the fewest rounds that can lie between
// its ends. A schedule that keeps the order at that distance keeps it at any greater one, so a
// distance that is too small only costs speed. Within a round, an edge between accesses follows
// program order.
#include "engine/analysis/ordering.h"

#include <algorithm>
#include <cassert>
#include <map>

#include "engine/analysis/dependences.h"
#include "engine/analysis/rounds.h"
#include "engine/analysis/speculative_rounds.h"
#include "engine/analysis/users.h"
#include "engine/graph/expand.h"

namespace graft {
namespace {

void add_memory_edges(Analyses& analyses, std::vector<OrderEdge>& edges) {
  const Graph& graph = analyses.graph;
  std::vector<NodeId> accesses;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph.info(id).accesses_memory()) accesses.push_back(id);
  }
  for (const NodeId from : accesses) {
    for (const NodeId to : accesses) {
      if (from == to) continue;
      const int distance = from < to && analyses.dependences().within_round(from, to)
                               ? 0
                               : analyses.dependences().across_rounds(from, to);
      assert(distance > 0 || from < to);
      // A load sees only the stores of earlier cycles, so it may share one with a later store.
      if (distance < Rounds::kNoWay) {
        edges.push_back({from, to, distance, graph.info(from).writes ? 1 : 0,
                         OrderEdge::Kind::memory, !analyses.dependences().is_known(from, to)});
      }
    }
  }
}

void add_return_edges(Analyses& analyses, std::vector<OrderEdge>& edges) {
  const Graph& graph = analyses.graph;
  Clocks& clocks = analyses.clocks();
  SpeculativeRounds& speculative_rounds = analyses.speculative_rounds();
  for (NodeId exit = 0; exit < graph.size(); ++exit) {
    if (!is_return(graph[exit].op)) continue;
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph.info(id).writes) {
        const int distance = analyses.rounds().distance(clocks.valid(id), clocks.valid(exit));
        if (distance < Rounds::kNoWay) {
          edges.push_back({id, exit, distance, 0, OrderEdge::Kind::before_return});
        }
      }
      if (is_return(graph[id].op) && id > exit &&
          clocks.overlap(clocks.valid(id), clocks.valid(exit))) {
        edges.push_back({exit, id, 0, 1, OrderEdge::Kind::after_return});
      }
      if (id == exit || !speculative_rounds.is_hazard(id)) continue;
      const auto readers =
          graph[id].op == Op::prev ? analyses.users().of(id) : std::span<const NodeId>(&id, 1);
      for (const NodeId reader : readers) {
        if (graph[reader].op == Op::prev || reader == exit) continue;
        edges.push_back({exit, reader, 1, 1, OrderEdge::Kind::after_return});
      }
    }
  }
}

}  // namespace

std::vector<OrderEdge> order_edges(const Graph& graph) {
  const Expansion expansion = expand_defined_ops(graph);
  Analyses analyses(expansion.graph);
  std::vector<OrderEdge> edges;
  add_memory_edges(analyses, edges);
  add_return_edges(analyses, edges);
  for (OrderEdge& edge : edges) {
    edge.from = expansion.origin[edge.from];
    edge.to = expansion.origin[edge.to];
  }
  // The steps of one op act in order within its cycle.
  std::erase_if(edges, [](const OrderEdge& edge) { return edge.from == edge.to; });
  return edges;
}

StallOrder::StallOrder(const Graph& graph, const Mapping& mapping) : steps_(graph.size()) {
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
  const int ii = mapping.ii;
  for (const auto& [tile, ops] : on_tile) {
    for (const NodeId from : ops) {
      for (const NodeId to : ops) {
        // The least k for which round k of `to` issues after round 0 of `from`.
        const int ahead = mapping.placements[from].time - mapping.placements[to].time;
        const int rounds = (ahead >= 0 ? ahead / ii : -((ii - 1 - ahead) / ii)) + 1;
        assert(int64_t{rounds - 1} * ii <= ahead && ahead < int64_t{rounds} * ii);
        steps_[from].push_back({to, rounds});
      }
    }
  }
}

std::vector<int> StallOrder::first_rounds_after(NodeId start, int first, int last) const {
  std::vector<int> round(steps_.size(), kNever);
  round[start] = 0;
  std::vector<NodeId> work{start};
  for (size_t next = 0; next < work.size(); ++next) {
    const NodeId from = work[next];
    for (const Step step : steps_[from]) {
      const int reached = std::max(first, round[from] + step.rounds);
      if (reached > last || reached >= round[step.to]) continue;
      round[step.to] = reached;
      work.push_back(step.to);
    }
  }
  return round;
}

}  // namespace graft
