#pragma once

#include <filesystem>
#include <string_view>

namespace graft {

/// Makes and gives `$XDG_CACHE_HOME/graft/NAME`, by default below `~/.cache`. Throws an Error if
/// it cannot.
std::filesystem::path cache_folder(std::string_view name);

}  // namespace graft
