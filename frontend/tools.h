// Finds and runs outside programs, with no shell in between.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace graft::frontend {

inline constexpr int kClangVersion = 14;  // those of Debian 12
inline constexpr int kMlirVersion = 19;

/// The path of a program, and its arguments.
using Command = std::vector<std::string>;
Command operator+(Command command, const Command& more);

/// The path of NAME or of a versioned NAME-N on PATH. Version `preferred` comes first.
std::optional<std::string> find_tool(const std::string& name, int preferred);
std::optional<std::string> find_newest_tool(const std::string& name);
/// Throws an Error about the source, which names the package, if the tool is missing.
std::string require_tool(const Source& source, const std::string& name, int preferred,
                         std::string_view package);

struct ToolResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// Throws if the program cannot be started. If there is a `serve`, it gets one end of a socket for
/// messages while the program runs, and the program has the other as its file 3.
ToolResult run_tool(const Command& command, std::string_view input = {},
                    const std::function<void(int)>& serve = {});

/// Throws an Error about the source, with the tool's own message, unless it succeeded.
std::string output_of(ToolResult result, const Source& source, std::string_view tool);

}  // namespace graft::frontend
