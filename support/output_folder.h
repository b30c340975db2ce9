// Writes files whose names graft chooses into a folder that a user names. A hidden list there has a
// hash of each file that graft wrote, so that it never replaces one that someone made or changed.
#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace graft {

struct TextFile {
  std::string name;  // it may start with folders
  std::string text;
};

/// Throws an Error unless each file is missing, has this text already, or is as graft wrote it.
void require_replaceable(const std::filesystem::path& folder, std::span<const TextFile> files);

/// Makes the folders that are missing. Writes nothing unless all the files may be replaced.
void write_folder(const std::filesystem::path& folder, std::span<const TextFile> files);

}  // namespace graft
