#pragma once

#include "arch/array.h"
#include "flow/cut.h"

namespace graft {

/// What a stage is likely to cost once it is fused and mapped.
struct StageEstimate {
  double ii = 1;      // with its stalls
  double length = 1;  // from the start of a round to its return
};

/// From its ops, ports, banks and recurrences alone, so it takes microseconds. It is known to
/// have no more than `most_ops` once it is fused.
StageEstimate estimate_stage(const loops::StageCode& code, const Array& array, double most_ops);

/// How many tiles can run the op.
int tiles_for(const Array& array, const OpInfo& op);

}  // namespace graft
