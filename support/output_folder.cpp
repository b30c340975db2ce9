#include "support/output_folder.h"

#include <fmt/core.h>

#include "support/error.h"
#include "support/output_file.h"
#include "support/read_file.h"
#include "support/source.h"
#include "support/text.h"

namespace graft {
namespace {

constexpr const char* kListName = ".graft-files";

std::string list_entry(const std::string& name, std::string_view text) {
  return fmt::format("{} {}\n", text_hash(text), name);
}

}  // namespace

void require_replaceable(const std::filesystem::path& folder, std::span<const TextFile> files) {
  std::error_code missing;
  if (exists(folder, missing) && !is_directory(folder, missing)) {
    throw Error(folder.string() + ": this is a file, and the output is a folder");
  }
  const std::string written = read_bytes(folder / kListName).value_or("");
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = folder / name;
    if (!exists(symlink_status(path, missing))) continue;
    if (was_read(path))
      throw Error(path.string() + ": this is an input, so it cannot be the output too");
    const std::optional<std::string> found = read_bytes(path);
    if (found && (*found == text || written.find(list_entry(name, *found)) != std::string::npos))
      continue;
    throw Error(path.string() +
                ": graft did not write this, or it was changed since, so nothing is "
                "written; move it away, or name another folder");
  }
}

void write_folder(const std::filesystem::path& folder, std::span<const TextFile> files) {
  require_replaceable(folder, files);
  std::string written = read_bytes(folder / kListName).value_or("");
  for (const auto& [name, text] : files) {
    const std::filesystem::path parent = (folder / name).parent_path();
    std::error_code fault;
    create_directories(parent, fault);
    if (fault)
      throw Error(fmt::format("cannot make the folder {}: {}", parent.string(), fault.message()));
    const std::string entry = list_entry(name, text);
    if (written.find(entry) == std::string::npos) written += entry;
  }
  // The list comes first and keeps its old entries, so that it holds whenever the writing stops.
  write_file_atomically(folder / kListName, written);
  for (const auto& [name, text] : files) write_file_atomically(folder / name, text);
}

}  // namespace graft
