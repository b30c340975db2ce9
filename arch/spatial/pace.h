#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "arch/spatial/timing.h"
#include "engine/graph/value.h"

// How fast the loops of a placed graph go, and why they go no faster.

namespace graft {

struct LoopPace {
  enum class Limit : uint8_t {
    issue,       // an op fires once in a cycle, so no loop is faster
    recurrence,  // a cycle of ops
    route,       // a cycle of ops that spends at least half its time on links
    full_queue,
    inner_loop,
  };

  NodeId decider = kNoNode;  // the op that says whether the loop goes on
  uint64_t iterations = 0;   // that were timed
  double cycles = 0;         // from one iteration to the next, on average
  Limit limit = Limit::issue;
  std::vector<NodeId> ops;  // the recurrence in order, or the two ends of the full queue
  std::string cause;        // a phrase that names the limit and its ops
};

/// "issue", "recurrence", "route", "full queue" or "inner loop".
std::string_view limit_name(LoopPace::Limit limit);

}  // namespace graft

namespace graft::spatial {

/// The pace of each loop that iterates in the recorded run.
std::vector<LoopPace> measure_loops(const Netlist& netlist, Timing& timing,
                                    std::span<const QueueTiming> queues);

}  // namespace graft::spatial
