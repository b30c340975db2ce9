// The expressions and plain statements of a random program.
#pragma once

#include <vector>

#include "interp/random/program_builder.h"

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
  RandomValues(Graph& graph, ProgramBuilder& builder, Random& random);

  Value number(Type type, int64_t value);
  Value binary(Op op, Value a, Value b) { return builder_.add(op, builder_.type(a), {a, b}); }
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

  std::vector<ProgramBuilder::Variable> counters;  // of the loops so far, the innermost last

 private:
  Value counter();
  Value index();
  Value access(Value array, Type type, Value stored);
  Value int_array();
  Value arithmetic(int depth);
  void move_pointer();

  Graph& graph_;
  ProgramBuilder& builder_;
  Random& random_;
  bool folds_constants_;
  bool uses_floats_;
  bool uses_pointer_;
  bool uses_flag_;
  std::vector<ProgramBuilder::Variable> integers_;
  ProgramBuilder::Variable real_;
  ProgramBuilder::Variable flag_;
  ProgramBuilder::Variable pointer_;
};

}  // namespace graft
