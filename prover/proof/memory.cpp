#include "prover/proof/memory.h"

#include <fmt/core.h>

#include <cassert>

#include "interp/word.h"

namespace graft::prover {
namespace {

using smt::Expr;
using smt::Fn;

/// A step of more bytes than this strays from anywhere.
constexpr int64_t kLongestStep = 2 * (kFarthestOffset + 1);
constexpr unsigned kSizeBits = 40;
/// Added to the unknown size of an array, modulo its range, so that small samples have room.
constexpr int64_t kSampleRoom = 64;

Expr plus(Expr a, Expr b) { return apply(Fn::add, a, b); }
Expr minus(Expr a, Expr b) { return apply(Fn::sub, a, b); }

Expr is_within(Expr value, int64_t limit) {
  return apply(Fn::signed_less, number_like(value, -limit), value) &&
         apply(Fn::signed_less, value, number_like(value, limit));
}

Expr clamped(Expr value, int64_t limit) {
  const Expr negative = apply(Fn::signed_less, value, number_like(value, 0));
  return choose(is_within(value, limit), value,
                choose(negative, number_like(value, -limit), number_like(value, limit)));
}

}  // namespace

SymbolicMemory::Parts SymbolicMemory::parts_of(Expr address) {
  assert(address.width() == 64);
  if (const auto known = parts_.find(address.id()); known != parts_.end()) return known->second;
  const Expr offset = resize(resize(address, kOffsetBits), 64);
  return {minus(address, offset), offset};
}

Expr SymbolicMemory::has_strayed(Expr address) {
  return !is_within(parts_of(address).offset, kFarthestOffset);
}

Expr SymbolicMemory::is_near(Expr address) {
  return is_within(parts_of(address).offset, kFarthestOffset / 2);
}

Expr SymbolicMemory::moved(Expr address, Expr count, int64_t stride, Expr bytes) {
  const auto [array, from] = parts_of(address);
  Expr to = choose(has_strayed(address), from, clamped(plus(from, bytes), kFarthestOffset));
  // Equal steps end alike. That follows from the above, but a solver would be long about it.
  for (const Move& earlier : moves_) {
    if (earlier.stride != stride) continue;
    const Expr alike = same(address, earlier.address) && same(count, earlier.count);
    if (alike.is_true()) return plus(array, earlier.offset);
    to = choose(alike, earlier.offset, to);
  }
  moves_.push_back({address, count, stride, to});
  const Expr result = plus(array, to);
  parts_[result.id()] = {array, to};
  return result;
}

Expr SymbolicMemory::element_scale(Expr address) {
  return unknowns_.function("element_scale", {parts_of(address).array}, Type::integer(2));
}

Expr SymbolicMemory::array_size(Expr address) {
  const Expr size =
      unknowns_.function("array_size", {parts_of(address).array}, Type::integer(kSizeBits));
  return resize(plus(size, number_like(size, kSampleRoom)), 64, false);
}

// It doubles where it could shift, as sums keep their meaning at any width.
Expr SymbolicMemory::advance(Expr address, Expr count) {
  const Expr scale = element_scale(address);
  Expr scaled = clamped(count, kLongestStep);
  Expr bytes = scaled;
  for (int64_t power = 1; power <= 3; ++power) {
    scaled = plus(scaled, scaled);
    bytes = choose(same(scale, number_like(scale, power)), scaled, bytes);
  }
  return moved(address, count, 0, bytes);
}

Expr SymbolicMemory::advance(Expr address, Expr count, int64_t stride) {
  assert(stride > 0 && stride < kLongestStep);
  const Expr steps = clamped(count, kLongestStep / stride + 1);
  return moved(address, count, stride, apply(Fn::mul, steps, number_like(steps, stride)));
}

Expr SymbolicMemory::element(Expr base, std::span<const Expr> indices) {
  Expr address = base;
  for (size_t i = 0; i < indices.size(); ++i) {
    Expr count = arithmetic_.resize(indices[i], indices[i].width(), 64, true);
    if (i + 1 < indices.size()) {
      count = arithmetic_.binary(Binary::mul, count, index_step(base, static_cast<int64_t>(i)), 64);
    }
    address = advance(address, count);
  }
  return address;
}

Expr SymbolicMemory::index_step(Expr base, int64_t dimension) {
  return unknowns_.function(fmt::format("index_step{}", dimension), {base}, Type::integer(64));
}

Expr SymbolicMemory::takes_indices(Expr base, size_t count) {
  if (count < 2) return unknowns_.context.truth(true);
  return unknowns_.function(fmt::format("takes_indices{}", count), {parts_of(base).array}, {});
}

/// In bytes. That of a stand-in is any from one to eight.
Expr SymbolicMemory::size_of(Type type) {
  if (!arithmetic_.stands_in(type)) return unknowns_.context.bits((type.width() + 7) / 8, 64);
  const Expr more = unknowns_.value(fmt::format("bytes{}", type.width()), Type::integer(3));
  return plus(resize(more, 64, false), unknowns_.context.bits(1, 64));
}

Expr SymbolicMemory::is_inside(const Cell& cell) {
  const auto [array, offset] = parts_of(cell.address);
  return apply(Fn::signed_less, number_like(array, 0), array) &&
         !apply(Fn::signed_less, offset, number_like(offset, 0)) &&
         !apply(Fn::signed_less, array_size(cell.address), plus(offset, size_of(cell.type)));
}

Expr SymbolicMemory::overlap(const Cell& a, const Cell& b) {
  if (a.address.is(b.address)) return unknowns_.context.truth(true);
  return apply(Fn::unsigned_less, minus(a.address, b.address), size_of(b.type)) ||
         apply(Fn::unsigned_less, minus(b.address, a.address), size_of(a.type));
}

Cell SymbolicMemory::whole_bytes(const Cell& cell) const {
  if (cell.type.width() % 8 == 0 || arithmetic_.stands_in(cell.type)) return cell;
  return {cell.address, Type::integer((cell.type.width() + 7) / 8 * 8)};
}

/// What the cell of `below` holds once the bytes of `above` are put over it.
Expr SymbolicMemory::overlaid(const Contents& below, const Contents& above) {
  const unsigned width = below.value.width();
  const Expr covers = width == above.value.width() ? same(below.cell.address, above.cell.address)
                                                   : unknowns_.context.truth(false);
  if (covers.is_true()) return above.value;
  const Expr distance = minus(above.cell.address, below.cell.address);
  Expr mixed;
  if (arithmetic_.stands_in(below.cell.type) || arithmetic_.stands_in(above.cell.type)) {
    mixed = unknowns_.function(fmt::format("overlaid{}.{}", width, above.value.width()),
                               {below.value, above.value, distance}, below.cell.type);
  } else {
    const Expr lower = apply(Fn::signed_less, distance, number_like(distance, 0));
    const Expr bytes = resize(choose(lower, apply(Fn::neg, distance), distance), 3);
    const Expr bits = apply(Fn::shl, resize(bytes, 64, false), number_like(distance, 3));
    const auto placed = [&](Expr value) {
      const Expr wide = resize(value, 64, false);
      return resize(choose(lower, apply(Fn::lshr, wide, bits), apply(Fn::shl, wide, bits)), width);
    };
    const Expr lost = apply(Fn::bit_and, below.value, placed(number_like(above.value, -1)));
    mixed = apply(Fn::bit_or, apply(Fn::bit_xor, below.value, lost), placed(above.value));
  }
  return choose(covers, above.value, choose(overlap(below.cell, above.cell), mixed, below.value));
}

/// New bytes, but for those that the round has seen already.
Expr SymbolicMemory::at_start(int64_t round, const Cell& cell) {
  std::vector<Contents>& seen = seen_[round];
  for (const auto& [other, value] : seen) {
    if (other.address.is(cell.address) && value.width() == cell.type.width()) return value;
  }
  Expr value = unknowns_.value(fmt::format("memory{}@{}", seen.size(), round), cell.type);
  for (const Contents& earlier : seen) value = overlaid({cell, value}, earlier);
  seen.push_back({cell, value});
  return value;
}

Expr SymbolicMemory::read(int64_t round, const Cell& cell, std::span<const CellAccess> earlier) {
  const Cell whole = whole_bytes(cell);
  Expr value = at_start(round, whole);
  for (const CellAccess& store : earlier) {
    if (!store.writes) continue;
    const Cell written = whole_bytes(store.cell);
    const Contents above{written, resize(store.value, written.type.width(), false)};
    value = choose(store.acts, overlaid({whole, value}, above), value);
  }
  return resize(value, cell.type.width());
}

}  // namespace graft::prover
