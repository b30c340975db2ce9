// Finds, in one run without stalls, each pair of accesses that stalls could reorder.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "engine/analysis/ordering.h"
#include "interp/program.h"

namespace graft {

/// Keeps, for each element, the last store and the loads since. Order is transitive, so if every
/// access must wait for those of them that it conflicts with, all stalls give the same values.
class RaceDetector {
 public:
  RaceDetector(const Bytecode& program, const Mapping& mapping);

  /// Takes the loads and stores that act, in the order of their cycles. Throws a RunError.
  void access(NodeId id, int64_t round, Word address);

  /// For each instruction, how many rounds past the return's it can run while the return stalls.
  std::vector<int> overruns(NodeId exit, int64_t round);

  static constexpr int kMostOverrun = 16;

 private:
  struct Firing {
    NodeId id = kNoNode;
    int64_t round = 0;
  };
  struct Element {
    Firing store;
    std::vector<Firing> loads;  // the last of each instruction
  };

  NodeId placed(NodeId id) const { return program_.source.owner(program_.origin(id)); }
  const std::vector<int>& first_rounds_after(Firing firing);
  void require_order(Firing earlier, Firing later);

  const Bytecode& program_;
  const StallOrder order_;
  int stages_ = 0;   // a chain goes back at most so many rounds
  int granule_ = 8;  // in bytes: the narrowest access
  bool has_stores_ = false;
  std::map<std::pair<NodeId, int>, std::vector<int>> reached_;
  std::unordered_map<Word, Element> elements_;
};

}  // namespace graft
