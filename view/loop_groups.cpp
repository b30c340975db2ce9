#include "view/dot.h"

#include <algorithm>
#include <map>

#include "engine/analysis/clocks.h"
#include "engine/graph/loop_control.h"

namespace graft::view {
namespace {

constexpr size_t kMaxLoops = 64;

/// An op belongs to the smallest loop in whose repeated rounds it can act. An outer loop may have
/// no such round, and then gets the ops that act only just before or in a round of its header.
std::vector<int> groups_by_clock(const Graph& graph) {
  Clocks clocks(graph);
  std::vector<Formula> repeated;
  std::vector<Formula> around;
  for (const Clocks::State& state : std::span(clocks.states()).subspan(1)) {
    repeated.push_back(clocks.bdd.both(state.now, state.next));
    around.push_back(clocks.bdd.either(state.now, state.next));
  }
  std::vector<int> groups(graph.size());
  if (repeated.size() > kMaxLoops) return groups;
  std::vector<std::vector<NodeId>> members(repeated.size());
  std::vector<size_t> loops;
  for (size_t loop = 0; loop < repeated.size(); ++loop) {
    loops.push_back(loop);
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (clocks.overlap(clocks.valid(id), repeated[loop])) members[loop].push_back(id);
    }
  }
  std::ranges::stable_sort(loops, {}, [&](size_t loop) { return members[loop].size(); });
  for (const size_t loop : loops) {
    for (const NodeId id : members[loop]) {
      if (groups[id] == 0 && clocks.valid(id) != kAlways) groups[id] = static_cast<int>(loop) + 1;
    }
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Formula clock = clocks.valid(id);
    if (clocks.implies(clock, clocks.first_round()) || clocks.implies(clock, clocks.returning())) {
      continue;
    }
    for (size_t loop = 0; loop < around.size() && groups[id] == 0; ++loop) {
      if (clocks.implies(clock, around[loop])) groups[id] = static_cast<int>(loop) + 1;
    }
  }
  // What is valid in every round stands with its users.
  for (NodeId id = graph.size(); id-- > 0;) {
    for (const Value operand : graph.operands(id)) {
      if (operand.is_wire() && groups[operand.node()] == 0 && clocks.valid(operand) == kAlways) {
        groups[operand.node()] = groups[id];
      }
    }
  }
  return groups;
}

/// A loop is named by its decider. Tokens enter it through a carry, an invariant or a loop_control,
/// and leave it through a false_steer on that decider.
std::vector<int> groups_by_decider(const Graph& graph) {
  std::vector<int> groups(graph.size());
  std::map<Value, int> loops;
  std::vector<int> outer{0};
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    for (const Value operand : graph.operands(id)) {
      if (operand.is_wire() && operand.node() < id) {
        groups[id] = std::max(groups[id], groups[operand.node()]);
      }
    }
    const auto enters = static_cast<bool>(decider_of(graph, id));
    if (!enters && op != Op::false_steer) continue;
    Value decider = enters ? decider_of(graph, id) : graph.operand(id, 1);
    if (graph.op(decider) == Op::prev && graph[decider.node()].operand_count == 1) {
      decider = graph.operand(decider.node(), 0);
    }
    if (enters && loops.try_emplace(decider, static_cast<int>(outer.size())).second) {
      outer.push_back(groups[id]);
    }
    if (loops.contains(decider)) groups[id] = enters ? loops[decider] : outer[loops[decider]];
  }
  return groups;
}

}  // namespace

std::vector<int> loop_groups(const Graph& graph) {
  if (graph.form == Form::control_flow) return std::vector<int>(graph.size());
  std::vector<int> groups =
      graph.form == Form::predicate ? groups_by_clock(graph) : groups_by_decider(graph);
  std::map<int, int> numbers{{0, 0}};
  for (NodeId id = 0; id < graph.size(); ++id) {
    const int group = is_wiring(graph[id].op) ? 0 : groups[id];
    groups[id] = numbers.try_emplace(group, static_cast<int>(numbers.size())).first->second;
  }
  return groups;
}

}  // namespace graft::view
