#include "engine/analysis/ranges.h"

#include <algorithm>

#include "engine/analysis/counters.h"

namespace graft {
namespace {

constexpr size_t kMaxWalk = 48;
constexpr int kStepsPerQuestion = 40;
/// A 64-bit counter that starts and steps below these cannot wrap in fewer than 2^48 rounds.
constexpr int64_t kSmallStart = int64_t{1} << 62;
constexpr int64_t kSmallStep = int64_t{1} << 14;

}  // namespace

std::optional<KnownTest> KnownTest::on(Analyses& analyses, Formula clock, NodeId id) {
  const Graph& graph = analyses.graph;
  if (graph[id].op != Op::icmp || !graph.type(graph.operand(id, 0)).is_integer()) return {};
  Clocks& clocks = analyses.clocks();
  const bool holds = clocks.implies(clock, clocks.is_true(Value::wire(id)));
  if (!holds && !clocks.implies(clock, clocks.is_false(Value::wire(id)))) return {};
  const Compare test = Compare::of(graph, id);
  return KnownTest{graph.operand(id, 0), holds ? test : test.inverted(), graph.operand(id, 1)};
}

Ranges::Ranges(Analyses& analyses, Value when)
    : analyses_(analyses), graph_(analyses.graph), clock_(analyses.clocks().valid(when)) {
  std::vector<Value> walk{when};
  for (size_t next = 0; next < std::min(walk.size(), kMaxWalk); ++next) {
    const Value value = walk[next];
    if (!value.is_wire() || graph_.op(value) == Op::prev) continue;
    for (const Value operand : graph_.operands(value.node())) {
      if (operand.is_wire() && std::count(walk.begin(), walk.end(), operand) == 0) {
        walk.push_back(operand);
      }
    }
    if (const auto known = KnownTest::on(analyses, clock_, value.node()))
      facts_.insert(facts_.end(), {*known, {known->right, known->test.mirrored(), known->left}});
  }
}

bool Ranges::equal(Value a, Value b) { return analyses_.values().difference(a, b) == 0; }

/// Whether the operands of the value's origin are those of the round that the facts are about.
bool Ranges::is_current(Value value) {
  const Origins& origins = analyses_.origins();
  Clocks& clocks = analyses_.clocks();
  return origins.is_fixed(value) || (origins.outlasts(clocks, origins.of(value), value) &&
                                     clocks.implies(clock_, clocks.valid(origins.of(value))));
}

void Ranges::narrow(Interval& range, Compare test, Interval other) const {
  const int64_t strict = test.holds_if_equal() ? 0 : 1;
  if (test.is_unsigned()) {
    if (other.lowest < 0 || (test.holds_if_greater() && range.lowest < 0)) return;
    range.lowest = std::max<Wide>(range.lowest, 0);
  }
  if (!test.holds_if_greater()) {
    range.highest = std::min(range.highest, other.highest - strict);
  }
  if (!test.holds_if_less()) {
    range.lowest = std::max(range.lowest, other.lowest + strict);
  }
  if (strict == 0 || other.lowest != other.highest || range.lowest >= range.highest) return;
  range.lowest += range.lowest == other.lowest ? 1 : 0;
  range.highest -= range.highest == other.lowest ? 1 : 0;
}

Interval Ranges::bounds(Value value, bool current) {
  if (const auto number = analyses_.definitions().number(value)) return {*number, *number};
  const Interval all = Interval::of_width(graph_.type(value).width());
  if (--steps_left_ < 0) return all;
  // The tests come first, as they say the most and the ops could use up the steps.
  std::vector<std::pair<Compare, Interval>> tests;
  for (size_t i = 0; i < facts_.size() && (current || analyses_.origins().is_fixed(value)); ++i) {
    const KnownTest& fact = facts_[i];
    if (equal(fact.left, value)) tests.emplace_back(fact.test, bounds(fact.right, false));
  }
  const Value origin = analyses_.origins().of(value);
  Interval range = origin.is_wire() ? computed_bounds(origin, current && is_current(value)) : all;
  for (const auto& [test, other] : tests) narrow(range, test, other);
  return range.lowest <= range.highest ? range : all;
}

Interval Ranges::computed_bounds(Value value, bool current) {
  const Type type = graph_.type(value);
  const Definitions& function = analyses_.definitions();
  const Interval computed = result_range(function, *function.made_by(value),
                                         [&](Value operand) { return bounds(operand, current); });
  const std::optional<Induction> induction = Induction::of(analyses_, value);
  if (!induction || type.width() < 64 || induction->step < 0 || induction->step > kSmallStep) {
    return computed;
  }
  Interval range{kSmallStart, INT64_MAX - kSmallStep};
  for (const Induction::Input& start : induction->starts) {
    const Interval first = bounds(start.value, false);
    if (first.highest > kSmallStart) return computed;
    range.lowest = std::min(range.lowest, first.lowest);
  }
  return range;
}

Interval Ranges::of(Value value, int64_t offset) {
  steps_left_ = kStepsPerQuestion;
  return (bounds(value, true) + offset).within(graph_.type(value).width());
}

/// The operand of the extension that made the value, or no value.
Value Ranges::extended(Value value, Op op) {
  const Value origin = analyses_.origins().of(value);
  return graph_.op(origin) == op && is_current(value) ? graph_.operand(origin.node(), 0) : Value();
}

bool Ranges::ordered(Value a, int64_t a_offset, Value b, int64_t b_offset) {
  if (of(a, a_offset).highest <= of(b, b_offset).lowest) return true;
  // One step from either side towards the other cannot wrap where a < b.
  const bool needs_gap = (a_offset == 1 && b_offset == 0) || (a_offset == 0 && b_offset == -1);
  if (!needs_gap && (a_offset != 0 || b_offset != 0)) return false;
  if (extended(a, Op::sext) && extended(b, Op::sext)) {
    a = extended(a, Op::sext);
    b = extended(b, Op::sext);
  }
  return std::any_of(facts_.begin(), facts_.end(), [&](const KnownTest& fact) {
    return !fact.test.is_unsigned() && !fact.test.holds_if_greater() &&
           !(needs_gap && fact.test.holds_if_equal()) && equal(fact.left, a) &&
           equal(fact.right, b);
  });
}

}  // namespace graft
