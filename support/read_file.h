// Reading that gives no Source.
#pragma once

#include <optional>
#include <string>

namespace graft {

/// A regular file as it is, which does not count as an input. Nothing if it cannot be read.
std::optional<std::string> read_bytes(const std::string& path);

/// Makes `was_read` true for an input that another program reads, such as a header.
void note_read(const std::string& path);

}  // namespace graft
