#pragma once

#include "prover/instance.h"

namespace graft::prover {

/// The words that an attribute of this op can be. Where those have no end, some of each kind, and
/// all that the rule names.
std::vector<std::string_view> words_for(Op op, const Rule& rule);

}  // namespace graft::prover
