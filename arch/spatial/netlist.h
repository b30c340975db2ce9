// A steering graph as the placer sees it: ops, and a queue for each operand that is a wire.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft::spatial {

/// Whether the op only passes tokens on, and so needs no unit.
constexpr bool is_flow(Op op) { return op >= Op::true_steer && op <= Op::order; }

/// Whether the node is `order(#k, x)`, which does nothing but lengthen the queue for x.
bool is_buffer(const Graph& graph, NodeId id);

struct Netlist {
  struct Cell {
    NodeId node = kNoNode;
    bool flow = false;
    int latency = 1;
    int interval = 1;  // the cycles from one firing to the next
    std::vector<uint32_t> inputs;
    std::vector<uint32_t> outputs;
  };
  struct Queue {
    uint32_t from = 0;
    uint32_t to = 0;
    uint32_t result = 0;   // of `from`
    uint32_t operand = 0;  // of `to`
  };

  /// Throws an Error for a reserve that has not exactly one feed.
  Netlist(const Graph& given, const Latencies& latencies);

  /// The node whose value the queue holds.
  NodeId value(uint32_t queue) const {
    return cells[queues[queue].from].node + queues[queue].result;
  }
  int flow_ops() const { return static_cast<int>(std::ranges::count_if(cells, &Cell::flow)); }
  /// The queue of an operand that is a wire.
  uint32_t queue_at(NodeId user, uint32_t operand) const;
  /// The cycles from when the producer fires until the token has come over this many links.
  int delay(uint32_t queue, int links) const {
    const Cell& producer = cells[queues[queue].from];
    return producer.flow ? links : std::max(links, 1) + producer.latency - 1;
  }

  struct Buffered {
    Graph graph;
    std::vector<NodeId> cells;                 // the new node of each cell
    std::vector<std::vector<NodeId>> buffers;  // of each queue, from its producer on
  };
  /// The graph with `counts[queue]` buffers in each queue, and with a reserve of its own for just
  /// those operands that come later in the text.
  Buffered with_buffers(std::span<const int> counts) const;

  const Graph& graph;
  std::vector<Cell> cells;  // in the order of the text
  std::vector<Queue> queues;
  std::vector<uint32_t> cell_of;  // for each node that is an op
};

struct Liveness {
  bool proved = false;  // no input leads to a deadlock, with these queues or any longer ones
  std::optional<uint32_t> full_queue;  // on the circle of waits of a deadlock that may be possible
};

/// Searches for a deadlock before the return, on any input, given the capacity of each queue.
Liveness check_liveness(const Netlist& netlist, std::span<const int> capacities);

}  // namespace graft::spatial
