#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace graft {

/// The text of an input file, with the name that messages give it.
struct Source {
  std::string name;
  std::string text;

  uint32_t line_of(size_t offset) const;

  /// "name:line:column: message", then the line and a caret.
  std::string describe(size_t offset, std::string_view message) const;

  /// Throws an Error with the text of `describe`.
  [[noreturn]] void fail(size_t offset, std::string_view message) const;
};

inline constexpr size_t kMaxSourceBytes = size_t{1} << 31;

/// Reads a file, or stdin for "-", and drops a UTF-8 byte order mark. Throws for a file that is
/// missing, larger than `max_bytes`, UTF-16 or binary.
Source read_source(const std::string& path, size_t max_bytes = kMaxSourceBytes);

/// Whether `read_source` has read this file, under any name.
bool was_read(const std::string& path);
/// For a process that runs one command after another.
void forget_reads();

// Reading that gives no Source.

/// A regular file as it is, which does not count as an input. Nothing if it cannot be read.
std::optional<std::string> read_bytes(const std::string& path);

/// Makes `was_read` true for an input that another program reads, such as a header.
void note_read(const std::string& path);

}  // namespace graft
