#include "tests/support/seeds.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <numeric>

namespace graft::test {

std::vector<uint64_t> chosen_seeds(uint64_t count) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  count = std::min<uint64_t>(count, 100);
#endif
  uint64_t first = 1;
  if (const char* chosen = std::getenv("GRAFT_SEEDS")) {
    REQUIRE(std::sscanf(chosen, "%" SCNu64 ":%" SCNu64, &first, &count) == 2);
  }
  std::vector<uint64_t> seeds(count);
  std::iota(seeds.begin(), seeds.end(), first);
  return seeds;
}

}  // namespace graft::test
