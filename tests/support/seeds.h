#pragma once

#include <cstdint>
#include <vector>

namespace graft::test {

/// The seeds from 1 to `count`, or those that GRAFT_SEEDS=FIRST:COUNT names. A sanitizer makes a
/// run many times slower, so its build takes at most the first 100.
std::vector<uint64_t> chosen_seeds(uint64_t count);

}  // namespace graft::test
