#include "support/cache.h"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <mutex>

#include "support/error.h"
#include "support/output.h"
#include "support/process.h"
#include "support/source.h"
#include "support/text.h"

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

CacheEntry::CacheEntry(std::string_view folder, std::string_view key)
    : path_(cache_folder(folder) / text_hash(fmt::format("{} {}", GRAFT_VERSION, key))) {}

/// It covers the name too, so that no entry passes for another.
std::string CacheEntry::checksum(std::string_view contents) const {
  return fmt::format("\n{} {}\n", path_.filename().string(), text_hash(contents));
}

std::optional<std::string> CacheEntry::read() const {
  const std::string stored = read_bytes(path_).value_or("");
  const size_t size = stored.size() - std::min(stored.size(), checksum("").size());
  std::string contents = stored.substr(0, size);
  if (stored.substr(size) != checksum(contents)) return std::nullopt;
  return contents;
}

void CacheEntry::write(std::string_view contents) const {
  write_file_atomically(path_, std::string(contents) + checksum(contents));
}

std::string tool_version(const std::string& name, std::string_view package) {
  static std::mutex mutex;
  static std::map<std::string, std::string> known;  // by path
  const std::string path = required_tool(name, package);
  const std::lock_guard lock(mutex);
  if (!known.contains(path)) known[path] = run_tool({path, "--version"}).output;
  return known[path];
}

}  // namespace graft
