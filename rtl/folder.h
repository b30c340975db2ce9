// The folder that runs without graft: the array, its testbench and a Makefile.
#pragma once

#include <filesystem>

#include "rtl/design.h"

namespace graft::rtl {

/// `array` is what `array_files` gave for the design.
std::vector<File> folder_files(const Design& design, std::vector<File> array);

/// Makes the folder and those within it. Throws an Error if it cannot write.
void write_files(const std::filesystem::path& folder, std::span<const File> files);

/// The path of a program. Throws an Error that names its Debian package if it is missing.
std::string required_tool(const std::string& name, std::string_view package);

/// A new temporary folder, which is removed with this.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace graft::rtl
