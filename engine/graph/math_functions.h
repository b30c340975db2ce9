// The code of the ops in patterns/math_ops.table.
#pragma once

#include <span>
#include <string_view>

namespace graft {

/// A function of <math.h>. It reads its operands from an array.
struct MathFunction {
  static constexpr size_t kMaxArity = 3;

  std::string_view name;
  unsigned arity;
  float (*of_singles)(const float*);
  double (*of_doubles)(const double*);
};

std::span<const MathFunction> math_functions();
/// Null if there is none.
const MathFunction* find_math_function(std::string_view name);

}  // namespace graft
