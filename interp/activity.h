// What the ops of a run did, for reports and for laying out arrays.
#pragma once

#include <map>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// One turn that an access needs of a scratchpad.
struct BankRequest {
  size_t array = 0;  // as in Graph::first_banks
  int bank = 0;      // if the array started in bank 0

  friend auto operator<=>(const BankRequest&, const BankRequest&) = default;
};

struct Activity {
  /// For each graph that ran, by node: how often it acted on valid operands.
  std::map<const Graph*, std::vector<uint64_t>> acts;
  /// For each set of two or more requests, in how many cycles they came together. Only how they lie
  /// to each other matters, so their banks count from that of the first.
  std::map<std::vector<BankRequest>, uint64_t> requests;
  std::vector<int64_t> array_words;  // on a scratchpad: the size of each array

  std::vector<uint64_t>& acts_of(const Graph& graph) {
    return acts.try_emplace(&graph, graph.size()).first->second;
  }
};

}  // namespace graft
