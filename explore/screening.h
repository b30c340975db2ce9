// Picks the few units that are worth compiling for, from the many that occur.
#pragma once

#include "explore/workload.h"

namespace graft::explore {

struct Prospect {
  MinedUnit unit;
  double gain = 0;           // a guess, which only ranks prospects
  bool lowers_ii = false;    // the bound of some kernel
  std::set<size_t> kernels;  // in which it gains
  size_t tiles = 0;          // that the kernel with the most need of it would fill
};

/// Those that gain anything, the best first, but taking turns among the sets of kernels that they
/// serve, as units for the same kernels are mostly near copies. `measured` is on this design.
std::vector<Prospect> find_prospects(const Workload& workload, const ArrayDesign& design,
                                     const Measurements& measured);

/// A prospect that shortens only some of a kernel's slowest recurrences, and up to two more that
/// lower II together with it. Empty if there are none.
std::vector<Prospect> with_partners(const Workload& workload, ArrayDesign design,
                                    Measurements measured, Prospect first);

}  // namespace graft::explore
