#pragma once

#include <optional>
#include <string_view>

#include "engine/graph/operation.h"

namespace graft {

/// The test of an icmp or fcmp, as the set of relations for which it is true.
class Compare {
 public:
  /// A test of integers. Any other word does not compile.
  consteval Compare(const char* word) : relations_(integer_relations(word)) {}

  static Compare of(const Graph& graph, NodeId compare) {
    return of(graph, graph[compare].op, graph.operand(compare, 2));
  }
  /// `word` is an immediate of `pool`, and one that the op allows.
  static Compare of(const Graph& pool, Op op, Value word);

  std::string_view word() const;

  bool holds_if_less() const { return (relations_ & kLess) != 0; }
  bool holds_if_equal() const { return (relations_ & kEqual) != 0; }
  bool holds_if_greater() const { return (relations_ & kGreater) != 0; }
  bool is_unsigned() const { return (relations_ & kUnsigned) != 0; }
  /// Whether it asks which of the two is the larger, unlike "eq" and "ne".
  bool is_order() const { return holds_if_less() != holds_if_greater(); }
  bool is_signed_order() const { return is_order() && !is_unsigned(); }

  /// True exactly where this one is false.
  Compare inverted() const {
    return with(relations_ ^ (kLess | kEqual | kGreater | (floats_ ? kUnordered : 0)));
  }
  /// For swapped operands.
  Compare mirrored() const { return is_order() ? with(relations_ ^ (kLess | kGreater)) : *this; }
  Compare strict() const { return with(relations_ & ~kEqual); }
  Compare as_signed() const { return with(relations_ & ~kUnsigned); }

  auto operator<=>(const Compare&) const = default;

 private:
  constexpr Compare(uint8_t relations, bool floats) : relations_(relations), floats_(floats) {}
  Compare with(int relations) const { return {static_cast<uint8_t>(relations), floats_}; }

  static constexpr uint8_t integer_relations(std::string_view word) {
    const AttributeWord* known = kIntegerCompares;
    while (known->text != word) ++known;
    return known->meaning;
  }

  uint8_t relations_;
  bool floats_ = false;
};

}  // namespace graft
