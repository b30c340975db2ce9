#include "prover/proof/search.h"

#include <array>
#include <cmath>
#include <limits>

#include "interp/word.h"

namespace graft::prover {
namespace {

template <typename Float>
double corner_float(Random& random) {
  using Limits = std::numeric_limits<Float>;
  static constexpr std::array<Float, 10> kCorners = {0,
                                                     0,
                                                     1,
                                                     Limits::quiet_NaN(),
                                                     Limits::infinity(),
                                                     Limits::max(),
                                                     Limits::min(),
                                                     Limits::denorm_min(),
                                                     1 + Limits::epsilon(),
                                                     2 / Limits::epsilon()};
  const double size = kCorners[random.below(kCorners.size())];
  return random.one_in(2) ? -size : size;
}

double ordinary_float(Random& random) {
  const int digits = random.between(1, 99);
  return (random.one_in(4) ? -digits : digits) / 10.0;
}

uint64_t corner_integer(Random& random, unsigned width) {
  const uint64_t top = uint64_t{1} << (width - 1);
  const uint64_t power = uint64_t{1} << random.below(width);
  const std::array<uint64_t, 10> corners = {0,       1,     UINT64_MAX, top,   top - 1,
                                            top + 1, power, power - 1,  width, random.next()};
  return corners[random.below(corners.size())];
}

/// Half of the floats have an exponent at which they can still be taken for integers.
uint64_t power_of_two(Random& random, Type type) {
  if (!type.is_float()) return uint64_t{1} << random.below(type.width());
  const int reach = random.one_in(2) ? 65 : type.width() == 32 ? 149 : 1074;
  return static_cast<uint64_t>(
      float_word(std::ldexp(1.0, random.between(-reach, reach)), type.width()));
}

/// Floats that are next to each other have bits that are, so one step serves for all types.
uint64_t edge_bits(Random& random, Type type, std::span<const Immediate> near) {
  const unsigned width = type.width();
  const uint32_t kind = random.below(8);
  if (kind == 0) return random.next();
  if (kind == 1 && !type.is_float()) return random.next() >> (63 - random.below(width));
  uint64_t bits = power_of_two(random, type);
  if (kind == 1) return bits ^ (random.next() >> (width == 32 ? 41 : 12));
  if (kind == 2 && type.is_float()) {
    bits = static_cast<uint64_t>(float_word(random.between(0, 600) / 2.0, width));
  }
  if (kind > 4 && !near.empty()) {
    const Immediate& number = near[random.below(near.size())];
    if (!type.is_float() || number.type.width() == width) bits = number.bits;
  }
  bits += static_cast<uint64_t>(random.between(-2, 2));
  if (!random.one_in(4)) return bits;
  return type.is_float() ? bits ^ (uint64_t{1} << (width - 1)) : 0 - bits;
}

}  // namespace

Word draw_number(Random& random, Type type, Oddness oddness, std::span<const Immediate> near) {
  const unsigned width = type.width();
  const bool edges = oddness == Oddness::edges;
  if (edges && !type.is_address() && !random.one_in(4)) {
    return wrap(edge_bits(random, type, near), width);
  }
  const bool corner = oddness != Oddness::ordinary && !random.one_in(3);
  if (type.is_float()) {
    return float_word(!corner       ? ordinary_float(random)
                      : width == 32 ? corner_float<float>(random)
                                    : corner_float<double>(random),
                      width);
  }
  if (type.is_address()) return address_of(0) + (edges ? random.below(17) : 8 * random.below(3));
  return wrap(corner ? corner_integer(random, width) : static_cast<uint64_t>(random.between(-3, 9)),
              width);
}

std::vector<Word> draw_all(Random& random, const smt::Unknowns& unknowns, Oddness oddness,
                           std::span<const Immediate> literals) {
  const bool all_true = random.one_in(2);
  std::vector<Word> values;
  Immediate before;  // the number that was drawn last, as a rule may go wrong only beside it
  for (const smt::Unknowns::Entry& entry : unknowns.all()) {
    if (entry.type.is_none()) {
      values.push_back(all_true || !random.one_in(3) ? kTrue : 0);
      continue;
    }
    const bool follows = oddness == Oddness::edges && !before.type.is_none() && random.one_in(4);
    values.push_back(
        draw_number(random, entry.type, oddness, follows ? std::span(&before, 1) : literals));
    before = Immediate::of_integer(Type::integer(entry.type.width()), values.back());
  }
  return values;
}

}  // namespace graft::prover
