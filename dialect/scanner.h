// The tokens of MLIR text. This is the throughput path: nothing here allocates, and every token is
// a view into the source, whose address also gives its place for messages.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "support/source.h"

namespace graft::mlir {

inline constexpr size_t kMaxNesting = 256;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_'; }

inline bool is_word_char(char c) {
  static constexpr auto kTable = [] {
    std::array<bool, 256> table{};
    for (char k = 1; k < 127; ++k) table[k] = is_letter(k) || is_digit(k) || k == '.' || k == '$';
    return table;
  }();
  return kTable[static_cast<unsigned char>(c)];
}

/// Of a name such as `%3`, given its sigil.
inline const char* end_of_name(const char* sigil) {
  const char* end = sigil + 1;
  while (is_word_char(*end) || (*end == '-' && end[1] != '>')) ++end;
  return end;
}

/// Methods that look at a token skip the space and comments before it, and none after it.
class Scanner {
 public:
  struct Mark {
    const char* at = nullptr;
    uint32_t line = 1;
  };

  explicit Scanner(const Source& source)
      : source_(&source), at_(source.text.data()), end_(at_ + source.text.size()) {}

  const Source& source() const { return *source_; }
  const char* position() const { return at_; }
  uint32_t line() const { return line_; }
  size_t bytes_left() const { return static_cast<size_t>(end_ - at_); }
  Mark mark() const { return {at_, line_}; }
  void go_to(Mark mark) {
    at_ = mark.at;
    line_ = mark.line;
  }
  std::string_view since(const char* start) const { return {start, at_}; }

  /// The first character of the next token; NUL at the end of the text.
  char peek() {
    while (*at_ == ' ') ++at_;
    if (static_cast<unsigned char>(*at_) < ' ' || *at_ == '/') skip_lines_and_comments();
    return *at_;
  }
  /// Where the next token starts.
  const char* next() {
    peek();
    return at_;
  }
  bool at_end() { return next() == end_; }

  bool accept(char c) {
    if (peek() != c) return false;
    ++at_;
    return true;
  }
  bool looking_at(std::string_view text) {
    peek();
    return bytes_left() >= text.size() && std::memcmp(at_, text.data(), text.size()) == 0;
  }
  bool accept(std::string_view text) {
    if (!looking_at(text)) return false;
    at_ += text.size();
    return true;
  }
  bool accept_word(std::string_view word) {
    return looking_at(word) && !is_word_char(at_[word.size()]) && accept(word);
  }
  void expect(char c) {
    if (!accept(c)) expected_token({&c, 1});
  }
  void expect(std::string_view text) {
    if (!(is_letter(text[0]) ? accept_word(text) : accept(text))) expected_token(text);
  }

  /// A bare identifier such as `neura.add`, or digits; empty if there is none.
  std::string_view word() {
    const char* start = next();
    const char* end = start;
    while (is_word_char(*end)) ++end;
    at_ = end;
    return {start, end};
  }
  /// A name with its sigil, such as `%3` or `^bb1`.
  std::string_view name(char sigil, std::string_view what) {
    if (peek() != sigil) expected(what);
    const char* start = at_;
    const char* end = end_of_name(start);
    if (end == start + 1) expected(what);
    at_ = end;
    return {start, end};
  }
  /// What is between the quotes, with its escapes as written.
  std::string_view string();
  /// `@name` or `@"name"`, decoded and without the `@`.
  std::string symbol();
  int64_t integer();

  /// Skips from an opening bracket of any kind to just after its partner.
  std::string_view group();
  /// Skips one token, or a group in round, square or curly brackets.
  void skip_token();
  /// Skips to just after the `}` that closes the brace at `open`. Looks at braces only.
  void skip_region(const char* open);

  /// Calls `item` for each entry of a comma-separated list, which may be empty, and takes `close`.
  template <typename Item>
  void list(char close, Item item) {
    if (accept(close)) return;
    do {
      item();
    } while (accept(','));
    expect(close);
  }

  /// A part of the source on one line, without its comments.
  std::string flatten(std::string_view part) const;

  [[noreturn]] void fail(const char* at, std::string_view message) const;
  [[noreturn]] void defined_twice(std::string_view name) const;
  /// "expected WHAT, but found ...", at the next token.
  [[noreturn]] void expected(std::string_view what);

 private:
  void skip_lines_and_comments();
  [[noreturn]] void expected_token(std::string_view text);
  [[noreturn]] void unclosed(const char* open) const;

  const Source* source_;
  const char* at_;
  const char* end_;  // std::string keeps a NUL here, which stops every loop
  uint32_t line_ = 1;
};

/// The characters that the inside of an MLIR string stands for.
std::string unescape(std::string_view text);
/// An MLIR string, with its quotes.
std::string quote(std::string_view text);
/// `@name`, with quotes if it needs them.
std::string symbol_text(const std::string& name);

}  // namespace graft::mlir
