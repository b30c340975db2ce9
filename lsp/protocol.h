// How the Language Server Protocol frames messages, names files and counts places.
#pragma once

#include <istream>
#include <optional>
#include <string>
#include <string_view>

namespace graft::lsp {

/// The body of the next message; nothing at the end of the input. Throws for a broken header.
std::optional<std::string> read_message(std::istream& in);
std::string framed(std::string_view body);

/// The URI itself if it names no file, as for a buffer that was never saved.
std::string path_of(const std::string& uri);
std::string uri_of(const std::string& path);

/// A lone CR ends a line too. This puts an LF in its place, so offsets stay the same.
std::string with_line_feeds(std::string_view text);

/// Both count from 0, and `character` counts units of UTF-16.
struct TextPosition {
  size_t line = 0;
  size_t character = 0;
};

TextPosition position_of(std::string_view text, size_t offset);
/// A position past the end of its line or of the text means that end.
size_t offset_of(std::string_view text, TextPosition position);

}  // namespace graft::lsp
