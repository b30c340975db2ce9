#pragma once

#include "engine/graph/graph.h"

namespace graft {

/// The cmpType of an icmp or fcmp, as the set of outcomes for which it is true.
class Comparison {
 public:
  static Comparison of(const Graph& graph, NodeId compare);

  bool holds_if_less() const { return (bits_ & kLess) != 0; }
  bool holds_if_equal() const { return (bits_ & kEqual) != 0; }
  bool holds_if_greater() const { return (bits_ & kGreater) != 0; }
  bool is_unsigned() const { return (bits_ & kUnsigned) != 0; }

  Comparison inverted() const {
    return Comparison(bits_ ^ (kLess | kEqual | kGreater | ((bits_ & kFloat) != 0 ? kNan : 0)));
  }
  Comparison mirrored() const {
    return Comparison(holds_if_less() == holds_if_greater() ? bits_ : bits_ ^ (kLess | kGreater));
  }
  unsigned bits() const { return bits_; }

 private:
  static constexpr unsigned kLess = 1, kEqual = 2, kGreater = 4, kNan = 8;
  static constexpr unsigned kUnsigned = 16, kFloat = 32;
  explicit Comparison(unsigned bits) : bits_(bits) {}

  unsigned bits_;
};

}  // namespace graft
