#pragma once

#include "driver/stage_search.h"
#include "driver/staged.h"

namespace graft {

/// Adds a row for each loop of one use of a stage, or one for straight code. `share` is the use's.
void add_loop_reports(const loops::StageCode& code, const Graph& graph, const MapResult& mapped,
                      const Array& array, double share, std::vector<LoopReport>& rows);

}  // namespace graft
