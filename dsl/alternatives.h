// Text that uses named patterns is compiled once for each way to choose among their alternatives.
#pragma once

#include <functional>
#include <vector>

#include "dsl/scope.h"
#include "support/error.h"

namespace graft {

inline constexpr size_t kMaxAlternatives = 1024;

/// These alternatives can never match together, as when one wants an integer and one a float. That
/// is an error only if no other choice can.
class Contradiction : public Error {
 public:
  using Error::Error;
};

[[noreturn]] void contradict(const Source& source, size_t offset, std::string_view message);

/// An odometer with a wheel for each use of a pattern.
class AlternativeChooser {
 public:
  /// The alternative for the next use of a pattern that has `count`.
  size_t choose(size_t count);
  /// Moves on to the next combination, if there is one.
  bool advance();

 private:
  struct Wheel {
    size_t chosen;
    size_t count;
  };

  std::vector<Wheel> wheels_;
  size_t next_ = 0;
};

/// Calls `compile` for each combination, and skips those that throw a Contradiction.
void for_each_combination(const Scope& scope, const Syntax& syntax,
                          const std::function<void(AlternativeChooser&)>& compile);

}  // namespace graft
