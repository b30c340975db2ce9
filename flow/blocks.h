#pragma once

#include <span>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// The reachable blocks of a graph in control-flow form, and the values that live in them.
struct Blocks {
  struct Edge {
    uint32_t from = 0;
    uint32_t to = 0;
    std::span<const Value> passed;

    bool goes_back() const { return to <= from; }
  };

  struct Block {
    NodeId label = kNoNode;  // its arguments and then its ops follow this node
    NodeId terminator = kNoNode;
    std::vector<uint32_t> in;
    std::vector<uint32_t> out;  // for a cond_br, the true edge first
    std::vector<NodeId> live_in;
    bool heads_loop = false;
  };

  explicit Blocks(const Graph& graph);

  /// Fills in `live_in` for the values that are not exempt. Throws if one can be used undefined.
  void find_live_values(const Graph& graph, const std::vector<bool>& exempt);

  /// In an order that depends on the branches only, and in which just the edges that close a cycle
  /// go back. The first is the entry.
  std::vector<Block> blocks;
  std::vector<Edge> edges;
};

}  // namespace graft
