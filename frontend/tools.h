// The outside programs that read sources.
#pragma once

#include <string>
#include <string_view>

#include "support/process.h"
#include "support/source.h"

namespace graft::frontend {

inline constexpr int kMlirVersion = 19;  // that of Debian 12

using Command = CommandLine;
Command operator+(Command command, const Command& more);

/// Throws an Error about the source, which names the package, if the tool is missing.
std::string require_tool(const Source& source, const std::string& name, int preferred,
                         std::string_view package);

/// Throws an Error about the source, with the tool's own message, unless it succeeded.
std::string output_of(ToolResult result, const Source& source, std::string_view tool);

}  // namespace graft::frontend
