#pragma once

#include <optional>
#include <vector>

#include "engine/analysis/analyses.h"
#include "engine/analysis/bdd.h"
#include "engine/analysis/definitions.h"
#include "engine/graph/compare.h"

namespace graft {

/// A relation that holds between two integers.
struct KnownTest {
  /// What a node says, if it is a compare of integers with one outcome in all rounds of the clock.
  static std::optional<KnownTest> on(Analyses& analyses, Formula clock, NodeId id);

  Value left;
  Compare test;
  Value right;
};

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
  Interval bounds(Value value, bool current);
  Interval computed_bounds(Value value, bool current);
  void narrow(Interval& range, Compare test, Interval other) const;
  bool equal(Value a, Value b);
  bool is_current(Value value);
  Value extended(Value value, Op op);

  Analyses& analyses_;
  const Graph& graph_;
  Formula clock_;
  std::vector<KnownTest> facts_;  // each also mirrored
  int steps_left_ = 0;
};

}  // namespace graft
