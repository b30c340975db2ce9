#include "engine/analysis/ordering.h"

#include <algorithm>

#include "engine/analysis/dependences.h"
#include "engine/analysis/rounds.h"
#include "engine/analysis/users.h"
#include "engine/graph/expand.h"

namespace graft {
namespace {

/// Finds the values that can be valid in the rounds that overlap the return and come after it.
class Afterlife {
 public:
  explicit Afterlife(Analyses& analyses)
      : graph_(analyses.graph), clocks_(analyses.clocks()), alive_(graph_.size()) {
    std::vector<NodeId> pending(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) pending[id] = graph_.size() - 1 - id;
    while (!pending.empty()) {
      const NodeId id = pending.back();
      pending.pop_back();
      if (alive_[id] || !lives_on(id)) continue;
      alive_[id] = true;
      const auto users = analyses.users().of(id);
      pending.insert(pending.end(), users.begin(), users.end());
      // A loop looks through its parent at the feeds.
      for (const NodeId user : users) {
        if (graph_[user].op != Op::prev) continue;
        const auto readers = analyses.users().of(user);
        pending.insert(pending.end(), readers.begin(), readers.end());
      }
    }
  }

  /// Whether it could store, return or end the run with an error then.
  bool is_hazard(NodeId id) {
    const auto operands = graph_.operands(id);
    const Op op = graph_[id].op;
    if (is_phi(op)) return count(operands, [&](Value value) { return alive(value); }) > 1;
    if (op == Op::loop_control) {
      return alive_[id] && count(operands, [&](Value value) { return !alive(value); }) > 0;
    }
    if (op == Op::prev) {
      return count(operands, [&](Value value) { return alive(value); }) > 1 ||
             collide_at_return(operands);
    }
    return alive_[id] && (is_return(op) || (graph_.info(id).faults && !divides_safely(id)));
  }

 private:
  template <typename Test>
  static ptrdiff_t count(std::span<const Value> values, Test test) {
    return std::count_if(values.begin(), values.end(), test);
  }

  bool alive(Value value) const { return !value.is_wire() || alive_[value.node()]; }
  bool at_return(Formula clock) { return clocks_.overlap(clock, clocks_.returning()); }

  bool collide_at_return(std::span<const Value> feeds) {
    Formula earlier = kNever;
    for (const Value feed : feeds) {
      if (at_return(clocks_.logic.both(earlier, clocks_.valid(feed)))) return true;
      earlier = clocks_.logic.either(earlier, clocks_.valid(feed));
    }
    return false;
  }

  bool divides_safely(NodeId id) const {
    if (graph_.info(id).accesses_memory()) return false;
    const Value divisor = graph_.constant_behind(graph_.operand(id, 1));
    return divisor && graph_.immediate(divisor).is_number() && graph_.immediate(divisor).bits != 0;
  }

  bool steps_on(NodeId loop) {
    const Value parent = graph_.operand(loop, 0);
    if (graph_[loop].runs_once != 0) return at_return(clocks_.valid(loop));
    if (graph_.op(parent) != Op::prev) return alive(parent);
    return count(graph_.operands(parent.node()),
                 [&](Value feed) { return alive(feed) || at_return(clocks_.is_true(feed)); }) > 0;
  }

  bool lives_on(NodeId id) {
    const auto operands = graph_.operands(id);
    const auto living = static_cast<size_t>(count(operands, [&](Value v) { return alive(v); }));
    switch (graph_[id].op) {
      case Op::prev:
        return living > 0 ||
               count(operands, [&](Value feed) { return at_return(clocks_.valid(feed)); }) > 0;
      case Op::phi:
      case Op::phi_start:
        return living > 0;
      case Op::grant_once:
        return living > 0 && !clocks_.implies(clocks_.first_round(), clocks_.valid(id));
      case Op::loop_control:
        return steps_on(id);
      default:
        return living == operands.size();
    }
  }

  const Graph& graph_;
  Clocks& clocks_;
  std::vector<bool> alive_;
};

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
      // A load sees only the stores of earlier cycles, so it may share one with a later store.
      if (distance < Rounds::kNoWay) {
        edges.push_back({from, to, distance, graph.info(from).writes ? 1 : 0});
      }
    }
  }
}

void add_return_edges(Analyses& analyses, std::vector<OrderEdge>& edges) {
  const Graph& graph = analyses.graph;
  Clocks& clocks = analyses.clocks();
  Afterlife afterlife(analyses);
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
      if (id == exit || !afterlife.is_hazard(id)) continue;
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

std::vector<OrderEdge> order_edges(const Graph& graph, Aliasing aliasing) {
  const Expansion expansion = expand_defined_ops(graph);
  Analyses analyses(expansion.graph, aliasing);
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

}  // namespace graft
