#include "engine/analysis/facts.h"

namespace graft {

Polynomial Facts::at(Value value, int moment) {
  if (const std::optional<int64_t> number = function_.number(value)) return *number;
  const std::pair key(value, moment != 0 && stays(value) ? 0 : moment);
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  const Polynomial made = introduce(value, key.second);
  return known_[key] = made;
}

Polynomial Facts::at(const ClosedForm& form, int moment) {
  const Polynomial total =
      form.sum.substituted([&](uint32_t symbol) { return at(value_of_symbol(symbol), moment); });
  return (total + system.new_unknown({0, form.slack})).wrapped(form.width);
}

Polynomial Facts::apart(const ClosedForm& first, const ClosedForm& second) {
  const Polynomial earlier = at(first, 0);  // so that the unknowns are numbered alike everywhere
  return earlier - at(second, 1);
}

void Facts::equate(Value value, int moment, const Polynomial& sum) {
  system.require_equal(at(value, moment), sum);
  known_[{value, moment}] = sum;
}

void Facts::assume_compare(Value a, Compare test, Value b, int moment) {
  const Type type = function_.type_of(a.is_wire() ? a : b);
  if (!type.is_integer()) return;
  const Polynomial left = as_read(a, moment);
  system.require(left, test, as_read(b, moment), type.width());
}

std::optional<Interval> counter_range(Interval starts, Wide step, Interval steps_from, Wide trips,
                                      unsigned width) {
  Interval range = starts;
  if (step > 0) {
    range.highest =
        std::clamp(steps_from.highest + step, range.highest, range.highest + step * trips);
  } else {
    range.lowest = std::clamp(steps_from.lowest + step, range.lowest + step * trips, range.lowest);
  }
  return range.lies_in(Interval::of_width(width)) ? std::optional(range) : std::nullopt;
}

}  // namespace graft
