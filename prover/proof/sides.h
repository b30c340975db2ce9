#pragma once

#include "prover/instance.h"

namespace graft::prover {

/// The ops of an instance before or after the rewrite, with all bodies taken apart, as a graph
/// whose arguments stand for the items that no op gives.
struct Side {
  Graph graph;
  std::vector<Value> values;       // for each item
  std::vector<InstanceOp> ops;     // in the order of the graph
  std::vector<size_t> op_of_node;  // an index into `ops`
  /// For each node. It is the same on both sides if the rewrite cannot touch the node.
  std::vector<std::string> names;
};

struct Sides {
  std::vector<ItemId> arguments;
  Side before;
  Side after;
};

/// Nothing if the engine would refuse the rewrite: it closes a cycle, or a body has other types.
std::optional<Sides> sides_of(const Instance& instance);

}  // namespace graft::prover
