#pragma once

#include <span>
#include <string_view>

namespace graft {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

/// The files of patterns/, as they were at build time.
std::span<const EmbeddedFile> shipped_patterns();

}  // namespace graft
