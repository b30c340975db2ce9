// Tells shapes that compute the same, however they are spelled.
#pragma once

#include "explore/shapes.h"

namespace graft::explore {

/// Shapes with one fingerprint gave the same results on seeded inputs, if their inputs and results
/// are paired in these orders. That is a guess, which the prover must confirm.
struct Behaviour {
  uint64_t fingerprint = 0;
  std::vector<size_t> inputs;
  std::vector<size_t> results;
};

Behaviour behaviour_of(const Shape& shape);

}  // namespace graft::explore
