#pragma once

#include <functional>

#include "engine/analysis/definitions.h"
#include "engine/analysis/polynomial.h"

namespace graft {

/// Signed integers, with both ends.
struct Interval {
  Wide lowest = 0;
  Wide highest = 0;

  static Interval of_width(unsigned width) {
    return {-(Wide{1} << (width - 1)), (Wide{1} << (width - 1)) - 1};
  }
  bool lies_in(Interval other) const { return lowest >= other.lowest && highest <= other.highest; }
  bool is_number() const { return lowest == highest; }
  Interval operator+(Wide offset) const { return {lowest + offset, highest + offset}; }
  /// Itself if it fits, and otherwise every number of that width, as some wrap.
  Interval within(unsigned width) const {
    return lies_in(of_width(width)) ? *this : of_width(width);
  }
};

/// What an op can give if its operands lie where `range_of` says.
Interval result_range(const Definitions& function, const Definition& made,
                      const std::function<Interval(Value)>& range_of);

/// What a value can be at any time, going by the few ops that lead to it.
Interval range_by_ops(const Definitions& function, Value value, int depth = 3);

}  // namespace graft
