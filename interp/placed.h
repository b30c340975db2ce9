// Placed form: tokens take a cycle for each link, and an op waits for room in the queues it feeds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "interp/run.h"

namespace graft {

struct Bytecode;

/// Runs cycle by cycle, and then under the firing orders of steering form, which must agree.
Outcome run_placed(const Bytecode& program, const Mapping& mapping, const Arguments& arguments,
                   const RunOptions& options);

/// What the ops of a run with bounded queues did, in the order in which they did it.
struct TokenTrace {
  struct Firing {
    NodeId op = kNoNode;
    uint32_t takes = 0;  // a bit for each operand; the last stands for all further ones
    uint32_t gives = 0;  // likewise for each result
  };
  struct Deadlock {
    std::string message;
    NodeId reader = kNoNode;  // of a full queue on the circle of waits, if there is one
    uint32_t operand = 0;
  };

  std::vector<Firing> firings;
  bool returned = false;
  std::optional<Deadlock> deadlock;
};

/// Stops at the return, at a deadlock, or in the cycle of this many firings. An operand that the
/// mapping has no route for gets a queue without links.
TokenTrace trace_tokens(const Graph& graph, const Mapping& mapping, const Arguments& arguments,
                        const RunOptions& options, size_t most_firings);

}  // namespace graft
