#pragma once

#include <span>
#include <vector>

#include "arch/spatial/loop_pace.h"
#include "arch/spatial/timing.h"

namespace graft::spatial {

/// The pace of each loop that iterates in the recorded run.
std::vector<LoopPace> measure_loops(const Netlist& netlist, Timing& timing,
                                    std::span<const QueueTiming> queues);

}  // namespace graft::spatial
