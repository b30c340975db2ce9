// Which memory accesses of a predicate graph can name one element, and how many rounds apart.
#pragma once

#include "engine/analysis/affine.h"
#include "engine/analysis/analyses.h"

namespace graft {

class Dependences {
 public:
  explicit Dependences(Analyses& analyses) : analyses_(analyses) {}

  /// Whether the two can touch one element in one round, and one of them writes.
  bool within_round(NodeId a, NodeId b);

  /// The fewest rounds, at least 1, after which `later` can touch an element that `earlier` did,
  /// if one of them writes. Otherwise Rounds::kNoWay.
  int across_rounds(NodeId earlier, NodeId later);

 private:
  /// Two addresses that differ only by a constant, if their symbols keep their values.
  struct Offset {
    Sum shared;
    uint64_t earlier_minus_later;
  };
  /// A symbol's constant step, and the fewest rounds between the accesses if it starts anew.
  struct Stepping {
    int64_t step;
    int over_restart;
  };

  std::optional<Offset> offset(NodeId earlier, NodeId later);
  std::optional<Stepping> stepping(Value symbol, Formula from, Formula to);
  int over_change(Value symbol, Formula from, Formula to);

  Analyses& analyses_;
};

}  // namespace graft
