#pragma once

#include "interp/random/random_program.h"

namespace graft::prover {

/// A seeded nest of one or two counted loops, in each of the ways that compilers spell them: tested
/// at the top or the bottom, rising or falling, with any compare, either way round, and with bounds
/// that are numbers, arguments or the outer index. It returns a digest of every index.
RandomProgram counted_loops(uint64_t seed);

}  // namespace graft::prover
