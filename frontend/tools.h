// Finds and runs outside programs, with no shell in between.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft::frontend {

/// The path of NAME or of a versioned NAME-N on PATH. Version `preferred` comes first.
std::optional<std::string> find_tool(const std::string& name, int preferred);

struct ToolResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// `command` starts with the path of the program. Throws if that cannot be started.
ToolResult run_tool(const std::vector<std::string>& command, std::string_view input = {});

}  // namespace graft::frontend
