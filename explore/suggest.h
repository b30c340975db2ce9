// Proposes new fused ops for a set of kernels, and measures what each would buy alone.
#pragma once

#include "explore/workload.h"

namespace graft::explore {

struct Suggestion {
  struct KernelGain {
    size_t kernel = 0;  // an index into the workload's kernels
    uint64_t fusions = 0;
    int ii_before = 0;
    int ii_after = 0;
    size_t ops_before = 0;
    size_t ops_after = 0;
  };

  MinedUnit unit;                   // its rules are proved
  std::vector<KernelGain> effects;  // on the kernels that use it

  int ii_saved() const;
  int64_t ops_saved() const;
};

/// At most `count`, the best first. The kernels are compiled again for each, with its unit on every
/// tile that can run all of its parts.
std::vector<Suggestion> suggest_fusions(const Workload& workload, const Array& array, size_t count);

}  // namespace graft::explore
