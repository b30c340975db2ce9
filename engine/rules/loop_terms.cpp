// The terms on loop counters. In each, `x` is a counter or a constant away from one.
#include "engine/analysis/counters.h"
#include "engine/analysis/ranges.h"
#include "engine/rules/graph_term.h"

namespace graft {
namespace {

template <bool goes_on_if>
Datum stride(Analyses& analyses, Value x, Value test) {
  const std::optional<Counter>& found = Counter::behind(analyses, x);
  Clocks& clocks = analyses.clocks();
  if (!found || !analyses.graph.type(test).is_boolean() || clocks.valid(x) != clocks.valid(test) ||
      !found->follows(clocks.valid(test),
                      goes_on_if ? clocks.is_true(test) : clocks.is_false(test))) {
    return {};
  }
  return Datum::of(analyses.graph.type(x), found->induction.step);
}

bool sole_exit(Analyses& analyses, Value x, Value test) {
  const std::optional<Counter>& found = Counter::behind(analyses, x);
  Clocks& clocks = analyses.clocks();
  return found && analyses.graph.type(test).is_boolean() &&
         found->ends_only_by(clocks.valid(test), clocks.is_true(test));
}

bool steady(Analyses& analyses, Value value, Value x) {
  const std::optional<Counter>& found = Counter::behind(analyses, x);
  return found && found->outlasted_by(value);
}

Value counter(Analyses& analyses, Value x) {
  const std::optional<Counter>& found = Counter::behind(analyses, x);
  return found ? found->header : Value();
}

Datum offset(Analyses& analyses, Value x) {
  const std::optional<Counter>& found = Counter::behind(analyses, x);
  return found ? Datum::of(analyses.graph.type(x), found->offset) : Datum();
}

Value entry(Analyses& analyses, Value x) {
  const std::optional<Counter>& found = Counter::behind(analyses, x);
  return found && found->induction.starts.size() == 1 ? found->induction.starts[0].value : Value();
}

/// The first visit of a loop, in which its counter is what came in.
struct FirstVisit {
  struct Shifted {
    Value value;
    int64_t offset = 0;
  };

  static std::optional<FirstVisit> of(Analyses& analyses, Value x) {
    const Value start = entry(analyses, x);
    if (!start) return std::nullopt;
    return FirstVisit{analyses, *Counter::behind(analyses, x), start, Ranges(analyses, start)};
  }

  /// Only the counter and what is steady in the loop are known then.
  std::optional<Shifted> value(Value given) const {
    if (!analyses.graph.type(given).is_integer()) return std::nullopt;
    if (const auto apart = analyses.values().difference(given, loop.header))
      return Shifted{start, *apart};
    return loop.outlasted_by(given) ? std::optional(Shifted{given}) : std::nullopt;
  }

  Analyses& analyses;
  Counter loop;
  Value start;
  Ranges ranges;
};

template <Wide Interval::*bound>
Datum first_bound(Analyses& analyses, Value value, Value x) {
  std::optional<FirstVisit> visit = FirstVisit::of(analyses, x);
  const auto sum = visit ? visit->value(value) : std::nullopt;
  if (!sum) return {};
  return Datum::of(analyses.graph.type(value),
                   static_cast<int64_t>(visit->ranges.of(sum->value, sum->offset).*bound));
}

bool ordered(Analyses& analyses, Value a, Value b, Value x) {
  std::optional<FirstVisit> visit = FirstVisit::of(analyses, x);
  const auto low = visit ? visit->value(a) : std::nullopt;
  const auto high = low ? visit->value(b) : std::nullopt;
  return high && visit->ranges.ordered(low->value, low->offset, high->value, high->offset);
}

constexpr Term kLoopTerms[] = {
    graph_term<stride<true>>("stride"),
    graph_term<stride<false>>("stride_unless"),
    graph_term<sole_exit>("sole_exit"),
    graph_term<steady>("steady"),
    graph_term<counter>("counter"),
    graph_term<offset>("offset"),
    graph_term<entry>("entry"),
    graph_term<first_bound<&Interval::lowest>>("lowest"),
    graph_term<first_bound<&Interval::highest>>("highest"),
    graph_term<ordered>("ordered"),
};

}  // namespace

std::span<const Term> loop_terms() { return kLoopTerms; }

}  // namespace graft
