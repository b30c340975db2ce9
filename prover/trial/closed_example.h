#pragma once

#include "engine/graph/graph.h"

namespace graft::prover {

/// Makes an example's graph, rewritten or not, one that can be run. Each input of `original`
/// becomes an array that gives it a value for every round, and the run ends after a few dozen.
Graph close_example(const Graph& graph, const Graph& original);

}  // namespace graft::prover
