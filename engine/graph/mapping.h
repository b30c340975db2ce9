#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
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

  /// In placed form an argument's token needs no tile.
  bool is_on_every_tile(const Graph& graph, NodeId id) const {
    return graph[id].op == Op::initial && placements[id].tile < 0 &&
           graph.is_argument(graph.operand(id, 0));
  }
};

/// A data memory whose words lie in its banks in turn.
struct Scratchpad {
  static constexpr int kWordBytes = 4;

  int banks = 1;
  int kib = 0;  // in all; 0 for four in each bank

  int64_t words() const { return int64_t{kib != 0 ? kib : 4 * banks} * 1024 / kWordBytes; }
};

/// All that decides how many cycles a mapping takes. It names ops, so it suits every op table.
struct Latencies {
  std::map<std::string, int> named;      // what the user wrote; see `name_latency`
  std::vector<std::string> unpipelined;  // units that take no new op until the last has finished
  bool lock_step = true;                 // if not, any tile may also wait, for any time
  std::optional<Scratchpad> scratchpad;  // without one, accesses never wait for each other

  /// A fused op that is not named takes one cycle, plus the extra cycles of the slowest path
  /// through its parts.
  int of(const OpTable& ops, Op op) const;
  /// An op's own `latency` attribute can make it slower.
  int of(const Graph& graph, NodeId id) const {
    return std::max(of(*graph.ops, graph[id].op), graph.stated_latency(id));
  }
};

}  // namespace graft
