#include "engine/analysis/definitions.h"

#include <algorithm>
#include <bit>

#include "engine/graph/operation.h"

namespace graft {
namespace {

/// `sext` or `zext` for an op that changes only the width of an integer, and otherwise `dead`.
Op resizing(const Definitions& function, const Definition& made) {
  if (made.op == Op::sext || made.op == Op::zext) return made.op;
  if (made.op != Op::cast) return Op::dead;
  const Type from = function.type_of(made.operands[0]);
  if (!from.is_integer() || !made.type.is_integer()) return Op::dead;
  const std::optional<Conversion> conversion =
      conversion_of(function.pool().immediate(made.operands[1]).keyword().text(), from, made.type);
  return conversion == Conversion::sign_extend   ? Op::sext
         : conversion == Conversion::zero_extend ? Op::zext
                                                 : Op::dead;
}

Interval product_range(Interval a, Interval b) {
  const auto [least, most] = std::minmax(
      {a.lowest * b.lowest, a.lowest * b.highest, a.highest * b.lowest, a.highest * b.highest});
  return {least, most};
}

Interval unsigned_range(Interval range, unsigned width) {
  return range.lowest >= 0 ? range : Interval{0, (Wide{1} << width) - 1};
}

/// Of an op on two integers, before it wraps.
std::optional<Interval> binary_range(Op op, Interval a, Interval b, unsigned width) {
  const bool shifts = b.is_number() && b.lowest >= 0 && b.lowest < width;
  const Interval without_sign = unsigned_range(a, width);
  switch (op) {
    case Op::add:
      return Interval{a.lowest + b.lowest, a.highest + b.highest};
    case Op::sub:
      return Interval{a.lowest - b.highest, a.highest - b.lowest};
    case Op::mul:
      return product_range(a, b);
    case Op::and_:
      if (a.lowest < 0 && b.lowest < 0) break;
      return Interval{0, std::min(without_sign.highest, unsigned_range(b, width).highest)};
    case Op::or_:
    case Op::xor_:
      if (a.lowest < 0 || b.lowest < 0) break;
      return Interval{
          0, (Wide{1} << std::bit_width(static_cast<uint64_t>(a.highest | b.highest))) - 1};
    case Op::shl:
      if (!shifts) break;
      return product_range(a, {Wide{1} << b.lowest, Wide{1} << b.lowest});
    case Op::ashr:
      if (!shifts) return Interval{std::min<Wide>(a.lowest, 0), std::max<Wide>(a.highest, 0)};
      return Interval{a.lowest >> b.lowest, a.highest >> b.lowest};
    case Op::lshr:
      if (!shifts) return Interval{0, without_sign.highest};
      return Interval{without_sign.lowest >> b.lowest, without_sign.highest >> b.lowest};
    case Op::urem:
      if (b.lowest <= 0) break;
      return Interval{0, b.highest - 1};
    case Op::rem:
      if (b.lowest <= 0) break;
      return Interval{a.lowest < 0 ? 1 - b.highest : 0, b.highest - 1};
    default:
      break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> Definitions::number(Value value) const {
  const Value source = origin(value);
  if (!source.is_immediate()) return std::nullopt;
  const Immediate& immediate = pool().immediate(source);
  if (immediate.kind != Immediate::Kind::integer || immediate.type.is_address())
    return std::nullopt;
  return immediate.integer();
}

bool Definitions::truncates(const Definition& made) const {
  return resizing(*this, made) != Op::dead &&
         made.type.width() <= type_of(made.operands[0]).width();
}

Op Definitions::extension(const Definition& made) const {
  return truncates(made) ? Op::dead : resizing(*this, made);
}

Interval result_range(const Definitions& function, const Definition& made,
                      const std::function<Interval(Value)>& range_of) {
  const unsigned width = made.type.width();
  const Interval whole = Interval::of_width(width);
  if (!made.type.is_integer()) return whole;
  // A folded number is read at the width of its op.
  const auto operand = [&](size_t i) { return range_of(made.operands[i]).within(width); };
  if (function.truncates(made)) return operand(0);
  if (const Op extension = function.extension(made); extension != Op::dead) {
    const unsigned from = function.type_of(made.operands[0]).width();
    return extension == Op::sext ? operand(0) : unsigned_range(operand(0), from);
  }
  if (made.op == Op::sel) {
    const Interval yes = operand(1);
    const Interval no = operand(2);
    return {std::min(yes.lowest, no.lowest), std::max(yes.highest, no.highest)};
  }
  if (made.op < Op::add || made.op > Op::lshr) return whole;
  const Interval right = operand(1);
  return binary_range(made.op, operand(0), right, width).value_or(whole).within(width);
}

Interval range_by_ops(const Definitions& function, Value value, int depth) {
  if (const std::optional<int64_t> number = function.number(value)) return {*number, *number};
  const std::optional<Definition> made = function.made_by(function.origin(value));
  if (!made || depth == 0) return Interval::of_width(function.type_of(value).width());
  return result_range(function, *made,
                      [&](Value operand) { return range_by_ops(function, operand, depth - 1); });
}

}  // namespace graft
