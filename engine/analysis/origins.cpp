// Copies are resolved by strong components, each after those that it copies from, as in the removal
// of redundant phis from SSA form. A copy takes another's origin only if all that enters its
// component has that origin. Otherwise it is its own, which is always safe. So every node ends with
// an origin, and the origin of an origin is itself.
#include "engine/analysis/origins.h"

#include <algorithm>
#include <cassert>
#include <set>

#include "engine/analysis/recurrences.h"

namespace graft {
namespace {

constexpr int kMaxNesting = 8;
constexpr size_t kLongestWay = 512;  // of copies, so that a question stays in its region

/// The operands whose value the node passes on.
std::span<const Value> copied(const std::vector<Value>& equal, const Graph& graph, NodeId id) {
  if (equal[id]) return {&equal[id], 1};
  const auto operands = graph.operands(id);
  switch (graph[id].op) {
    case Op::prev:
    case Op::phi:
    case Op::phi_start:
      return operands;
    case Op::constant:
    case Op::grant_predicate:
    case Op::grant_once:
    case Op::grant_always:
      return operands.first(1);
    case Op::cast:
      return operands.first(compatible(graph[id].type, graph.type(operands[0])) ? 1 : 0);
    default:
      return operands.first(is_sample(graph, id) ? 1 : 0);
  }
}

}  // namespace

bool is_pure(const OpInfo& info) {
  return !info.lenient && !info.pinned && !info.accesses_memory();
}

Origins::Origins(const Graph& graph)
    : graph_(graph),
      equal_reserves_(equal_reserves(graph_)),
      origins_(graph_.size()),
      held_(graph_.size()),
      fixed_(graph_.size()) {
  std::vector<NodeId> copies;
  for (NodeId id = 0; id < graph_.size(); ++id) {
    if (copied(equal_reserves_, graph_, id).empty()) {
      origins_[id] = Value::wire(id);
    } else {
      copies.push_back(id);
    }
  }
  resolve(std::move(copies));
  for (NodeId id = 0; id < graph_.size(); ++id) {
    assert(origins_[id] && of(origins_[id]) == origins_[id]);
    const auto operands = graph_.operands(id);
    fixed_[id] = is_pure(graph_.info(id)) && graph_[id].op != Op::dead &&
                 graph_[id].op != Op::input &&
                 std::ranges::all_of(operands, [&](Value value) { return is_fixed(value); });
  }
}

// A cycle of copies with one value coming in holds that value. One with several has real joins
// where they come in, and may still contain smaller cycles that only hold one of those.
void Origins::resolve(std::vector<NodeId> copies) {
  for (int nesting = 0; !copies.empty() && nesting < kMaxNesting; ++nesting) {
    Arcs arcs;
    for (const NodeId id : copies) {
      for (const Value value : copied(equal_reserves_, graph_, id)) {
        if (!of(value)) arcs.emplace_back(id, value.node());
      }
    }
    const std::vector<uint32_t> component = strong_components(graph_.size(), arcs);
    std::ranges::stable_sort(copies, {}, [&](NodeId id) { return component[id]; });
    std::vector<NodeId> unresolved;
    for (auto begin = copies.begin(); begin != copies.end();) {
      const auto end = std::find_if(begin, copies.end(),
                                    [&](NodeId id) { return component[id] != component[*begin]; });
      std::sort(begin, end);
      resolve_component({begin, end}, unresolved);
      begin = end;
    }
    copies = std::move(unresolved);
  }
  for (const NodeId id : copies) origins_[id] = Value::wire(id);
}

void Origins::resolve_component(std::span<const NodeId> members, std::vector<NodeId>& unresolved) {
  Value origin;
  bool several = false;
  bool held = false;
  std::vector<NodeId> entries;
  for (const NodeId id : members) {
    held = held || delays(id);
    for (const Value value : copied(equal_reserves_, graph_, id)) {
      if (value.is_wire() && std::binary_search(members.begin(), members.end(), value.node())) {
        continue;
      }
      if (!of(value)) {
        unresolved.insert(unresolved.end(), members.begin(), members.end());
        return;
      }
      entries.push_back(id);
      held = held || is_held(value);
      several = several || (origin && origin != of(value));
      origin = of(value);
    }
  }
  for (const NodeId id : members) {
    if (origin && !several) {
      origins_[id] = origin;
      held_[id] = held;
    } else if (!origin || std::binary_search(entries.begin(), entries.end(), id)) {
      origins_[id] = Value::wire(id);
    } else {
      unresolved.push_back(id);
    }
  }
}

bool Origins::outlasts(Clocks& clocks, Value other, Value copy) const {
  if (is_fixed(other) || !is_held(copy)) return true;
  std::set<Value> seen{copy};
  for (std::vector<Value> pending{copy}; !pending.empty();) {
    const NodeId id = pending.back().node();
    pending.pop_back();
    if (seen.size() > kLongestWay) return false;
    if (delays(id) && clocks.overlap(clocks.valid(id), clocks.valid(other))) return false;
    for (const Value input : copied(equal_reserves_, graph_, id)) {
      if (is_held(input) && seen.insert(input).second) pending.push_back(input);
    }
  }
  return true;
}

}  // namespace graft
