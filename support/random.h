#pragma once

#include <cstdint>

namespace graft {

/// Spreads the bits of `x` (the finaliser of SplitMix64).
constexpr uint64_t mix_bits(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// Seeded numbers that are the same on every platform, which <random>'s distributions are not.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(mix_bits(seed)) {}

  uint64_t next() { return mix_bits(state_ += 0x9e3779b97f4a7c15); }

  /// A number in [0, bound).
  uint32_t below(uint64_t bound) { return static_cast<uint32_t>(((next() >> 32) * bound) >> 32); }

  /// A number in [low, high].
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }

  bool one_in(uint32_t chances) { return below(chances) == 0; }

 private:
  uint64_t state_;
};

}  // namespace graft
