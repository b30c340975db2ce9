// Proposes new fused ops for a set of kernels, and measures what they buy: each alone, or the best
// set within an area.
#pragma once

#include "arch/hardware_sizes.h"
#include "explore/workload.h"
#include "rtl/synthesis.h"

namespace graft::explore {

// Picks the few units that are worth compiling for, from the many that occur.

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

// Measures each such unit alone.

struct Suggestion {
  struct KernelGain {
    size_t kernel = 0;  // an index into the workload's kernels
    uint64_t fusions = 0;
    int ii_before = 0;
    int ii_after = 0;
    size_t ops_before = 0;
    size_t ops_after = 0;
    uint64_t cycles_before = 0;
    uint64_t cycles_after = 0;
  };

  Prospect prospect;                // the rules of its unit are proved
  std::string array;                // as YAML, with that unit
  std::vector<KernelGain> effects;  // on the kernels that use it

  int ii_saved() const;
  int64_t ops_saved() const;
};

/// At most `count`, the best first. The kernels are compiled again for each, with its unit on every
/// tile that can run all of its parts.
std::vector<Suggestion> suggest_fusions(const Workload& workload, const Array& array, size_t count);

// Chooses the units and capabilities that save the most time for a given area.

struct Budget {
  double percent = 0;  // more area than the given array has
  bool removes_unused = false;
  HardwareSizes hardware;
  std::shared_ptr<const rtl::Technology> technology;  // without one, the clock is not counted
};

/// A design for which every kernel was compiled.
struct DesignStep {
  std::string change;  // from the step before
  ArrayDesign design;
  double area = 0;
  double period = 1;  // in nanoseconds, if the clock is counted
  Measurements measured;
};

/// The given array, and then each step to the best design found. All are within the budget, and
/// their rules are proved. Throws an Error if Yosys is missing.
std::vector<DesignStep> search_within(const Budget& budget, const Workload& workload,
                                      const Array& array);

}  // namespace graft::explore
