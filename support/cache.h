// What is slow to make is kept in `$XDG_CACHE_HOME/graft`, by default below `~/.cache`.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace graft {

/// Makes and gives the cache's folder of this name. Throws an Error if it cannot.
std::filesystem::path cache_folder(std::string_view name);

/// One file of the cache. It ends in a checksum, which a program that is kept there ignores.
class CacheEntry {
 public:
  /// `key` is all that the contents depend on, with the versions of the tools that make them.
  CacheEntry(std::string_view folder, std::string_view key);

  const std::filesystem::path& path() const { return path_; }
  /// Nothing if it is missing or damaged.
  std::optional<std::string> read() const;
  void write(std::string_view contents) const;

 private:
  std::string checksum(std::string_view contents) const;

  std::filesystem::path path_;
};

/// What the program on PATH prints for `--version`. Throws as `required_tool` does.
std::string tool_version(const std::string& name, std::string_view package);

}  // namespace graft
