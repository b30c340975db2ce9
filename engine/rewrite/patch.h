// What matches would do to the graph, worked out while the graph is still read-only.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/rewrite/rewrite.h"

namespace graft {

struct Patches;

/// One match. Each of its parts in `Patches` starts where that of the patch before it ends.
struct Patch {
  NodeId root = kNoNode;
  uint32_t rule = 0;
  uint32_t claims_end = 0;
  uint32_t nodes_end = 0;
  uint32_t forwards_end = 0;
};

struct PatchRef {
  const Patches* all;
  uint32_t index;

  const Patch* operator->() const;
};

/// The patches of one run of ops, in program order.
struct Patches {
  /// From here up, a wire names a new node of the same patch and an immediate one of `computed`.
  static constexpr uint32_t kLocal = 1U << 30;

  struct NewNode {
    Node node;              // more than four operands are in `long_operands`
    NodeId slot = kNoNode;  // the node that it overwrites, if any
    NodeId position = 0;    // the node at whose place in the program it stands
  };
  struct Forward {
    NodeId from;
    Value to;
  };
  struct Claim {
    NodeId node : 31;
    NodeId writes : 1;
  };

  std::vector<Patch> patches;
  std::vector<Claim> claims;
  std::vector<NewNode> nodes;
  std::vector<Forward> forwards;
  std::vector<Value> long_operands;
  std::vector<Immediate> computed;

  // The choice among them.
  std::vector<PatchRef> taken;
  std::vector<uint32_t> crossing;  // those that claim a node of another run, and so must wait
  std::vector<NodeId> deferred;    // the roots of those that lost a conflict

  /// Growing by doubling would touch twice the memory, and fresh pages cost as much as matching.
  void reserve(size_t count) {
    patches.reserve(count);
    claims.reserve(2 * count);
    nodes.reserve(count);
    taken.reserve(count);
  }

  void clear() {
    patches.clear();
    claims.clear();
    nodes.clear();
    forwards.clear();
    long_operands.clear();
    computed.clear();
    taken.clear();
    crossing.clear();
    deferred.clear();
  }

  Patch before(size_t index) const { return index == 0 ? Patch() : patches[index - 1]; }
  std::span<const Claim> claims_of(size_t index) const {
    return {claims.data() + before(index).claims_end, claims.data() + patches[index].claims_end};
  }
  std::span<const NewNode> nodes_of(size_t index) const {
    return {nodes.data() + before(index).nodes_end, nodes.data() + patches[index].nodes_end};
  }
  std::span<const Forward> forwards_of(size_t index) const {
    return {forwards.data() + before(index).forwards_end,
            forwards.data() + patches[index].forwards_end};
  }
  std::span<const Value> operands_of(const Node& node) const {
    return {node.operand_count <= Node::kInlineOperands ? node.storage.data()
                                                        : &long_operands[node.storage[0].bits()],
            node.operand_count};
  }

  static bool is_new_node(Value value) { return value.is_wire() && value.node() >= kLocal; }
  static bool is_computed(Value value) { return !value.is_wire() && value.pool_index() >= kLocal; }
};

inline const Patch* PatchRef::operator->() const { return &all->patches[index]; }

/// Describes the patches of one round, before any is committed, as if each followed the last.
class PatchDescriber {
 public:
  /// The graph's names must be traced. `uses` has the count of each value.
  PatchDescriber(const Graph& graph, std::span<const uint32_t> uses);

  /// Takes the patches in the order in which they will be committed.
  RewriteEvent describe(PatchRef patch, const Rule& rule);

 private:
  std::string made_text(PatchRef patch);
  std::vector<NodeId> staying_ops(PatchRef patch, std::span<const NodeId> matched);
  void count(std::span<const Value> values, int change);

  const Graph& graph_;
  std::span<const uint32_t> uses_;
  std::unordered_map<NodeId, int64_t> gained_;  // uses of each op, by the patches so far
  NodeId next_id_;                              // that the editor will give to a new node
};

}  // namespace graft
