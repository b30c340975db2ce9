#include "engine/analysis/speculative_rounds.h"

#include <algorithm>

#include "engine/analysis/users.h"

namespace graft {

bool can_fault(const Graph& graph, NodeId id) {
  const OpInfo& info = graph.info(id);
  if (!info.faults || info.accesses_memory() || !info.body.empty()) return info.faults;
  const Value divisor = graph.constant_behind(graph.operand(id, 1));
  return !divisor || !graph.immediate(divisor).is_number() || graph.immediate(divisor).bits == 0;
}

SpeculativeRounds::SpeculativeRounds(Analyses& analyses)
    : graph_(analyses.graph), clocks_(analyses.clocks()), alive_(graph_.size()) {
  std::vector<NodeId> pending(graph_.size());
  for (NodeId id = 0; id < graph_.size(); ++id) pending[id] = graph_.size() - 1 - id;
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (alive_[id] || !lives_on(id)) continue;
    alive_[id] = true;
    for (const NodeId user : analyses.users().of(id)) {
      pending.push_back(user);
      if (graph_[user].op != Op::prev) continue;
      // A loop looks through its parent at the feeds.
      const auto readers = analyses.users().of(user);
      pending.insert(pending.end(), readers.begin(), readers.end());
    }
  }
}

size_t SpeculativeRounds::living_operands(NodeId id) const {
  return std::ranges::count_if(graph_.operands(id), [&](Value value) { return alive(value); });
}

bool SpeculativeRounds::is_hazard(NodeId id) {
  const Op op = graph_[id].op;
  if (is_phi(op)) return living_operands(id) > 1;
  if (op == Op::prev) return living_operands(id) > 1 || collide_at_return(graph_.operands(id));
  if (op == Op::loop_control) return alive_[id] && living_operands(id) < graph_[id].operand_count;
  return alive_[id] && (is_return(op) || can_fault(graph_, id));
}

bool SpeculativeRounds::collide_at_return(std::span<const Value> feeds) {
  Formula earlier = kNever;
  for (const Value feed : feeds) {
    if (at_return(clocks_.bdd.both(earlier, clocks_.valid(feed)))) return true;
    earlier = clocks_.bdd.either(earlier, clocks_.valid(feed));
  }
  return false;
}

bool SpeculativeRounds::steps_on(NodeId loop) {
  const Value parent = graph_.operand(loop, 0);
  if (graph_[loop].runs_once != 0) return at_return(clocks_.valid(loop));
  if (graph_.op(parent) != Op::prev) return alive(parent);
  const auto feeds = graph_.operands(parent.node());
  return std::any_of(feeds.begin(), feeds.end(),
                     [&](Value feed) { return alive(feed) || at_return(clocks_.is_true(feed)); });
}

bool SpeculativeRounds::lives_on(NodeId id) {
  const auto operands = graph_.operands(id);
  const size_t living = living_operands(id);
  switch (graph_[id].op) {
    case Op::prev:
      return living > 0 || std::any_of(operands.begin(), operands.end(),
                                       [&](Value feed) { return at_return(clocks_.valid(feed)); });
    case Op::phi:
    case Op::phi_start:
      return living > 0;
    case Op::grant_once:
      return living > 0 && !clocks_.implies(clocks_.first_round(), clocks_.valid(id));
    case Op::grant_predicate: {
      const Value condition = graph_.constant_behind(operands[1]);
      const bool shut = condition && graph_.immediate(condition) == Immediate::of_boolean(false);
      return !shut && living == operands.size();
    }
    case Op::loop_control:
      return steps_on(id);
    default:
      return living == operands.size();
  }
}

}  // namespace graft
