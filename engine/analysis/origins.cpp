// Copies are resolved by strong components, each after those that it copies from, as in the removal
// of redundant phis from SSA form. A copy takes another's origin only if all that enters its
// component has that origin. Otherwise it is its own, which is always safe. So every node ends with
// an origin, and the origin of an origin is itself.
#include "engine/analysis/origins.h"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "engine/analysis/recurrences.h"

namespace graft {
namespace {

constexpr int kMaxNesting = 8;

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

Origins::Origins(Analyses& analyses)
    : analyses_(analyses),
      graph_(analyses.graph),
      equal_reserves_(equal_reserves(graph_)),
      origins_(graph_.size()),
      first_members_(graph_.size()),
      fixed_(graph_.size()) {
  std::iota(first_members_.begin(), first_members_.end(), 0);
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
  std::vector<NodeId> entries;
  for (const NodeId id : members) {
    for (const Value value : copied(equal_reserves_, graph_, id)) {
      if (value.is_wire() && std::binary_search(members.begin(), members.end(), value.node())) {
        continue;
      }
      if (!of(value)) {
        unresolved.insert(unresolved.end(), members.begin(), members.end());
        return;
      }
      entries.push_back(id);
      several = several || (origin && origin != of(value));
      origin = of(value);
    }
  }
  for (const NodeId id : members) {
    if (origin && !several) {
      origins_[id] = origin;
      first_members_[id] = members[0];
      copies_.push_back(id);
    } else if (!origin || std::binary_search(entries.begin(), entries.end(), id)) {
      origins_[id] = Value::wire(id);
    } else {
      unresolved.push_back(id);
    }
  }
}

Formula Origins::held(Value value) const {
  if (held_.empty()) {
    Clocks& clocks = analyses_.clocks();
    held_.assign(graph_.size(), kNever);
    for (const NodeId id : copies_) {
      Formula& own = held_[first_members_[id]];
      if (graph_[id].op == Op::prev && !equal_reserves_[id])
        own = clocks.bdd.either(own, clocks.valid(id));
      for (const Value input : copied(equal_reserves_, graph_, id))
        own = clocks.bdd.either(own, held(input));
    }
  }
  return value.is_wire() ? held_[first_members_[value.node()]] : kNever;
}

bool Origins::outlasts(Value other, Value copy) const {
  Clocks& clocks = analyses_.clocks();
  return is_fixed(other) || !is_held(copy) || !clocks.overlap(held(copy), clocks.valid(other));
}

}  // namespace graft
