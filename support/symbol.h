#pragma once

#include <cstdint>
#include <string_view>

namespace graft {

/// An interned string, shared by the whole process and safe to use from any thread. Ids depend on
/// the order of interning, so nothing that is written out may be ordered by them.
class Symbol {
 public:
  constexpr Symbol() = default;  // the empty string
  explicit Symbol(std::string_view text);

  static constexpr Symbol from_id(uint32_t id) {
    Symbol symbol;
    symbol.id_ = id;
    return symbol;
  }

  constexpr uint32_t id() const { return id_; }
  std::string_view text() const;

  friend constexpr bool operator==(Symbol, Symbol) = default;

 private:
  uint32_t id_ = 0;
};

}  // namespace graft
