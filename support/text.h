// Small helpers on text.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace graft {

/// "1 run", "2 runs".
inline std::string counted(uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

/// "fir.c:12", or just the file for line 0.
inline std::string file_and_line(const std::string& file, uint32_t line) {
  return line == 0 ? file : file + ':' + std::to_string(line);
}

/// What `text_of` gives for each item, with the separator between them.
std::string join_texts(const auto& items, const auto& text_of, std::string_view separator = ", ") {
  std::string text;
  for (std::string_view before; const auto& item : items)
    text.append(std::exchange(before, separator)).append(std::invoke(text_of, item));
  return text;
}

/// "a, b, c", which ends in "..." if there are more than a message should list.
inline std::string first_few(std::vector<std::string> names) {
  constexpr size_t kListed = 8;
  if (names.size() > kListed) names[kListed] = "...";
  names.resize(std::min(names.size(), kListed + 1));
  return join_texts(names, std::identity());
}

/// The parts between any of the separators, without the empty ones.
inline std::vector<std::string_view> split_at(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

/// Nothing unless the whole text is one number of this type. An integer may have a base.
template <typename Number>
std::optional<Number> to_number(std::string_view text, auto... base) {
  Number number{};
  const auto [end, fault] =
      std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (fault != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// With `?` for each control character but those in `kept`. Text from users' files then cannot
/// steer a terminal, or end the line or the comment that it stands in.
inline std::string printable(std::string_view text, std::string_view kept = {}) {
  std::string clean(text);
  const auto is_control = [&](char c) {
    return (static_cast<unsigned char>(c) < ' ' || c == 0x7f) && kept.find(c) == kept.npos;
  };
  std::ranges::replace_if(clean, is_control, '?');
  return clean;
}

/// Sixteen hex digits of FNV-1a, which unlike std::hash is the same in every build.
inline std::string text_hash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace graft
