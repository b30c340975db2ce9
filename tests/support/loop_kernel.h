#pragma once

#include <cstdint>

#include "engine/graph/graph.h"

namespace graft::test {

inline constexpr int kLoopKernelTrips = 6;

/// A counted loop of exactly `ops` ops (at least 8), as fusion leaves it: loads, arithmetic, sums
/// that are carried round, and stores. Each argument is an i32 array of kLoopKernelTrips elements.
Graph random_loop_kernel(uint64_t seed, int ops);

}  // namespace graft::test
