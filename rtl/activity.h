// An estimate of the energy of a run.
#pragma once

#include "rtl/area.h"

namespace graft::rtl {

/// So many cycles in which the array runs one mapping. Staged form has one for each stage.
struct ActivePeriod {
  const Graph* graph = nullptr;
  const Mapping* mapping = nullptr;
  double cycles = 0;
};

/// In the units of Gates. Each op and each move of the schedule counts once in a period, whether
/// its values are valid or not. docs/chip.md has the model.
double energy(const Design& design, const Area& area, std::span<const ActivePeriod> periods);

}  // namespace graft::rtl
