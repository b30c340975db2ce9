// The expressions and plain statements of a random program.
#pragma once

#include <vector>

#include "flow/cfg.h"
#include "support/random.h"

namespace graft {

inline constexpr Type kI32 = Type::integer(32);
inline constexpr Type kI64 = Type::integer(64);
inline constexpr Type kF32 = Type::floating(32);

/// The arguments of every random program: three arrays, two small sizes and any number.
enum RandomArgument : uint32_t { kFirstInts, kSecondInts, kFloats, kSize32, kSize64, kAnyInt };

template <typename T>
T pick(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.below(choices.size())];
}

class RandomValues {
 public:
  RandomValues(loops::Cfg& cfg, Random& random);

  /// A variable that has `fallback` until it is first set.
  Value declare(Value fallback);
  /// A copy, which keeps its value when the variable is set again.
  Value get(Value variable) { return add(Op::constant, cfg_.type(variable), {variable}); }
  void set(Value variable, Value value) { cfg_.assign(block, variable, value); }
  Value add(Op op, Type type, std::vector<Value> operands) {
    return cfg_.emit(block, op, type, std::move(operands));
  }

  Value number(Type type, int64_t value);
  Value binary(Op op, Value a, Value b) { return add(op, cfg_.type(a), {a, b}); }
  Value compare(Value a, Value b, std::string_view predicate);
  Value resize(Value value, Type type);

  Value integer(int depth = 2);
  Value floating(int depth = 2);
  Value condition(int depth = 1);
  /// A number from 0 to about 7, from an argument, memory or a counter.
  Value small(Type type);
  Value load();
  /// A value that depends on what the program has computed.
  Value summary(Type type);

  /// An assignment or a store.
  void plain_statement();
  void assign(Value value);

  loops::BlockId block = 0;     // where ops go
  std::vector<Value> counters;  // of the loops so far, the innermost last

 private:
  Value counter();
  Value index();
  Value access(Value array, Type type, Value stored);
  Value int_array();
  Value arithmetic(int depth);
  void move_pointer();

  loops::Cfg& cfg_;
  Graph& graph_;  // its signature and immediates
  Random& random_;
  bool folds_constants_;
  bool uses_floats_;
  bool uses_pointer_;
  bool uses_flag_;
  std::vector<Value> integers_;
  Value real_;
  Value flag_;
  Value pointer_;
};

}  // namespace graft
