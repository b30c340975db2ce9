#pragma once

#include <vector>

#include "engine/analysis/arrays.h"
#include "engine/graph/graph.h"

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
};

/// Everything but wires that orders the ops of a predicate graph when its rounds overlap.
std::vector<OrderEdge> order_edges(const Graph& graph, Aliasing aliasing);

}  // namespace graft
