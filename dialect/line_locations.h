#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace graft::mlir {

/// The `loc(...)` of each op that has a line to itself. Compilers give every op its own, so they
/// stand apart from the graph: a node finds its location by its line, which rewrites hand on.
class LineLocations {
 public:
  /// Lines must come in rising order.
  void add(uint32_t line, std::string_view location) {
    if (ends_.empty()) before_first_ = line - 1;
    ends_.resize(line - before_first_, static_cast<uint32_t>(text_.size()));
    text_ += location;
    ends_.push_back(static_cast<uint32_t>(text_.size()));
  }

  /// Empty if the line has none.
  std::string_view of(uint32_t line) const {
    const uint32_t index = line - before_first_;
    if (index == 0 || index >= ends_.size()) return {};
    return {text_.data() + ends_[index - 1], text_.data() + ends_[index]};
  }

 private:
  uint32_t before_first_ = 0;
  std::vector<uint32_t> ends_;  // in `text_`, for each line from `before_first_` on
  std::string text_;
};

}  // namespace graft::mlir
