// The stores of a run that is too long to finish, by which another run can still be judged.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace graft {

struct Store {
  int64_t address = 0;  // as interp/word.h has it
  int64_t value = 0;
};

/// In the order in which they acted.
using StoreLog = std::vector<Store>;

struct StoreComparison {
  uint64_t compared = 0;
  std::optional<Store> stray;  // a store of a value that the reference never gave that cell
};

/// `got` must not have run further than `reference`.
StoreComparison compare_stores(StoreLog got, StoreLog reference);

}  // namespace graft
