#pragma once

#include <vector>

#include "engine/analysis/analyses.h"
#include "engine/analysis/bdd.h"
#include "engine/analysis/definitions.h"
#include "engine/graph/compare.h"

namespace graft {

/// What the integers of a predicate graph can be in the rounds in which one value is valid, going
/// by the tests that gate it. All bounds are signed.
class Ranges {
 public:
  Ranges(Analyses& analyses, Value when);

  /// Of `value + offset`.
  Interval of(Value value, int64_t offset = 0);
  /// Whether a + a_offset <= b + b_offset.
  bool ordered(Value a, int64_t a_offset, Value b, int64_t b_offset);

 private:
  struct Fact {
    Value left;
    Compare test;
    Value right;
  };

  Interval bounds(Value value, bool current);
  Interval computed_bounds(Value value, bool current);
  void narrow(Interval& range, Compare test, Interval other) const;
  bool equal(Value a, Value b);
  bool is_current(Value value);
  Value extended(Value value, Op op);

  Analyses& analyses_;
  const Graph& graph_;
  Formula clock_;
  std::vector<Fact> facts_;  // each also mirrored
  int steps_left_ = 0;
};

}  // namespace graft
