// Text that uses named patterns is compiled once for each way to choose among their alternatives.
#pragma once

#include <functional>

#include "dsl/scope.h"
#include "support/error.h"
#include "support/odometer.h"

namespace graft {

inline constexpr size_t kMaxAlternatives = 1024;

/// These alternatives can never match together, as when one wants an integer and one a float. That
/// is an error only if no other choice can.
class Contradiction : public Error {
 public:
  using Error::Error;
};

[[noreturn]] void contradict(const Source& source, size_t offset, std::string_view message);

/// Calls `compile` for each combination, and skips those that throw a Contradiction.
void for_each_combination(const Scope& scope, const Syntax& syntax,
                          const std::function<void(Odometer&)>& compile);

}  // namespace graft
