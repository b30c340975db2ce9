// Chooses the units and capabilities that save the most time for a given area.
#pragma once

#include "arch/hardware_sizes.h"
#include "explore/workload.h"
#include "rtl/technology.h"

namespace graft::explore {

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
