#include "engine/analysis/ranges.h"

#include <algorithm>

#include "engine/analysis/affine.h"

namespace graft {
namespace {

constexpr size_t kMaxWalk = 48;
constexpr int kStepsPerQuestion = 40;
/// A 64-bit counter that starts and steps below these cannot wrap in fewer than 2^48 rounds.
constexpr int64_t kSmallStart = int64_t{1} << 62;
constexpr int64_t kSmallStep = int64_t{1} << 14;

Ranges::Range whole(Type type) {
  const int64_t lowest = wrap(uint64_t{1} << (type.width() - 1), type.width());
  return {lowest, ~lowest};
}

Ranges::Range shifted(Ranges::Range range, int64_t offset, Type type) {
  const Ranges::Range all = whole(type);
  const bool wraps =
      offset < 0 ? range.lowest < all.lowest - offset : range.highest > all.highest - offset;
  return wraps ? all : Ranges::Range{range.lowest + offset, range.highest + offset};
}

}  // namespace

Ranges::Ranges(Analyses& analyses, Value when)
    : analyses_(analyses), graph_(analyses.graph), clock_(analyses.clocks().valid(when)) {
  Clocks& clocks = analyses.clocks();
  std::vector<Value> walk{when};
  for (size_t next = 0; next < std::min(walk.size(), kMaxWalk); ++next) {
    const Value value = walk[next];
    if (!value.is_wire() || graph_.op(value) == Op::prev) continue;
    const auto operands = graph_.operands(value.node());
    for (const Value operand : operands) {
      if (operand.is_wire() && std::count(walk.begin(), walk.end(), operand) == 0) {
        walk.push_back(operand);
      }
    }
    if (graph_.op(value) != Op::icmp || !graph_.type(operands[0]).is_integer()) continue;
    const bool holds = clocks.implies(clock_, clocks.is_true(value));
    if (!holds && !clocks.implies(clock_, clocks.is_false(value))) continue;
    const Comparison written = Comparison::of(graph_, value.node());
    const Comparison test = holds ? written : written.inverted();
    facts_.push_back({operands[0], test, operands[1]});
    facts_.push_back({operands[1], test.mirrored(), operands[0]});
  }
}

bool Ranges::equal(Value a, Value b) {
  return compatible(graph_.type(a), graph_.type(b)) && analyses_.values().difference(a, b) == 0;
}

/// Whether the operands of the value's origin are those of the round that the facts are about.
bool Ranges::is_current(Value value) {
  const Origins& origins = analyses_.origins();
  Clocks& clocks = analyses_.clocks();
  return origins.is_fixed(value) || (origins.outlasts(origins.of(value), value) &&
                                     clocks.implies(clock_, clocks.valid(origins.of(value))));
}

void Ranges::narrow(Range& range, Comparison test, Range other) const {
  const int64_t strict = test.holds_if_equal() ? 0 : 1;
  if (test.is_unsigned()) {
    if (other.lowest < 0 || (test.holds_if_greater() && range.lowest < 0)) return;
    range.lowest = std::max<int64_t>(range.lowest, 0);
  }
  if (!test.holds_if_greater() && other.highest > INT64_MIN) {
    range.highest = std::min(range.highest, other.highest - strict);
  }
  if (!test.holds_if_less() && other.lowest < INT64_MAX) {
    range.lowest = std::max(range.lowest, other.lowest + strict);
  }
  if (strict == 0 || other.lowest != other.highest || range.lowest >= range.highest) return;
  range.lowest += range.lowest == other.lowest ? 1 : 0;
  range.highest -= range.highest == other.lowest ? 1 : 0;
}

Ranges::Range Ranges::bounds(Value value, bool current) {
  const Value origin = analyses_.origins().of(value);
  if (origin.is_immediate() && graph_.immediate(origin).kind == Immediate::Kind::integer) {
    return {graph_.immediate(origin).integer(), graph_.immediate(origin).integer()};
  }
  const Range all = whole(graph_.type(value));
  if (--steps_left_ < 0) return all;
  Range range =
      origin.is_wire() ? computed_bounds(origin.node(), current && is_current(value)) : all;
  if (!current && !analyses_.origins().is_fixed(value)) return range;
  for (const Fact& fact : facts_) {
    if (equal(fact.left, value)) narrow(range, fact.test, bounds(fact.right, false));
  }
  return range.lowest <= range.highest ? range : all;
}

Ranges::Range Ranges::computed_bounds(NodeId id, bool current) {
  const Type type = graph_[id].type;
  const auto operands = graph_.operands(id);
  const auto input = [&](size_t i) { return bounds(operands[i], current); };
  switch (graph_[id].op) {
    case Op::sext:
      return input(0);
    case Op::zext: {
      const Range narrower = input(0);
      const unsigned width = graph_.type(operands[0]).width();
      if (narrower.lowest >= 0) return narrower;
      return width < type.width() ? Range{0, static_cast<int64_t>(zero_extend(UINT64_MAX, width))}
                                  : whole(type);
    }
    case Op::and_: {
      const Range mask = input(1);
      return mask.lowest >= 0 ? Range{0, mask.highest} : whole(type);
    }
    case Op::add:
    case Op::sub: {
      const Range other = input(1);
      if (other.lowest != other.highest || other.lowest == whole(type).lowest) break;
      return shifted(input(0), graph_[id].op == Op::add ? other.lowest : -other.lowest, type);
    }
    default:
      break;
  }
  const std::optional<Induction> induction = analyses_.values().induction(Value::wire(id));
  if (!induction || type.width() < 64 || induction->step < 0 || induction->step > kSmallStep) {
    return whole(type);
  }
  Range range{kSmallStart, INT64_MAX - kSmallStep};
  for (const Induction::Input& start : induction->starts) {
    const Range first = bounds(start.value, false);
    if (first.highest > kSmallStart) return whole(type);
    range.lowest = std::min(range.lowest, first.lowest);
  }
  return range;
}

Ranges::Range Ranges::of(Value value, int64_t offset) {
  steps_left_ = kStepsPerQuestion;
  return shifted(bounds(value, true), offset, graph_.type(value));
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
  return std::any_of(facts_.begin(), facts_.end(), [&](const Fact& fact) {
    return !fact.test.is_unsigned() && !fact.test.holds_if_greater() &&
           !(needs_gap && fact.test.holds_if_equal()) && equal(fact.left, a) &&
           equal(fact.right, b);
  });
}

}  // namespace graft
