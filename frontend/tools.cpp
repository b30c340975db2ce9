#include "frontend/tools.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace graft::frontend {
namespace {

bool can_run(const std::filesystem::path& program) { return access(program.c_str(), X_OK) == 0; }

/// It is built and installed beside graft. Programs that link the library find it in the other
/// ways.
std::string find_llvm_tool(const std::string& file) {
  std::error_code unknown;
  const auto beside =
      std::filesystem::read_symlink("/proc/self/exe", unknown).replace_filename("graft-llvm");
  if (!unknown && can_run(beside)) return beside;
  if (can_run(kBuiltLlvmTool)) return kBuiltLlvmTool;
  if (const auto path = find_tool("graft-llvm")) return *path;
  throw Error(fmt::format(
      "{}: reading this needs graft-llvm, which is installed beside graft; put that folder on PATH",
      file));
}

bool can_be_called(const OpInfo& info) {
  const bool has_words = std::ranges::any_of(
      info.slots, [](const Slot& slot) { return slot.sort == Sort::attribute; });
  return !has_words && !info.variadic && !info.units.empty() &&
         (info.is_pure() || !info.body.empty());
}

}  // namespace

Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

std::string output_of(ToolResult result, const Source& source, std::string_view tool) {
  if (result.succeeded) return std::move(result.output);
  constexpr size_t kShownErrorBytes = 4000;
  std::string errors = result.errors.substr(0, kShownErrorBytes);
  errors.erase(errors.find_last_not_of('\n') + 1);
  boost::replace_all(errors, "<stdin>", source.name);
  throw Error(fmt::format("{}: {} rejects it:\n{}", source.name, tool, errors));
}

std::string packed_source(std::string_view name, std::string_view code) {
  return fmt::format("{1}{0}{2}{0}{3}", '\0', name, code.size(), code);
}

nlohmann::json ask_llvm(const Command& command, std::string_view sources, const std::string& file) {
  ToolResult result = run_tool(Command{find_llvm_tool(file)} + command, sources);
  if (result.succeeded) return nlohmann::json::parse(result.output);
  // Its own messages end their line. Anything else is from LLVM, or says how it was stopped.
  const bool is_refusal =
      result.errors.ends_with('\n') && result.errors.find("LLVM ERROR") == std::string::npos;
  result.errors.erase(result.errors.find_last_not_of('\n') + 1);
  throw Error(is_refusal ? result.errors
                         : fmt::format("{}: LLVM failed on this input: {}", file, result.errors));
}

Command callable_functions(const OpTable& ops) {
  Command settings;
  for (const OpInfo& info : *OpTable::shipped()) {
    if (info.units == std::vector<std::string>{"math"}) settings.push_back("math=" + info.name);
  }
  for (const OpInfo& info : ops.added()) {
    const bool is_function = info.is_pure() && info.results == 1 && !info.stateful;
    if (can_be_called(info)) settings.push_back((is_function ? "pure_op=" : "op=") + info.name);
  }
  return settings;
}

std::optional<std::string> find_clang() {
  return can_run(kLlvmClang) ? kLlvmClang : find_tool(clang_package());
}

std::string clang_package() { return fmt::format("clang-{}", kLlvmVersion); }

}  // namespace graft::frontend
