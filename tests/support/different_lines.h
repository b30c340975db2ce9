#pragma once

#include <string>

namespace graft::test {

/// Ends each line of MLIR text with a comment of its own, so that the reader parses every one.
inline std::string with_different_lines(const std::string& text) {
  std::string commented;
  for (const char c : text) {
    if (c == '\n') commented += " // " + std::to_string(commented.size());
    commented += c;
  }
  return commented;
}

}  // namespace graft::test
