#pragma once

#include "engine/graph/graph.h"
#include "interp/run.h"

namespace graft::test {

struct RandomNest {
  Graph graph;
  std::vector<Run> runs;  // with their results
};

/// Counted loops in and after each other, whose affine accesses often meet. Its arguments are two
/// arrays of words, one of narrow integers, and two counts from 0 to 6.
RandomNest random_nest(uint64_t seed);

}  // namespace graft::test
