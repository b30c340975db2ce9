#pragma once

#include "prover/instance.h"
#include "support/random.h"

namespace graft::prover {

/// What a pattern leaves open.
struct Variation {
  enum class Sharing : uint8_t { least, all, random };

  Sharing sharing = Sharing::least;  // which values also have a user outside the pattern
  bool wires = true;                 // for the inputs that can be wires or immediates
  std::vector<Immediate> numbers;    // for immediates to draw from; none makes them arguments
};

/// A small graph that holds the pattern of the instance. Its side conditions may or may not hold.
Graph specimen(const Instance& instance, const Variation& variation, Random& random);

/// Small numbers, and those at and beside each literal of these rules.
std::vector<Immediate> telling_numbers(std::span<const std::shared_ptr<const Rule>> rules);

}  // namespace graft::prover
