// The way of each memory token through the control tree.
//
// The accesses of an ordered chain take turns. Between two of them the token leaves the blocks of
// the one, and enters those of the other. It goes around a branch that is not taken, and around a
// loop it is carried. The tokens of the other stores only travel outwards, and join on their way.
#pragma once

#include <vector>

#include "engine/analysis/control_tree.h"

namespace graft {

class TokenTurns {
 public:
  explicit TokenTurns(Analyses& analyses);

  /// Blocks are named by their leaders.
  struct Turn {
    Value after;                   // the access before it on its chain
    bool shared = false;           // it acts in the same turn as that access
    bool awaited = true;           // false if its operands wait for the whole turn before
    std::vector<Value> way_in;     // the blocks that it enters, up to the last loop
    std::vector<Value> last_loop;  // that loop's header, and the blocks below it
    int distance = 1;              // the iterations of that loop that may overlap; 0 for all
    /// The blocks that the token then leaves. On an ordered chain, a block that another access
    /// entered follows that access. For other stores, an access is one whose token joins there.
    std::vector<Value> way_out;
  };
  const Turn& of(NodeId access) const { return turns_[access]; }
  /// The accesses whose tokens end at the root.
  const std::vector<Value>& ends() const { return ends_; }

 private:
  using Blocks = std::vector<ControlTree::Id>;

  std::vector<Blocks> blocks_of(std::vector<NodeId>& chain) const;
  void plan_chain(std::vector<NodeId> chain);
  void share_turns(const std::vector<NodeId>& chain);
  void plan_free_stores(std::vector<NodeId> stores);
  int distance(ControlTree::Id header, std::span<const NodeId> accesses) const;

  Analyses& analyses_;
  const ControlTree& tree_;
  std::vector<Turn> turns_;
  std::vector<Value> ends_;
};

}  // namespace graft
