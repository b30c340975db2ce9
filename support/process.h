// Finds and runs outside programs, with no shell in between.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft {

/// The path of a program, and its arguments.
using CommandLine = std::vector<std::string>;

/// The path of NAME or of a versioned NAME-N on PATH. Version `preferred` comes first.
std::optional<std::string> find_tool(const std::string& name, int preferred = 0);
/// As `find_tool`, but throws an Error that names the Debian package if the program is missing.
std::string required_tool(const std::string& name, std::string_view package);

struct ToolResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// Throws if the program cannot be started. If there is a `serve`, it gets one end of a socket for
/// messages while the program runs, and the program has the other as its file 3.
ToolResult run_tool(const CommandLine& command, std::string_view input = {},
                    const std::function<void(int)>& serve = {});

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

}  // namespace graft
