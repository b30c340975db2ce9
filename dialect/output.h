#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace graft::mlir {

/// Overwrites a string without the calls and the terminator that std::string::append costs.
class Output {
 public:
  explicit Output(std::string& text) : text_(text), at_(text.data()), end_(at_ + text.size()) {}

  /// Inlined, the copy of a literal is one store.
  [[gnu::always_inline]] Output& operator<<(std::string_view part) {
    char* const at = room_for(part.size());
    at_ = at + part.copy(at, part.size());
    return *this;
  }
  Output& operator<<(size_t number) {
    char* const at = room_for(20);
    at_ = std::to_chars(at, end_, number).ptr;
    return *this;
  }
  void finish() { text_.resize(static_cast<size_t>(at_ - text_.data())); }

 private:
  [[gnu::always_inline]] char* room_for(size_t bytes) {
    if (static_cast<size_t>(end_ - at_) < bytes) grow(bytes);
    return at_;
  }

  [[gnu::cold, gnu::noinline]] void grow(size_t bytes) {
    const auto used = static_cast<size_t>(at_ - text_.data());
    text_.resize(used + used / 4 + bytes + 4096);
    at_ = text_.data() + used;
    end_ = text_.data() + text_.size();
  }

  std::string& text_;
  char* at_;
  char* end_;
};

}  // namespace graft::mlir
