// A division moves to the narrowest type that holds its operands. If no divider takes it there, a
// constant divisor becomes a product by its reciprocal, and any other a loop over the bits.
#include <bit>
#include <cassert>

#include "engine/graph/primitives.h"
#include "flow/narrow.h"
#include "flow/simplify.h"

namespace graft::loops {
namespace {

using Magnitude = unsigned __int128;

/// `x * factor >> shift` is `x / divisor` for each x from 0 to `most`. For those down to -`most`
/// it is one less than the quotient towards zero.
struct Reciprocal {
  Reciprocal(Magnitude divisor, Magnitude most, unsigned least_shift) : shift(least_shift) {
    for (;; ++shift) {
      assert(shift < 128);
      const Magnitude one = Magnitude{1} << shift;
      factor = one / divisor + 1;
      if ((factor * divisor - one) * most < one) break;
    }
  }

  Magnitude factor = 0;
  unsigned shift;
};

Value quotient_by_constant(const IntegerWriter& out, Value x, Interval range, Wide divisor,
                           bool is_signed) {
  assert(divisor != 0);
  if (divisor < 0) {
    return out(Op::sub, {out.number(0), quotient_by_constant(out, x, range, -divisor, true)});
  }
  const unsigned width = out.type.width();
  const Value top = out.number(width - 1);
  const auto shifted = [&](Value value, unsigned count) {
    return out(is_signed ? Op::ashr : Op::lshr, {value, out.number(count)});
  };
  if (const auto bits = static_cast<uint64_t>(divisor); std::has_single_bit(bits)) {
    const auto count = static_cast<unsigned>(std::countr_zero(bits));
    if (!is_signed) return shifted(x, count);
    return out.spell("signed_shift", {x, out.number(count), out.number(divisor - 1), top})[0];
  }
  const Magnitude half = Magnitude{1} << (width - 1);
  if (static_cast<Magnitude>(divisor) > half) {
    return out(Op::zext, {out.cfg.compare(out.block, x, out.number(divisor), "uge")});
  }
  const auto most = static_cast<Magnitude>(std::max({range.highest, -range.lowest, Wide{1}}));
  const auto factor_of = [&](const Reciprocal& of) {
    return out.number(static_cast<Wide>(of.factor));
  };
  Value quotient;
  if (const Reciprocal small(divisor, most, 0); small.shift < width && small.factor < half / most) {
    quotient = shifted(out(Op::mul, {x, factor_of(small)}), small.shift);
  } else {
    const Reciprocal large(divisor, most, width);
    const Value high = out.high_product(x, factor_of(large), is_signed);
    // A factor with one bit too many has lost 2^width, which would have added x to the product.
    if (large.factor < (is_signed ? half : 2 * half)) {
      quotient = shifted(high, large.shift - width);
    } else if (is_signed) {
      quotient = shifted(out(Op::add, {high, x}), large.shift - width);
    } else {
      quotient = shifted(out.spell("half_sum", {x, high})[0], large.shift - width - 1);
    }
  }
  return is_signed ? out.spell("towards_zero", {quotient, x, top})[0] : quotient;
}

/// The quotient and the remainder without signs. Goes on in a new block after the loop.
std::vector<Value> long_division(IntegerWriter& out, Value x, Value divisor) {
  Cfg& cfg = out.cfg;
  const uint32_t line = cfg[out.block].line;
  const IntegerWriter counting{cfg, cfg.add_block({.line = line}), Type::integer(32)};
  const Value count = cfg.new_variable(counting.type);
  const Value bits = cfg.new_variable(out.type);
  const Value rest = cfg.new_variable(out.type);
  const BlockId header = cfg.add_block({.parameters = {count, bits, rest}, .line = line});
  const BlockId after = cfg.add_block({.line = line});
  cfg[out.block].jumps = {{header, {counting.number(0), x, out.number(0)}}};
  const Value goes_on = cfg.compare(header, count, counting.number(out.type.width()), "slt");
  cfg[header].operands = {goes_on};
  cfg[header].jumps = {{counting.block}, {after}};
  set_repeats(cfg[header], 0, out.type.width());
  out.block = counting.block;
  const std::vector<Value> next =
      out.spell("division_step", {bits, rest, divisor, out.number(out.type.width() - 1)});
  const Value more = counting(Op::add, {count, counting.number(1)});
  cfg[out.block].jumps = {{header, {more, next[0], next[1]}}};
  out.block = after;
  return {bits, rest};
}

/// Appends the op's replacement to `block`, and returns the block in which that ends.
BlockId write_division(Cfg& cfg, const Datapath& datapath, const ValueRanges& ranges,
                       const Instruction& op, BlockId block) {
  const unsigned width = op.node.type.width();
  const bool is_remainder = op.op() == Op::rem || op.op() == Op::urem;
  bool is_signed = op.op() == Op::div || op.op() == Op::rem;
  const auto range_of = [&](Value value) {
    const Interval range = ranges.of(value);
    const Wide size = Wide{1} << width;
    if (is_signed || range.lowest >= 0) return range;
    return range.highest < 0 ? Interval{range.lowest + size, range.highest + size}
                             : Interval{0, size - 1};
  };
  const Interval a = range_of(op.operands[0]);
  const Interval b = range_of(op.operands[1]);
  const Interval word = Interval::of_width(datapath.width);
  // The lowest word over -1 is no word.
  const bool may_overflow = a.lowest == word.lowest && b.lowest <= -1 && b.highest >= -1;
  const bool fits_signed =
      is_signed && a.lies_in(word) && b.lies_in(word) && (width <= datapath.width || !may_overflow);
  if (a.lowest >= 0 && b.lowest >= 0 && !(fits_signed && datapath.divides)) is_signed = false;
  const bool fits =
      is_signed ? fits_signed : std::max(a.highest, b.highest) <= 2 * word.highest + 1;

  IntegerWriter out{cfg, block, Type::integer(fits ? datapath.width : 64)};
  const Value x = out.resized(op.operands[0], is_signed);
  const Value y = out.resized(op.operands[1], is_signed);
  Value result;
  if (fits && datapath.divides) {
    result = out(is_signed ? op.op() : is_remainder ? Op::urem : Op::udiv, {x, y});
  } else if (b.lowest == b.highest && b.lowest != 0) {
    result = quotient_by_constant(out, x, a, b.lowest, is_signed);
    if (is_remainder) result = out(Op::sub, {x, out(Op::mul, {result, y})});
  } else {
    const auto signed_as = [&](Value value, Value sign) {
      return is_signed ? out.spell("with_sign_of", {value, sign})[0] : value;
    };
    const Value dividend = signed_as(x, x);
    const std::vector<Value> both = long_division(out, dividend, signed_as(y, y));
    result = is_remainder ? signed_as(both[1], x) : signed_as(both[0], out(Op::xor_, {x, y}));
  }
  out.type = op.node.type;
  cfg.assign(out.block, op.result, out.resized(result, is_signed));
  return out.block;
}

}  // namespace

bool replace_divisions(Cfg& cfg, const Datapath& datapath) {
  const auto must_go = [&](const Instruction& op) {
    if (!divides(op.op())) return false;
    if (datapath.is_too_narrow_for(op.node.type)) return true;
    if (datapath.divides) return false;
    // The rules that fit a graph know powers of two. A full-width array gets no loop, so that its
    // designer learns that it lacks a divider.
    const int64_t divisor = cfg.number(op.operands[1]).value_or(0);
    if (divisor == 0) return datapath.width < 64;
    return divisor <= 1 || !std::has_single_bit(static_cast<uint64_t>(divisor));
  };
  if (std::ranges::none_of(cfg.blocks, [&](const Block& block) {
        return std::ranges::any_of(block.ops, must_go);
      })) {
    return false;
  }
  const ValueRanges ranges(cfg);
  for (BlockId id = 0, given = cfg.size(); id < given; ++id) {
    // From the back, so that the ops yet to be looked at stay where they are.
    for (size_t place = cfg[id].ops.size(); place-- > 0;) {
      const Instruction op = cfg[id].ops[place];
      if (!must_go(op)) continue;
      const BlockId rest = cfg.split_block(id, place + 1);
      cfg[id].ops.pop_back();
      cfg[id].line = op.node.line;
      cfg[write_division(cfg, datapath, ranges, op, id)].jumps = {{rest}};
      cfg.note("narrow", op.node.line, "replaced a division");
    }
  }
  simplify(cfg);
  return true;
}

}  // namespace graft::loops
