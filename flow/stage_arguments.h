// A stage's arguments are taken not to overlap. So accesses that cannot meet during one call go
// through different arguments, even if the sequencer passes one address to both. That hands the
// mapper what is known of the whole program, which it could not see from within the stage.
#pragma once

#include "flow/accesses.h"

namespace graft::loops {

struct AccessGroups {
  static constexpr size_t kLoneLoads = SIZE_MAX;  // the group of those that meet no store

  /// For each access whose base comes from outside, by its block and place, the number of its
  /// group.
  std::map<std::pair<BlockId, size_t>, size_t> of_access;
  /// Whether one group still goes through several arguments, and writes.
  bool arguments_overlap = false;
};

/// `blocks` are those of the stage, its start first.
AccessGroups group_accesses(const Structure& structure, const Accesses& accesses,
                            std::span<const BlockId> blocks);

}  // namespace graft::loops
