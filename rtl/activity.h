// How much of an array a run uses, and an estimate of its energy.
#pragma once

#include "rtl/area.h"

namespace graft::rtl {

/// So many cycles in which the array runs one mapping. Staged form has one for each stage.
struct ActivePeriod {
  const Graph* graph = nullptr;
  const Mapping* mapping = nullptr;
  uint64_t cycles = 0;
};

/// The share of the tiles' cycles in which they issue an op, from 0 to 1. Without any cycles, each
/// mapping counts for one period.
double utilisation(const Array& array, std::span<const ActivePeriod> periods);

/// In gate equivalents that switch. Each op and each move of the schedule counts once in a period,
/// whether its values are valid or not. An op costs the area of its unit, a move that of one link
/// or one register, and each cycle of a tile that of one control word.
double energy(const Design& design, const Area& area, std::span<const ActivePeriod> periods);

}  // namespace graft::rtl
