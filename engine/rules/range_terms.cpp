// The terms on what an integer can be in the rounds in which it is valid.
#include <algorithm>
#include <bit>

#include "engine/analysis/ranges.h"
#include "engine/rules/graph_term.h"

namespace graft {
namespace {

constexpr int kKnownBitsDepth = 5;

/// Both masks are extended with the sign bit, as numbers are.
struct KnownBits {
  int64_t zeros = 0;
  int64_t ones = 0;
};

int64_t lowest_bits(int count) {
  return count >= 64 ? -1 : static_cast<int64_t>((1ULL << count) - 1);
}

/// The high bits on which both ends agree.
KnownBits bits_of_range(Interval range) {
  const auto lowest = static_cast<int64_t>(range.lowest);
  const auto differing = static_cast<uint64_t>(lowest ^ static_cast<int64_t>(range.highest));
  const int64_t common = ~lowest_bits(static_cast<int>(std::bit_width(differing)));
  return {common & ~lowest, common & lowest};
}

KnownBits known_bits(const Definitions& function, Value value, int depth);

/// Right in the bits of the op's own width.
KnownBits bits_of_result(const Definitions& function, const Definition& made, int depth) {
  const auto operand = [&](size_t i) { return known_bits(function, made.operands[i], depth - 1); };
  if (function.extension(made) == Op::zext) {
    const int64_t own = lowest_bits(static_cast<int>(function.type_of(made.operands[0]).width()));
    const KnownBits a = operand(0);
    return {a.zeros | ~own, a.ones & own};
  }
  if (function.truncates(made) || function.extension(made) == Op::sext) return operand(0);
  if (made.op != Op::sel && (made.op < Op::add || made.op > Op::lshr)) return {};
  const KnownBits a = operand(made.operands.size() - 2);
  const KnownBits b = operand(made.operands.size() - 1);
  const auto low_zeros = [](KnownBits x) {
    return std::countr_one(static_cast<uint64_t>(x.zeros));
  };
  const auto width = static_cast<int>(made.type.width());
  const bool shifts = (b.zeros | b.ones) == -1 && b.ones >= 0 && b.ones < width;
  const int count = shifts ? static_cast<int>(b.ones) : 0;
  const int64_t kept = lowest_bits(width - count);
  switch (made.op) {
    case Op::sel:
      return {a.zeros & b.zeros, a.ones & b.ones};
    case Op::and_:
      return {a.zeros | b.zeros, a.ones & b.ones};
    case Op::or_:
      return {a.zeros & b.zeros, a.ones | b.ones};
    case Op::xor_:
      return {(a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros)};
    case Op::add:
    case Op::sub:
      return {lowest_bits(std::min(low_zeros(a), low_zeros(b)))};
    case Op::mul:
      return {lowest_bits(low_zeros(a) + low_zeros(b))};
    case Op::shl:
      return shifts ? KnownBits{a.zeros << count | lowest_bits(count), a.ones << count}
                    : KnownBits();
    case Op::ashr:
      return shifts ? KnownBits{a.zeros >> count, a.ones >> count} : KnownBits();
    case Op::lshr:
      return shifts ? KnownBits{a.zeros >> count | ~kept, a.ones >> count & kept} : KnownBits();
    default:
      return {};
  }
}

KnownBits known_bits(const Definitions& function, Value value, int depth) {
  if (const std::optional<int64_t> number = function.number(value)) return {~*number, *number};
  const std::optional<Definition> made = function.made_by(function.origin(value));
  if (!made || depth == 0 || !made->type.is_integer()) return {};
  const KnownBits own = bits_of_result(function, *made, depth);
  const KnownBits high = bits_of_range(range_by_ops(function, value));
  return {wrap(static_cast<uint64_t>(own.zeros | high.zeros), made->type.width()),
          wrap(static_cast<uint64_t>(own.ones | high.ones), made->type.width())};
}

template <int64_t KnownBits::*mask>
Datum known_mask(Analyses& analyses, Value x) {
  const Type type = analyses.graph.type(x);
  if (!type.is_integer()) return {};
  const int64_t by_ops = known_bits(analyses.definitions(), x, kKnownBitsDepth).*mask;
  return Datum::of(type, by_ops | bits_of_range(Ranges(analyses, x).of(x)).*mask);
}

template <Wide Interval::*end>
Datum range_end(Analyses& analyses, Value x) {
  const Type type = analyses.graph.type(x);
  if (!type.is_integer()) return {};
  return Datum::of(type, static_cast<int64_t>(Ranges(analyses, x).of(x).*end));
}

bool non_negative(Analyses& analyses, Value x) {
  return known_mask<&KnownBits::zeros>(analyses, x).immediate.integer() < 0;
}

constexpr Term kRangeTerms[] = {
    graph_term<known_mask<&KnownBits::zeros>>("known_zeros"),
    graph_term<known_mask<&KnownBits::ones>>("known_ones"),
    graph_term<range_end<&Interval::lowest>>("lower_bound"),
    graph_term<range_end<&Interval::highest>>("upper_bound"),
    graph_term<non_negative>("non_negative"),
};

}  // namespace

std::span<const Term> range_terms() { return kRangeTerms; }

}  // namespace graft
