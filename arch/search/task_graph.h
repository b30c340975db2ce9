// A graph as the mapper sees it: tasks, and the dependences between them.
#pragma once

#include <span>
#include <vector>

#include "arch/needs.h"
#include "engine/analysis/alias_sets.h"
#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft::search {

/// An op that needs a tile.
struct Task {
  NodeId node = kNoNode;
  Op op = Op::dead;
  int latency = 1;
  uint64_t held_units = 0;  // see arch/array.h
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

// What a placement must keep so that order holds on an array without lock step.

/// An order between two tasks that no wires keep. It holds if one of its options does.
struct Tie {
  /// Two tasks share a tile, on which `second` issues after `first` when it is `rounds` further.
  /// Wires lead from the earlier end of the tie to `first`, and from `second` to the later end.
  struct Option {
    int first = 0;
    int second = 0;
    int rounds = 0;
  };

  std::vector<Option> options;
  std::vector<int> tasks;  // those of the options, sorted
};

/// One for each order dependence that does not follow from wires and other ties.
std::vector<Tie> find_ties(const TaskGraph& kernel, Draining draining);

// What dependences alone say about time. Each function takes them sorted by `to`.

inline constexpr int kNoPath = -(1 << 29);

struct Recurrence {
  std::vector<int> edges;  // indices of dependences, in order; the last crosses a round
  int cycles = 0;
  int rounds = 1;

  int ii() const { return std::max(1, (cycles + rounds - 1) / rounds); }
};

/// The cycle with the most delay for each round; no edges if there is no cycle with a delay.
Recurrence slowest_recurrence(int tasks, std::span<const Dependence> dependences);

/// For each task, the number of its strong component.
std::vector<uint32_t> strong_components(int tasks, std::span<const Dependence> dependences);

/// Raises each time to the longest path that leads to it from a task that has a time. Tasks
/// without one hold kNoPath. `ii` must be at least that of the slowest recurrence.
void extend_forwards(std::span<const Dependence> dependences, int ii, std::vector<int>& times);

/// The same against the direction of the dependences: the longest path from each task.
void extend_backwards(std::span<const Dependence> dependences, int ii, std::vector<int>& tails);

}  // namespace graft::search
