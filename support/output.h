#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace graft {

/// Calls `produce` with a sink for the text, and only then replaces the file: a failure or an
/// interrupt leaves it as it was. "-" is stdout. Devices and pipes are written in place, a symbolic
/// link is followed, and an existing file keeps its permissions. Throws an Error if it cannot
/// write.
void write_file_atomically(
    const std::string& path,
    const std::function<void(const std::function<void(std::string_view)>& sink)>& produce);

void write_file_atomically(const std::string& path, std::string_view text);

// Writes files whose names graft chooses into a folder that a user names. A hidden list there has a
// hash of each file that graft wrote, so that it never replaces one that someone made or changed.

struct TextFile {
  std::string name;  // it may start with folders
  std::string text;
};

/// Throws an Error unless each file is missing, has this text already, or is as graft wrote it.
void require_replaceable(const std::filesystem::path& folder, std::span<const TextFile> files);

/// Makes the folders that are missing. Writes nothing unless all the files may be replaced.
void write_folder(const std::filesystem::path& folder, std::span<const TextFile> files);

}  // namespace graft
