#pragma once

#include "prover/instance.h"

namespace graft::prover {

/// The words that an attribute of this op can be.
std::vector<std::string_view> words_for(Op op);

}  // namespace graft::prover
