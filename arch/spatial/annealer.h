#pragma once

#include <cstdint>
#include <vector>

#include "arch/spatial/floor.h"
#include "arch/spatial/timing.h"

namespace graft::spatial {

struct AnnealOptions {
  double effort = 1;
  uint64_t seed = 1;
  double speed = 1;  // how much cycles count against the length of the wires; 0 ignores them
  std::vector<double> crowding;  // for each tile, what an operand there costs; may be empty
};

struct Annealed {
  Sites sites;
  std::vector<double> weights;  // for each queue, roughly the cycles that one more link would cost
};

/// Improves a legal placement, so that the recorded runs take few cycles and the wires are short.
Annealed anneal(const Floor& floor, Profile& profile, Sites sites, const AnnealOptions& options);

}  // namespace graft::spatial
