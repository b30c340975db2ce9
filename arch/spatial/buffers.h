#pragma once

#include <vector>

#include "arch/spatial/floor.h"
#include "arch/spatial/timing.h"

namespace graft::spatial {

/// For each queue, the tiles of its buffers from the producer on.
using BufferSites = std::vector<std::vector<int>>;

/// Balances paths that rejoin: lengthens the queues for whose room the recorded runs wait, with
/// the flow ops that the placement leaves free. Each buffer that it returns saves a cycle or more.
BufferSites add_buffers(const Floor& floor, Profile& profile, const Sites& sites);

}  // namespace graft::spatial
