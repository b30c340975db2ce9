#pragma once

#include <cstdint>
#include <vector>

#include "engine/graph/graph.h"
#include "interp/arguments.h"

namespace graft {

struct RandomProgram {
  Graph graph;                    // in control-flow form, and legal
  std::vector<Arguments> inputs;  // at least one; the graph returns on each without a fault
};

/// A seeded program of about `size` statements, with nested and irregular control flow and
/// colliding memory accesses. Its first two arguments are arrays of i32, so they can be overlapped.
RandomProgram random_program(uint64_t seed, int size = 6);

}  // namespace graft
