// Maps a graph as it is, and checks the result.
#pragma once

#include <vector>

#include "arch/mapper.h"
#include "interp/run.h"

namespace graft {

struct CheckedMapping {
  MapResult result;
  std::vector<Outcome> outcomes;  // of the mapping, for each run; none if no input gave a full run
};

/// Legalizes and maps a predicate graph. The mapping has passed the legality check and agrees with
/// `runs`, or with the graph on made-up inputs if there are none. Otherwise throws an Error.
CheckedMapping map_and_check(Graph& graph, const Array& array, const MapOptions& options,
                             std::vector<Run> runs = {}, uint64_t step_limit = kDefaultStepLimit);

}  // namespace graft
