// The outside programs that read sources.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "engine/graph/op_table.h"
#include "support/process.h"
#include "support/source.h"

namespace graft::frontend {

inline constexpr int kMlirVersion = 19;  // that of Debian 12

using Command = CommandLine;
Command operator+(Command command, const Command& more);

/// Throws an Error about the source, with the tool's own message, unless it succeeded.
std::string output_of(ToolResult result, const Source& source, std::string_view tool);

// graft's side of graft-llvm, the program of frontend/llvm/.

/// One source as graft-llvm reads it; several go one after the other. `code` is bitcode or IR text.
/// What graft has made itself has no name.
std::string packed_source(std::string_view name, std::string_view code);

/// Links the sources, and gives the answer to one of these commands, or throws an Error:
///
///     functions                      the symbols of those that are defined
///     import symbol=S [from=c]       the listing of the kernel; or from=memrefs
///     native symbol=S [global=N...]  the program that runs it natively
///     global symbol=S                one array as a listing has it, and its shape
///
/// `file` is for the message if LLVM itself fails.
nlohmann::json ask_llvm(const Command& command, std::string_view sources, const std::string& file);

/// The settings that say which functions a kernel may call although no source defines them: the ops
/// of the user's rule files, and those of <math.h>.
Command callable_functions(const OpTable& ops);

/// The clang of graft-llvm's own version, if it is installed.
std::optional<std::string> find_clang();
std::string clang_package();

// What the build found. CMakeLists.txt writes the source that defines these.

extern const int kLlvmVersion;
extern const char* const kLlvmClang;
extern const char* const kBuiltLlvmTool;

}  // namespace graft::frontend
