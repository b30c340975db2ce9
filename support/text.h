// Small helpers on text.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace graft {

/// "1 run", "2 runs".
inline std::string counted(uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

/// "fir.c:12", or just the file for line 0.
inline std::string file_and_line(const std::string& file, uint32_t line) {
  return line == 0 ? file : file + ':' + std::to_string(line);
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
