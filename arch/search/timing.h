// What dependences alone say about time. Each function takes them sorted by `to`.
#pragma once

#include <span>
#include <vector>

#include "arch/search/task_graph.h"

namespace graft::search {

inline constexpr int kNoPath = -(1 << 29);

struct Recurrence {
  std::vector<int> edges;  // indices of dependences, in order; the last crosses a round
  int cycles = 0;
  int rounds = 1;

  int ii() const { return std::max(1, (cycles + rounds - 1) / rounds); }
};

/// The cycle with the most delay for each round; no edges if there is no cycle with a delay.
Recurrence slowest_recurrence(int tasks, std::span<const Dependence> dependences);

/// For each task, the number of its strong component.
std::vector<int> strong_components(int tasks, std::span<const Dependence> dependences);

/// Raises each time to the longest path that leads to it from a task that has a time. Tasks
/// without one hold kNoPath. `ii` must be at least that of the slowest recurrence.
void extend_forwards(std::span<const Dependence> dependences, int ii, std::vector<int>& times);

/// The same against the direction of the dependences: the longest path from each task.
void extend_backwards(std::span<const Dependence> dependences, int ii, std::vector<int>& tails);

}  // namespace graft::search
