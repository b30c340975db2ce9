#pragma once

#include "prover/choices.h"
#include "prover/instance.h"

namespace graft::prover {

/// Gives each item a type. False if the ops cannot agree, or no well-formed graph has these types.
bool choose_types(Instance& instance, Choices& choices);

/// The words that an attribute of this op can be.
std::vector<std::string_view> words_for(Op op);

}  // namespace graft::prover
