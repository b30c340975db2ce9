// Accesses are grouped so that no two groups can touch one array, and so only those of one group
// can conflict. Each group has one ordered chain, which takes both ends of every dependence that
// the wires do not enforce. An access thus lies on at most one chain, every store lies on one, and
// a chain runs in program order, so that it adds no cycle within a round.
#include "engine/analysis/token_chains.h"

#include <algorithm>
#include <cassert>

#include "engine/analysis/control_tree.h"
#include "engine/analysis/dependences.h"
#include "engine/analysis/rounds.h"

namespace graft {
namespace {

/// Past this many accesses to one array they are all ordered, to keep the analysis linear.
constexpr size_t kMaxCompared = 64;
constexpr size_t kMaxChainWalk = 256;

struct Group {
  ArraySet arrays = 0;
  std::vector<NodeId> accesses;
};

std::vector<Group> group_by_array(Analyses& analyses) {
  const Graph& graph = analyses.graph;
  std::vector<Group> groups;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const ArraySet touched = analyses.alias_sets().touched_by(id);
    if (touched == 0) continue;
    ArraySet joined = touched;
    const auto overlaps = [&](const Group& group) { return (group.arrays & touched) != 0; };
    for (const Group& group : groups) joined |= overlaps(group) ? group.arrays : 0;
    std::erase_if(groups, overlaps);
    groups.push_back({joined, {}});
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (Group& group : groups) {
      if ((group.arrays & analyses.alias_sets().touched_by(id)) != 0) group.accesses.push_back(id);
    }
  }
  return groups;
}

bool needs_order(Analyses& analyses, NodeId first, NodeId second) {
  Dependences& dependences = analyses.dependences();
  return (dependences.within_round(first, second) && !waits_for(analyses, second, first)) ||
         dependences.across_rounds(first, second) < Rounds::kNoWay ||
         dependences.across_rounds(second, first) < Rounds::kNoWay;
}

}  // namespace

bool waits_for(Analyses& analyses, NodeId later, NodeId earlier) {
  const Graph& graph = analyses.graph;
  const ControlTree& tree = analyses.control_tree();
  // What only passes through a loop need not wait for the loop's test.
  const ControlTree::Id loop = tree.loop_around(tree.of(Value::wire(earlier)));
  const bool conditions_count =
      !tree.by_rounds() &&
      (loop == ControlTree::kNone || tree.repeats_in(tree.of(Value::wire(later)), loop));
  std::vector<NodeId> pending{later};
  for (size_t next = 0; next < std::min(pending.size(), kMaxChainWalk); ++next) {
    const NodeId id = pending[next];
    if (id == earlier) return true;
    const bool gate = graph[id].op == Op::grant_predicate;
    if (graph.info(id).lenient && !gate) continue;
    // Nor does a sample wait for its pace.
    const bool first_only = gate ? !conditions_count : !graph.ops->has_meaning(graph[id].op);
    for (const Value value : graph.operands(id)) {
      if (value.is_wire() && value.node() >= earlier) pending.push_back(value.node());
      if (first_only) break;
    }
  }
  return false;
}

TokenChains::TokenChains(Analyses& analyses) : is_ordered(analyses.graph.size()) {
  const auto writes = [&](NodeId id) { return analyses.graph.info(id).writes; };
  for (const Group& group : group_by_array(analyses)) {
    const std::vector<NodeId>& accesses = group.accesses;
    if (std::none_of(accesses.begin(), accesses.end(), writes)) continue;
    std::vector<NodeId> chain;
    for (const NodeId id : accesses) {
      if (accesses.size() > kMaxCompared || std::ranges::any_of(accesses, [&](NodeId other) {
            return other != id && needs_order(analyses, std::min(id, other), std::max(id, other));
          })) {
        assert(!is_ordered[id]);
        is_ordered[id] = true;
        chain.push_back(id);
      } else if (writes(id)) {
        free_stores.push_back(id);
      }
    }
    if (!chain.empty()) ordered.push_back(std::move(chain));
  }
  std::sort(free_stores.begin(), free_stores.end());
}

}  // namespace graft
