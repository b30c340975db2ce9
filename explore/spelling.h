// A shape in the rule language.
#pragma once

#include <string>

#include "explore/shapes.h"

namespace graft::explore {

std::string input_name(size_t index);
std::string result_name(size_t index);

/// Its ops in the order in which they act: "sub_mul".
std::string name_of(const Shape& shape);
/// "mul(sub(a, b), c)", or statements in braces.
std::string body_of(const Shape& shape);
/// The same with `#` for each number.
std::string body_without_numbers(const Shape& shape);
/// The left side of a rule that finds it where no inner value has another use.
std::string pattern_of(const Shape& shape);

}  // namespace graft::explore
