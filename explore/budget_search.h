// Chooses the units and capabilities that save the most cycles for a given area.
#pragma once

#include "explore/workload.h"
#include "rtl/parameters.h"

namespace graft::explore {

struct Budget {
  double percent = 0;  // more area than the given array has
  bool removes_unused = false;
  rtl::Parameters hardware;
};

/// A design for which every kernel was compiled.
struct DesignStep {
  std::string change;  // from the step before
  ArrayDesign design;
  double area = 0;
  Measurements measured;
};

/// The given array, and then each step to the best design found. All are within the budget, and
/// their rules are proved. Throws an Error if Yosys is missing.
std::vector<DesignStep> search_within(const Budget& budget, const Workload& workload,
                                      const Array& array);

}  // namespace graft::explore
