// Linear constraints on bounded integers, decided by isl. The integers are mathematical ones: a
// value that wraps is tied to its formula by a congruence. Every answer errs towards "possible".
#pragma once

#include <optional>
#include <vector>

#include "engine/analysis/definitions.h"
#include "engine/graph/compare.h"

namespace graft {

class IntegerSystem {
 public:
  Polynomial new_unknown(Interval range);
  /// Of a linear polynomial, by the ranges of its unknowns alone.
  Interval range(const Polynomial& linear) const;

  /// The signed or unsigned number of `width` bits that has the low bits of `linear`.
  Polynomial as_signed(const Polynomial& linear, unsigned width);
  Polynomial as_unsigned(const Polynomial& linear, unsigned width);

  void require_order(const Polynomial& low, const Polynomial& high);
  void require_equal(const Polynomial& a, const Polynomial& b);
  /// The test holds of the integers of `width` bits that have the low bits of `left` and `right`.
  void require(const Polynomial& left, Compare test, const Polynomial& right, unsigned width);

  /// Whether the constraints can hold. Those with no connection to `focus` are ignored.
  bool is_feasible(const Polynomial& focus) const;
  /// Whether the low `width` bits of `difference`, which may have products, can all be zero.
  bool can_vanish(const Polynomial& difference, unsigned width) const;
  /// The least value of `count` for which they can, or `limit` if that is less.
  std::optional<int> least_to_vanish(const Polynomial& difference, unsigned width,
                                     const Polynomial& count, int limit) const;

 private:
  struct Row {
    Polynomial linear;
    bool is_zero = false;  // otherwise it is at least zero
  };

  Polynomial wrapped_into(const Polynomial& linear, Interval range);
  bool decide_vanishing(const Polynomial& difference, unsigned width) const;
  bool linear_can_vanish(const Polynomial& linear, unsigned width);

  std::vector<Interval> ranges_;
  std::vector<Row> rows_;
};

}  // namespace graft
