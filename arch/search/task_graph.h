// A graph as the mapper sees it: tasks, and the dependences between them.
#pragma once

#include <vector>

#include "engine/analysis/alias_sets.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft::search {

/// An op that needs a tile.
struct Task {
  NodeId node = kNoNode;
  Op op = Op::dead;
  int latency = 1;
  uint64_t held_units = 0;  // see arch/latencies.h
};

/// time(to) + rounds * II >= time(from) + delay, in times of issue.
struct Dependence {
  enum class Kind : uint8_t {
    wire,
    memory,
    safe_return,
    busy,  // of an op on its own next round: it has state, or its unit is not pipelined
  };

  int from = 0;
  int to = 0;
  int rounds = 0;
  int delay = 0;  // of a wire: the producer's latency, which holds between neighbours
  Kind kind = Kind::wire;
  NodeId value = kNoNode;  // that a wire carries
  bool assumed = false;    // see OrderEdge

  bool is_wire() const { return kind == Kind::wire; }
};

/// An operand that needs a route. Operands of one op that read the same value share a wire.
struct OperandUse {
  NodeId user = kNoNode;
  uint32_t operand = 0;
  uint32_t feed = 0;
  int wire = 0;  // an index into TaskGraph::dependences
};

struct TaskGraph {
  TaskGraph(const Graph& source, const Latencies& latencies);

  const Graph* graph;
  std::vector<Task> tasks;              // in program order
  std::vector<Dependence> dependences;  // sorted by `to`
  std::vector<OperandUse> uses;         // in the order of Mapping::routes

  int size() const { return static_cast<int>(tasks.size()); }
  /// The wires of each value that has any.
  std::vector<std::vector<int>> nets() const;
  /// Drops each memory dependence that follows from the others and the wires.
  void drop_implied_order();
};

}  // namespace graft::search
