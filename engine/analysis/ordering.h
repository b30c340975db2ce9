#pragma once

#include <vector>

#include "engine/analysis/alias_sets.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft {

/// A schedule must keep time(to) + distance * II >= time(from) + delay, in times of issue.
struct OrderEdge {
  enum class Kind : uint8_t {
    memory,         // two accesses that can name one element, `distance` rounds apart
    before_return,  // a store that must be over when the return fires
    after_return,   // an op that could fault or store in a round that the return cancels
  };

  NodeId from = kNoNode;
  NodeId to = kNoNode;
  int distance = 0;
  int delay = 0;
  Kind kind = Kind::memory;
  bool assumed = false;  // the two addresses could not be compared
};

/// Everything but wires that orders the ops of a predicate graph when its rounds overlap.
std::vector<OrderEdge> order_edges(const Graph& graph);

/// The order that a mapping keeps however its tiles stall. A firing comes after another only if it
/// reads its result, or follows it on the same tile, or by a chain of such steps.
class StallOrder {
 public:
  static constexpr int kNever = 1 << 28;

  StallOrder(const Graph& graph, const Mapping& mapping);

  /// For each op, its first round that must wait for round 0 of `start`, or kNever. A chain passes
  /// only through the rounds from `first` to `last`, as no op fires outside those of a run.
  std::vector<int> first_rounds_after(NodeId start, int first, int last) const;

 private:
  struct Step {
    NodeId to;
    int rounds;  // may be negative on a tile
  };

  std::vector<std::vector<Step>> steps_;
};

}  // namespace graft
