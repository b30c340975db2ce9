#pragma once

#include <optional>

#include "interp/random/random_program.h"

namespace graft::test {

/// A predicate graph that no control flow gave: ops on unrelated clocks, loops that run side by
/// side and past the return, and reserves that feed each other. Nothing if it faults or never
/// returns.
std::optional<RandomProgram> random_predicate_graph(uint64_t seed);

/// `random_program(seed)`. For odd seeds its blocks are shuffled, and one more cannot be reached.
RandomProgram scrambled_program(uint64_t seed);

}  // namespace graft::test
