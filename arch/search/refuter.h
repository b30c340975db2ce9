// Decides with a SAT solver whether the tasks on recurrences can be placed and timed at an II.
//
// The formula leaves out routing, and every dependence between strong components: whole rounds of
// delay always satisfy those. So a refutation holds for schedules of any length.
#pragma once

#include <cstdint>

#include "arch/search/problem.h"

namespace graft::search {

struct Refutation {
  enum class Kind : uint8_t { undecided, impossible, placed } kind = Kind::undecided;
  Schedule core;  // if placed: the tasks on tight recurrences; the others have site -1
};

/// Spends at most about `conflicts` of the solver's conflicts.
Refutation place_recurrences(const Problem& problem, int ii, int conflicts);

}  // namespace graft::search
