// How often each block runs, from how likely each branch is.
#pragma once

#include <vector>

#include "flow/structure.h"

namespace graft::loops {

/// In Block::taken, until `guess_odds` replaces it.
inline constexpr double kUnknownOdds = -1;
/// Of a loop with no profile and no constant count. No whole number, which would pass for exact.
inline constexpr double kAssumedTrips = 32.5;

void guess_odds(Cfg& cfg);

/// For each block of an ordered Cfg, in one run of it.
std::vector<double> block_frequencies(const Cfg& cfg);

/// How likely a block is to take this jump.
inline double odds_of(const Block& block, size_t jump) {
  return block.jumps.size() == 1 ? 1 : jump == 0 ? block.taken : 1 - block.taken;
}
inline void set_odds(Block& block, size_t jump, double odds) {
  block.taken = jump == 0 ? odds : 1 - odds;
}

/// How often a branch is expected to take this jump before it takes the other.
double expected_repeats(const Block& block, size_t jump);
inline void set_repeats(Block& block, size_t jump, double repeats) {
  set_odds(block, jump, repeats / (repeats + 1));
}

}  // namespace graft::loops
