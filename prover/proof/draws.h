// Seeded values for the unknowns of a question.
#pragma once

#include <span>
#include <vector>

#include "prover/smt/unknowns.h"
#include "support/random.h"

namespace graft::prover {

/// From the values that make the plainest counterexample to those that few people think of.
enum class Oddness : uint8_t {
  ordinary,  // small numbers
  corners,   // also the limits of the type, NaNs, infinities and signed zeros
  edges,     // also the neighbours of each power of two and of the given numbers, and any bits
};

Word draw_number(Random& random, Type type, Oddness oddness, std::span<const Immediate> near = {});

/// A value for each of the unknowns. Most flags are true.
std::vector<Word> draw_all(Random& random, const smt::Unknowns& unknowns, Oddness oddness,
                           std::span<const Immediate> literals);

}  // namespace graft::prover
