// What the analyses of integers need to know of a function. Control flow and predicate form both
// give it, so each of those analyses is written once.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "engine/analysis/polynomial.h"
#include "engine/graph/graph.h"

namespace graft {

/// The op that makes a value.
struct Definition {
  Op op = Op::dead;
  Type type;
  std::span<const Value> operands;
};

/// A counter is always a sum of multiples of these values and of its step.
struct Progression {
  std::vector<Value> parts;
  int64_t step = 0;
};

class Definitions {
 public:
  /// It has the ops and the immediates.
  virtual const Graph& pool() const = 0;
  virtual Type type_of(Value value) const = 0;
  /// Nothing for an immediate, or for a parameter of a block.
  virtual std::optional<Definition> made_by(Value value) const = 0;
  /// Nothing for a value that is no counter.
  virtual std::optional<Progression> progression(Value value) const = 0;
  /// The value behind the ops that only copy it.
  virtual Value origin(Value value) const { return value; }
  /// Whether `other` is still what it was when the origin of `copy` was made.
  virtual bool outlasts(Value /*other*/, Value /*copy*/) const { return true; }

  /// The integer that a value is known to be.
  std::optional<int64_t> number(Value value) const;
  /// Whether the op gives the integer of its first operand at a width that is no greater.
  bool truncates(const Definition& made) const;
  /// For an op that widens an integer: `sext` or `zext`, as a cast can be either. Otherwise `dead`.
  Op extension(const Definition& made) const;

 protected:
  ~Definitions() = default;
};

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
