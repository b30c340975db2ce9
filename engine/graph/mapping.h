#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// Where and when an op runs its first round.
struct Placement {
  int tile = -1;  // Neura's tile id; -1 for wiring
  int x = 0;
  int y = 0;
  int time = 0;
  int latency = 1;  // that the schedule allows for
  int dfg_id = -1;  // as read from a file
};

/// Where a value is during one cycle of its route.
struct Hop {
  enum class Kind : uint8_t { link, reg } kind = Kind::link;
  int id = 0;              // of the link, or of the register in the whole array
  int tile_register = -1;  // of the register within its tile
  int time = 0;
};

/// The way of one value to one operand. An operand that is a `prev` has a route for each feed.
struct Route {
  NodeId user = kNoNode;
  uint32_t operand = 0;
  uint32_t feed = 0;  // an index into the operands of the `prev`; otherwise 0
  std::vector<Hop> hops;
};

/// What makes a predicate graph a mapped one.
struct Mapping {
  int ii = 0;
  int recurrence_bound = 0;
  int resource_bound = 0;
  int columns = 0;
  int rows = 0;
  std::vector<Placement> placements;  // one for each node
  std::vector<Route> routes;          // sorted by user, operand and feed
  int queue_depth = 0;                // of placed form, which has no II and no times
};

/// The cycles that ops take. arch/latencies.h sets them.
struct Latencies {
  std::vector<int> by_op;  // indexed by Op; the ops past its end take one cycle
  std::vector<int>
      named;  // the same for what the user wrote; 0 where an op inherits from its parts
  std::vector<std::string> unpipelined;  // units that take no new op until the last has finished
  bool stalls = false;  // the array has no lock step: any tile may also wait, for any time

  int of(Op op) const {
    const auto index = static_cast<size_t>(op);
    return index < by_op.size() ? by_op[index] : 1;
  }
  /// An op's own `latency` attribute can make it slower.
  int of(const Graph& graph, NodeId id) const {
    return std::max<int>(of(graph[id].op), graph.stated_latency(id));
  }
};

}  // namespace graft
