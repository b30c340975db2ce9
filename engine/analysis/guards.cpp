#include "engine/analysis/guards.h"

#include <algorithm>

namespace graft {

Guards::Guards(const Graph& graph, Clocks& clocks) : leaders_(graph.size()) {
  std::unordered_map<Formula, Value> earliest;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Value value = Value::wire(id);
    const Formula clock = clocks.valid(id);
    const auto operands = graph.operands(id);
    const bool follows_operands = !graph.info(id).lenient;
    const bool constant = follows_operands && std::ranges::none_of(operands, &Value::is_wire);
    leaders_[id] = constant && !operands.empty() ? operands[0] : value;
    leaders_[id] = earliest.try_emplace(clock, leaders_[id]).first->second;
    if (!graph[id].type.is_boolean() || graph.info(id).writes) continue;
    true_on_.try_emplace(clocks.is_true(value), value);
    conditions_on_[clock].push_back(value);
  }
}

Value Guards::leader(Value value) const { return value.is_wire() ? leaders_[value.node()] : value; }

Value Guards::true_on(Formula clock) const {
  const auto found = true_on_.find(clock);
  return found == true_on_.end() ? Value() : found->second;
}

std::span<const Value> Guards::conditions_on(Formula clock) const {
  const auto found = conditions_on_.find(clock);
  return found == conditions_on_.end() ? std::span<const Value>() : found->second;
}

}  // namespace graft
