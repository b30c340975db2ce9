#pragma once

#include <cstddef>
#include <vector>

namespace graft {

/// Walks through every way in which a computation can choose: run it, call `advance`, and repeat.
/// Later choices may depend on earlier ones, and change faster.
class Odometer {
 public:
  /// A number below `count`, which must not be zero.
  size_t pick(size_t count) {
    if (at_ == made_.size()) made_.push_back({0, count});
    return made_[at_++].taken;
  }

  /// False once every way has been taken.
  bool advance() {
    at_ = 0;
    while (!made_.empty() && ++made_.back().taken == made_.back().count) made_.pop_back();
    return !made_.empty();
  }

 private:
  struct Choice {
    size_t taken;
    size_t count;
  };

  std::vector<Choice> made_;
  size_t at_ = 0;
};

}  // namespace graft
