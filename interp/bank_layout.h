// What the requests of a run on a scratchpad say of where its arrays should start.
#pragma once

#include "interp/mapped_banks.h"

namespace graft {

/// For each of the first `arrays` arrays, the bank to start in, so that the run would have stalled
/// little. It never stalls more than from bank 0, and still fits.
std::vector<int> choose_first_banks(const Activity& activity, size_t arrays,
                                    const Scratchpad& scratchpad);

}  // namespace graft
