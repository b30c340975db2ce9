// Looks for a difference by computing, where the solver would take too long.
#pragma once

#include <span>
#include <vector>
#include "prover/proof/counterexample.h"
#include "prover/smt/unknowns.h"
#include "support/random.h"

namespace graft::prover {

struct Sampling {
  smt::Answer wrong;          // with the first sample that makes that formula true
  bool met_premises = false;  // some sample makes `possible` true
};

/// Tries this many seeded samples, the most ordinary first.
Sampling try_samples(const smt::Unknowns& unknowns, smt::Expr wrong, smt::Expr possible,
                     size_t count);

inline constexpr unsigned kMostSweptBits = 32;

/// Tries every value of the unknowns on which the formula depends, if they have at most 32 bits
/// besides the flags. `budget` is in the units of Circuit::cost, and is used up.
smt::Answer try_all_values(const smt::Unknowns& unknowns, smt::Expr formula, uint64_t& budget);

/// Runs both sides for this many rounds, several times at once. The first runs hold their inputs at
/// the limits of their types. In the others they change, after ever longer stretches.
std::optional<Counterexample> try_long_runs(Comparison& comparison, size_t runs, int64_t rounds);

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
