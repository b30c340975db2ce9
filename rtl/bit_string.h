#pragma once

#include <cassert>
#include <cstdint>
#include <string>
#include <vector>

namespace graft::rtl {

/// A word of any length, filled from its lowest bit.
class BitString {
 public:
  void add(uint64_t value, int bits) {
    assert(bits >= 64 || value >> bits == 0);
    for (int i = 0; i < bits; ++i) bits_.push_back(i < 64 && (value >> i & 1) != 0);
  }
  /// Adds zeros up to this length.
  void fill_to(int length) {
    assert(size() <= length);
    bits_.resize(static_cast<size_t>(length));
  }
  int size() const { return static_cast<int>(bits_.size()); }

  std::string hex() const {
    std::string digits;
    for (size_t at = (bits_.size() + 3) / 4 * 4; at > 0; at -= 4) {
      int digit = 0;
      for (size_t i = at; i-- > at - 4;) digit = 2 * digit + (i < bits_.size() && bits_[i] ? 1 : 0);
      digits += "0123456789abcdef"[digit];
    }
    return digits;
  }

 private:
  std::vector<bool> bits_;
};

}  // namespace graft::rtl
