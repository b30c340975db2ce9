// An op at one place in a graph, with its widths known and its attribute decoded.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

/// A compare holds the set of relations for which it is true.
enum Relation : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8, kUnsigned = 16 };

enum class Conversion : uint8_t {
  // clang-format off
  sign_extend, zero_extend, nonzero, float_nonzero, float_to_float,
  signed_to_float, unsigned_to_float, float_to_signed, float_to_unsigned,
  // clang-format on
};

/// A word that an attribute can be, and the Operation::variant that it means.
struct AttributeWord {
  std::string_view text;
  uint8_t meaning;
};

// clang-format off
inline constexpr AttributeWord kIntegerCompares[] = {
    {"eq", kEqual}, {"ne", kLess | kGreater},
    {"slt", kLess}, {"sle", kLess | kEqual}, {"sgt", kGreater}, {"sge", kGreater | kEqual},
    {"ult", kUnsigned | kLess}, {"ule", kUnsigned | kLess | kEqual},
    {"ugt", kUnsigned | kGreater}, {"uge", kUnsigned | kGreater | kEqual}};
// clang-format on

/// The words of the op's attribute. Empty if it has none, or if any word will do.
std::span<const AttributeWord> attribute_words(Op op);
/// Null for a word that graft cannot run. A cast also takes names such as `index_to_int`.
const AttributeWord* find_attribute_word(Op op, std::string_view word);
/// What a cast of this name does between these types. Nothing for a name that graft cannot run.
std::optional<Conversion> conversion_of(std::string_view word, Type from, Type to);
/// Whether a graph file may hold the word. A cast may have any, until it is run.
bool is_allowed_word(Op op, std::string_view word);
/// `unknown cmpType 'lt'`, and the nearest known word.
std::string unknown_word_message(const Slot& slot, std::string_view word);

struct Operation {
  Op op = Op::dead;
  uint8_t width = 64;        // of the result; for a store, of the value
  uint8_t input_width = 64;  // of the first operand
  // Relations; a Conversion; whether fmax or fmin passes a NaN on; whether a loop_control rises;
  // an index into math_functions().
  uint8_t variant = 0;
  const std::vector<Immediate>* table = nullptr;  // of an op that is a table

  /// Whether `compute` of engine/graph/primitives.h gives its value.
  bool is_primitive() const {
    return (op >= Op::constant && op <= Op::zext) || (op >= Op::first_declared && !has_body);
  }
  bool has_body = false;
};

/// The type of the shared operands of a node that has some.
Type shared_type(const Graph& graph, NodeId id);

/// Decodes a node whose op has a meaning. Throws an Error at its line for an unknown word.
Operation operation_of(const Graph& graph, NodeId id);

}  // namespace graft
