// Integers and addresses as polynomials in the values that they are computed from. A symbol is
// `Value::bits`, and stands for the latest value of an argument, a node or a variable, with its
// sign.
#pragma once

#include <bit>
#include <unordered_map>

#include "engine/analysis/definitions.h"
#include "engine/analysis/polynomial.h"

namespace graft {

inline Value value_of_symbol(uint32_t symbol) { return std::bit_cast<Value>(symbol); }
inline Polynomial symbol_of(Value value) { return Polynomial::of_symbol(value.bits()); }

struct ClosedForm {
  Polynomial sum;
  unsigned width = 64;  // the value equals the sum in this many low bits
  Wide slack = 0;       // or is up to this much more; only a loose form has any

  /// Each once.
  std::vector<Value> symbols() const;
};

class ClosedForms {
 public:
  /// How much of a value a form may lose, so as to see through more ops.
  enum class Precision : uint8_t {
    exact,     // nothing: it is right at the width of its value
    low_word,  // what an extension adds to 32 bits or more
    loose,     // what any extension adds, and it may have slack
  };

  ClosedForms(const Definitions& function, Precision precision)
      : function_(function), precision_(precision) {}

  ClosedForm of(Value value) { return of(value, 0); }
  /// The value in terms of its own op's operands, right at its width. Nothing if it is no sum or
  /// product of them.
  std::optional<Polynomial> in_operands(Value value);
  /// In elements, with the base as one of its symbols. Nothing if a row has no known length.
  std::optional<ClosedForm> address(const Access& access);
  /// `a - b`, if that is a constant.
  std::optional<int64_t> difference(Value a, Value b);
  /// The value as a symbol of its own type plus a number, if it is one.
  std::optional<std::pair<Value, int64_t>> as_offset(Value value);
  /// How many of its lowest bits are known to be zero.
  int low_zeros(const ClosedForm& form) { return low_zeros(form, 3); }
  /// Gives a value this sum, before anything has been asked.
  void define(Value value, Polynomial sum) {
    known_[value.bits()] = {std::move(sum), function_.type_of(value).width()};
  }

 private:
  ClosedForm of(Value value, int depth);
  ClosedForm extended(Value value, Op extension, int depth);
  std::optional<ClosedForm> computed(const Definition& made, int depth);
  std::optional<ClosedForm> through_body(const OpInfo& info, std::span<const ClosedForm> inputs,
                                         unsigned width);
  std::optional<ClosedForm> combined(Op op, std::span<const ClosedForm> inputs, unsigned width);
  int low_zeros(const ClosedForm& form, int depth);
  int low_zeros(Value symbol, int depth);

  const Definitions& function_;
  Precision precision_;
  std::unordered_map<uint32_t, ClosedForm> known_;
};

}  // namespace graft
