#include "support/cache_folder.h"

#include <fmt/core.h>

#include <cstdlib>

#include "support/error.h"

namespace graft {

std::filesystem::path cache_folder(std::string_view name) {
  const auto variable = [](const char* key) {
    const char* value = std::getenv(key);
    return std::filesystem::path(value == nullptr ? "" : value);
  };
  std::filesystem::path folder = variable("XDG_CACHE_HOME");
  if (!folder.is_absolute()) folder = variable("HOME") / ".cache";
  if (!folder.is_absolute()) throw Error("there is no place for a cache: set XDG_CACHE_HOME");
  folder = folder / "graft" / name;
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) throw Error(fmt::format("cannot make {}: {}", folder.string(), failure.message()));
  return folder;
}

}  // namespace graft
