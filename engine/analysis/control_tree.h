// Recovers the control flow of a predicate graph from its clocks, for the conversion to steering
// form, which must know which conditions lead from one clock to another.
//
// A block is a clock. Its parent dominates it, and it ticks at most once for each tick of its
// parent, unless it is the header of a loop. A gate's block lies below that of its condition, a
// join's below the nearest block above both inputs, and a header below the loop's entry. A block's
// leader is the first value on it.
//
// That holds if the graph is in one state at a time, its loops are natural, and its accesses stand
// in the order of its control flow. Any other graph is seen as one loop, whose body is a round:
// then each `prev` starts a block just below that header, and the conditions are validity bits.
#pragma once

#include <bitset>
#include <vector>

#include "engine/analysis/analyses.h"
#include "engine/analysis/bdd.h"

namespace graft {

class ControlTree {
 public:
  using Id = uint32_t;
  static constexpr Id kNone = UINT32_MAX;
  static constexpr Id kRoot = 0;  // it ticks once

  struct Block {
    Value leader;
    Formula clock = kNever;
    Id parent = kNone;
    uint32_t depth = 0;
    bool heads_loop = false;
    Id back = kNone;     // of a header: the block that feeds the back edge
    Id same_as = kNone;  // the nearest block above that ticks just as often, perhaps rounds earlier
    Formula reach = kAlways;  // the conditions that lead here, each loop in its last iteration
    std::bitset<256> after;   // the loops on the ways here
  };

  explicit ControlTree(Analyses& analyses);

  /// Whether the graph is seen as one loop over its rounds.
  bool by_rounds() const { return by_rounds_; }
  const Block& operator[](Id block) const { return blocks_[block]; }
  /// What is valid in every round has a block only `by_rounds`.
  Id of(Value value) const;

  /// The nearest block above or at both.
  Id meet(Id a, Id b) const;
  /// The blocks from `from` up to below `top`, less those that tick as often as one above them.
  std::vector<Id> way(Id from, Id top) const;
  /// The leaders of those blocks.
  std::vector<Value> leaders(Id from, Id top) const;
  /// Whether the two tick equally often, and in turn.
  bool same_rate(Id a, Id b) const;
  /// Whether the block can tick more than once while the header's loop runs once. Only one
  /// thread may ask this.
  bool repeats_in(Id block, Id header) const;
  /// The header of the innermost loop on the block's way to the root, or kNone.
  Id loop_around(Id block) const;

  /// Sorts accesses into an order in which they act, where each loop's stand together.
  void sort(std::vector<NodeId>& accesses) const;

  /// For a loop_control that alone ends its loop: a value with which the loop is entered.
  Value entry_of(Clocks& clocks, NodeId loop) const;

 private:
  friend class ControlTreeBuilder;

  Analyses& analyses_;
  bool by_rounds_ = false;
  std::vector<Block> blocks_;
  std::vector<Id> block_of_;
};

}  // namespace graft
