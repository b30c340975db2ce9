// What is known of a function's integers at two moments of a run, numbered 0 and 1, and so whether
// two accesses can name one element. Each form of function says only how values come about and
// what can run in between: blocks in control flow, and rounds in predicate form.
#pragma once

#include <map>

#include "engine/analysis/closed_forms.h"
#include "engine/analysis/integer_system.h"

namespace graft {

class Facts {
 public:
  IntegerSystem system;

  /// The latest value at that moment, in terms of the system's unknowns.
  Polynomial at(Value value, int moment);
  /// Right in the low bits that the form is.
  Polynomial at(const ClosedForm& form, int moment);
  /// What an address at moment 0 is more than another at moment 1.
  Polynomial apart(const ClosedForm& first, const ClosedForm& second);
  /// The value equals the sum, which from now on stands for it.
  void equate(Value value, int moment, const Polynomial& sum);
  void assume_compare(Value a, Compare test, Value b, int moment);

 protected:
  explicit Facts(const Definitions& function) : function_(function) {}
  ~Facts() = default;

  /// Whether it gets no new value between the moments.
  virtual bool stays(Value value) = 0;
  /// For a value that is met for the first time at that moment.
  virtual Polynomial introduce(Value value, int moment) = 0;
  /// The number that a compare reads, which may be a copy of an older value.
  virtual Polynomial as_read(Value value, int moment) { return at(value, moment); }

 private:
  const Definitions& function_;
  std::map<std::pair<Value, int>, Polynomial> known_;
};

/// What a counter can be that starts within `starts`, and takes at most `trips` steps, each from a
/// value within `steps_from`. Nothing if it may wrap.
std::optional<Interval> counter_range(Interval starts, Wide step, Interval steps_from, Wide trips,
                                      unsigned width);

}  // namespace graft
