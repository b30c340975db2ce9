// What a placement must keep so that order holds on an array without lock step.
#pragma once

#include <vector>

#include "arch/search/task_graph.h"
#include "arch/stalls.h"

namespace graft::search {

/// An order between two tasks that no wires keep. It holds if one of its options does.
struct Tie {
  /// Two tasks share a tile, on which `second` issues after `first` when it is `rounds` further.
  /// Wires lead from the earlier end of the tie to `first`, and from `second` to the later end.
  struct Option {
    int first = 0;
    int second = 0;
    int rounds = 0;
  };

  std::vector<Option> options;
  std::vector<int> tasks;  // those of the options, sorted
};

/// One for each order dependence that does not follow from wires and other ties.
std::vector<Tie> find_ties(const TaskGraph& kernel, Draining draining);

}  // namespace graft::search
