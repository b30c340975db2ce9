#pragma once

#include <vector>

#include "flow/cfg.h"

namespace graft::loops {

/// For each block of a Cfg in SSA form, the variables of other blocks that it or a later one reads,
/// in the order in which the blocks set them. Those that are `exempt` count as at hand everywhere.
/// Throws an Error if another can be read before it is set.
std::vector<std::vector<Value>> live_variables(const Cfg& cfg,
                                               const std::vector<bool>& exempt = {});

}  // namespace graft::loops
