#include "dialect/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace graft::mlir {
namespace {

constexpr size_t kShownTokenLength = 40;

char partner(char open) {
  switch (open) {
    case '(':
      return ')';
    case '[':
      return ']';
    case '{':
      return '}';
    case '<':
      return '>';
    default:
      return '\0';
  }
}

}  // namespace

void Scanner::skip_lines_and_comments() {
  for (;; ++at_) {
    if (*at_ == '/' && at_[1] == '/') at_ += std::strcspn(at_, "\r\n");
    if (*at_ == '\n') {
      ++line_;
    } else if (*at_ != ' ' && (*at_ < '\t' || *at_ > '\r')) {
      return;
    }
  }
}

std::string_view Scanner::string() {
  expect('"');
  const char* start = at_;
  const char* end = start;
  for (; *end != '"'; ++end) {
    if (*end == '\\') ++end;
    if (*end == '\n' || *end == '\0') fail(start - 1, "this string is not closed");
  }
  at_ = end + 1;
  return {start, end};
}

std::string Scanner::symbol() {
  if (!looking_at("@\"")) return std::string(name('@', "a name such as @kernel").substr(1));
  ++at_;
  return unescape(string());
}

int64_t Scanner::integer() {
  int64_t value = 0;
  const auto [end, fault] = std::from_chars(next(), end_, value);
  if (fault == std::errc::result_out_of_range) fail(at_, "this number is too large");
  if (fault != std::errc()) expected("an integer");
  at_ = end;
  return value;
}

std::string_view Scanner::group() {
  std::array<const char*, kMaxNesting> open;
  size_t depth = 0;
  const char* start = next();
  if (partner(*start) == '\0') expected("an opening bracket");
  do {
    const char c = peek();
    if (c == '\0') unclosed(open[depth - 1]);
    if (c == '"') {
      string();
      continue;
    }
    const bool compares = c == '<' && at_[1] == '=' && depth > 0;  // as in an affine_set
    if (partner(c) != '\0' && !compares) {
      if (depth == kMaxNesting) fail(at_, "brackets nest deeper than the limit of 256");
      open[depth++] = at_;
    } else if (c == partner(*open[depth - 1])) {
      --depth;
    } else if (c == ')' || c == ']' || c == '}') {
      expected(fmt::format("'{}'", partner(*open[depth - 1])));
    }
    at_ += c == '-' && at_[1] == '>' ? 2 : 1;
    while (depth > 0 && is_word_char(*at_)) ++at_;
  } while (depth > 0);
  return since(start);
}

void Scanner::skip_token() {
  const char c = peek();
  if (c < ' ' || c > '~') expected("MLIR text");
  if (c == '"') {
    string();
  } else if (c == '(' || c == '[' || c == '{') {
    group();
  } else if (!accept("->")) {
    ++at_;
    const bool named = is_word_char(c) || std::strchr("%^@#!", c) != nullptr;
    while (named && is_word_char(*at_)) ++at_;
  }
}

void Scanner::skip_region(const char* open) {
  for (size_t depth = 1; depth > 0;) {
    at_ += std::strcspn(at_, "{}\"/\n");
    const char c = peek();
    if (c == '\0') unclosed(open);
    if (c == '"') {
      string();
      continue;
    }
    depth += c == '{' ? 1 : 0;
    depth -= c == '}' ? 1 : 0;
    ++at_;
  }
}

std::string Scanner::flatten(std::string_view part) const {
  if (part.find_first_of("\r\n") == std::string_view::npos) return std::string(part);
  std::string line;
  Scanner scanner = *this;
  scanner.at_ = part.data();
  for (const char* end = part.data() + part.size();;) {
    const char* gap = scanner.at_;
    const char* start = scanner.next();
    if (start >= end) return line;
    if (start != gap && !line.empty()) line += ' ';
    if (*start == '"') {
      scanner.string();
    } else {
      ++scanner.at_;
    }
    line += scanner.since(start);
  }
}

void Scanner::fail(const char* at, std::string_view message) const {
  source_->fail(static_cast<size_t>(at - source_->text.data()), message);
}

void Scanner::defined_twice(std::string_view name) const {
  fail(name.data(), fmt::format("{} is defined twice", name));
}

void Scanner::expected(std::string_view what) {
  if (at_end()) fail(at_, fmt::format("expected {}, but the file ends here", what));
  if (looking_at("\xC2\xA0")) fail(at_, "this is a no-break space; type a plain one");
  if (*at_ < ' ' || *at_ > '~') {
    fail(at_, fmt::format("expected {}, but found the byte 0x{:02X}, which is not printable ASCII",
                          what, static_cast<unsigned char>(*at_)));
  }
  size_t length = 1;
  while (length < kShownTokenLength && is_word_char(at_[length])) ++length;
  fail(at_, fmt::format("expected {}, but found '{}'", what, std::string_view(at_, length)));
}

void Scanner::expected_token(std::string_view text) { expected(fmt::format("'{}'", text)); }

void Scanner::unclosed(const char* open) const {
  fail(open, fmt::format("the file ends before this '{}' is closed", *open));
}

std::string unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      plain += text[i];
      continue;
    }
    const char* digits = &text[++i];
    unsigned code = 0;
    if (i + 1 < text.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
      plain += static_cast<char>(code);
      ++i;
    } else {
      plain += *digits == 'n' ? '\n' : *digits == 't' ? '\t' : *digits;
    }
  }
  return plain;
}

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
      quoted += c;
    } else {
      quoted += fmt::format("\\{:02X}", static_cast<unsigned char>(c));
    }
  }
  return quoted + '"';
}

std::string symbol_text(const std::string& name) {
  const bool bare = !name.empty() && is_letter(name[0]) && std::ranges::all_of(name, is_word_char);
  return '@' + (bare ? name : quote(name));
}

}  // namespace graft::mlir
