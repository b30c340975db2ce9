#pragma once

#include "engine/graph/graph.h"

namespace graft::prover {

enum class Closing : uint8_t {
  fixed,     // its inputs are arguments, and nothing but its own returns ends the run
  plain,     // its inputs are valid in every round, and its returns end the run
  recorded,  // what it would return is stored instead, so that every round is seen
  gapped,    // the same, and its inputs are invalid in some rounds
};

/// Makes an example's graph, rewritten or not, one that can be run. Each input of `original`
/// becomes an array that gives it a value for every round, and the run ends after a few dozen.
Graph close_example(const Graph& graph, const Graph& original, Closing closing);

}  // namespace graft::prover
