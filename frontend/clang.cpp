#include "frontend/input.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "frontend/import.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/source.h"
#include "support/text.h"

namespace graft::frontend {
namespace {

const Command kParse = {
    "-c", "-emit-llvm", "-o", "-", "-w", "-fno-color-diagnostics", "-fno-crash-diagnostics", "-H",
    // graft-llvm optimises what the kernel reaches, once it has read the types.
    "-O2", "-Xclang", "-disable-llvm-passes", "-g", "-fstandalone-debug",
    "-fdebug-compilation-dir=.", "-ffp-contract=off", "-fno-math-errno", "-fno-jump-tables",
    "-fno-stack-protector", "-U_FORTIFY_SOURCE",
    // The optimiser would put these in the place of pow, and they round differently.
    "-fno-builtin-exp2", "-fno-builtin-exp2f", "-fno-builtin-exp10", "-fno-builtin-exp10f",
    // Old C, which clang 14 only warned of.
    "-Wno-implicit-int", "-Wno-implicit-function-declaration", "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types", "-Wno-return-type"};

const Command kParseCpp = {
    "-x", "c++", "-std=gnu++20", "-fignore-exceptions", "-Wno-register", "-fno-threadsafe-statics"};

/// To clang, such a name would be an option or a file of options.
std::string as_path(const std::string& name) {
  return (name.starts_with('-') || name.starts_with('@') ? "./" : "") + name;
}

Command clang_arguments(const std::string& path, const InputOptions& options) {
  Command words = kParse + (language_of(path) == Language::cpp ? kParseCpp : Command{"-x", "c"});
  for (const std::string& folder : options.include_dirs) {
    if (!folder.empty()) words.push_back("-I" + as_path(folder));
  }
  for (const std::string& define : options.defines) {
    if (!define.empty()) words.push_back("-D" + define);
  }
  // An op of the user's may have the name of a function that clang knows.
  for (const OpInfo& info : options.ops->added()) words.push_back("-fno-builtin-" + info.name);
  // clang passes the last part of the name on by itself, and would read @k.c as a file of options.
  if (std::filesystem::path(path).filename().string().starts_with('@')) {
    return words + Command{"-include", as_path(path), "-"};
  }
  return words + Command{as_path(path)};
}

/// Takes the lines of `-H` out of clang's messages: a dot for each level, and an escaped path.
std::string note_headers(const std::string& messages) {
  std::string rest;
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) {
    const size_t dots = line.find_first_not_of('.');
    if (dots == 0 || dots == std::string::npos || line[dots] != ' ') {
      rest += line + '\n';
      continue;
    }
    std::string path;
    std::istringstream('"' + line.substr(dots + 1) + '"') >> std::quoted(path);
    note_read(path);
  }
  return rest;
}

std::string with_clang_pragmas(const std::string& text) {
  if (text.find("ivdep") == std::string::npos) return text;
  static const std::regex kIvdep(R"((pragma[ \t]+|_Pragma[ \t]*\([ \t]*")(GCC[ \t]+)?ivdep\b)");
  return std::regex_replace(text, kIvdep, "$1clang loop vectorize(assume_safety)");
}

std::string packed_file(const Source& source, const InputOptions& options, const Command& more) {
  if (language_of(source.name) == Language::llvm_ir) return packed_source(source.name, source.text);
  const std::optional<std::string> clang = find_clang();
  if (!clang) {
    throw Error(fmt::format("{0}: reading this needs {1}; install the package {1}", source.name,
                            clang_package()));
  }
  const Command command = Command{*clang} + more + clang_arguments(source.name, options);
  ToolResult result = run_tool(command);
  // clang ignores GCC's and Intel's pragma, so it reads the file again with its own in their place.
  // Where that is an error, as beside a pragma that contradicts it, the promise stays unused.
  const std::string text = with_clang_pragmas(source.text);
  if (result.succeeded && text != source.text) {
    const Command remap = {"-Xclang", "-remap-file", "-Xclang",
                           as_path(source.name) + ";/dev/stdin"};
    const ToolResult promised = run_tool(command + remap, text);
    if (promised.succeeded) result.output = promised.output;
  }
  result.errors = note_headers(result.errors);
  return packed_source(source.name, output_of(std::move(result), source, "clang"));
}

/// If several are wrong, the message is about the first, whichever thread is quickest.
std::string packed_files(const std::vector<Source>& sources, const InputOptions& options,
                         const Command& more) {
  std::vector<std::string> packed(sources.size());
  for_each_job(sources.size(),
               [&](size_t job) { packed[job] = packed_file(sources[job], options, more); });
  return join_texts(packed, std::identity(), "");
}

std::vector<Candidate> functions_in(const std::string& sources, const std::string& file) {
  std::vector<Candidate> candidates;
  for (const nlohmann::json& function : ask_llvm({"functions"}, sources, file)) {
    candidates.push_back({function["symbol"], function["is_exported"]});
  }
  return candidates;
}

}  // namespace

Language language_of(const std::string& path) {
  const std::string ending = std::filesystem::path(path).extension();
  if (ending == ".c") return Language::c;
  if (ending == ".ll") return Language::llvm_ir;
  static constexpr std::string_view kCpp[] = {".cc", ".cpp", ".cxx", ".c++", ".C"};
  return std::ranges::count(kCpp, ending) != 0 ? Language::cpp : Language::mlir;
}

Function import_sources(const std::string& path, const InputOptions& options) {
  std::vector<Source> sources;
  bool has_c = false;
  for (const std::string& name : Command{path} + options.linked) {
    if (language_of(name) == Language::mlir) {
      throw Error(name + ": only C, C++ and LLVM IR can be linked; give any other input alone");
    }
    has_c |= language_of(name) != Language::llvm_ir;
    sources.push_back(read_source(name));
  }
  NativeCode code{packed_files(sources, options, {})};
  std::vector<Candidate> candidates = functions_in(code.sources, path);
  const auto is_wanted = [&](const Candidate& each) {
    return options.function.empty() || is_called(each.symbol, options.function);
  };
  // clang leaves out a static function that nothing calls, unless it is asked for all.
  if (has_c && std::ranges::none_of(candidates, is_wanted)) {
    code.sources = packed_files(sources, options, {"-femit-all-decls"});
    candidates = functions_in(code.sources, path);
  }
  code.symbol = candidates[choose_kernel(path, candidates, options.function)].symbol;
  return import_kernel(code, path, {has_c ? "from=c" : "from=ir"}, options.ops);
}

}  // namespace graft::frontend
