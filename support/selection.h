#pragma once

#include <array>
#include <cstdint>

#include "support/parallel.h"

namespace graft {

/// The numbers of one run that pass a test. In a graph such tests fall out at random, and a
/// mispredicted branch costs more than most of them, so this picks without one.
class Selection {
 public:
  template <typename Test>
  Selection(uint32_t begin, uint32_t end, const Test& passes) {
    size_t size = 0;
    for (uint32_t number = begin; number < end; ++number) {
      numbers_[size] = number;
      size += passes(number) ? 1 : 0;
    }
    size_ = size;
  }

  size_t size() const { return size_; }
  const uint32_t* begin() const { return numbers_.data(); }
  const uint32_t* end() const { return numbers_.data() + size_; }

 private:
  std::array<uint32_t, kRunLength> numbers_;
  size_t size_;
};

}  // namespace graft
