#include "frontend/clang.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "engine/mlir/scanner.h"
#include "engine/support/error.h"
#include "frontend/choose.h"
#include "frontend/tools.h"

namespace graft::frontend {
namespace {

using Command = std::vector<std::string>;

constexpr int kClangVersion = 14;  // those of Debian 12, which the tests cover
constexpr int kMlirVersion = 19;
constexpr size_t kShownErrorBytes = 4000;

/// One iteration of the source stays one iteration, of scalar ops that round as written.
const Command kOptimize = {
    "-O2", "-S", "-emit-llvm", "-o", "-", "-w", "-fno-color-diagnostics", "-fno-crash-diagnostics",
    "-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize",
    // Loops stay loops: no memset in their place, and no closed forms in 65 bits.
    "-mllvm", "-disable-loop-idiom-all", "-mllvm", "-replexitval=never",
    // They keep the source's test at the top, which is what a loop_control does.
    "-mllvm", "-rotation-max-header-size=0", "-mllvm", "-disable-lftr"};

const Command kParse = {
    "-gline-tables-only", "-fdebug-compilation-dir=.", "-ffp-contract=off", "-fno-math-errno",
    "-fno-jump-tables", "-fno-stack-protector", "-U_FORTIFY_SOURCE",
    // Otherwise it would be up to the optimiser which recursive functions graft accepts.
    "-fno-optimize-sibling-calls"};

const Command kParseCpp = {
    "-x", "c++", "-std=gnu++20", "-fignore-exceptions", "-Wno-register", "-fno-threadsafe-statics"};

Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

std::string require_tool(const Source& source, const std::string& name, int version,
                         std::string_view package) {
  if (const auto path = find_tool(name, version)) return *path;
  throw Error(fmt::format("{}: reading this needs {}, which is not on PATH; install the package {}",
                          source.name, name, package));
}

std::string output_of(ToolResult result, const Source& source, std::string_view tool) {
  if (result.succeeded) return std::move(result.output);
  std::string errors = result.errors.substr(0, kShownErrorBytes);
  errors.erase(errors.find_last_not_of('\n') + 1);
  constexpr std::string_view kStdin = "<stdin>";
  if (const size_t at = errors.find(kStdin); at != std::string::npos) {
    errors.replace(at, kStdin.size(), source.name);
  }
  throw Error(fmt::format("{}: {} rejects it:\n{}", source.name, tool, errors));
}

struct Definition {
  Candidate candidate;
  size_t words = 0;  // where the words after `define` start
};

/// LLVM prints each `define` at the start of a line.
std::vector<Definition> definitions_in(std::string_view ir) {
  constexpr std::string_view kDefine = "define ";
  std::vector<Definition> found;
  for (size_t at = 0; (at = ir.find(kDefine, at)) != std::string_view::npos; at += kDefine.size()) {
    if (at > 0 && ir[at - 1] != '\n') continue;
    const std::string_view line = ir.substr(at, ir.find('\n', at) - at).substr(kDefine.size());
    if (line.find('@') == std::string_view::npos) continue;
    std::string_view name = line.substr(line.find('@') + 1);
    name = name.starts_with('"') ? name.substr(1, name.find('"', 1) - 1)
                                 : name.substr(0, name.find('('));
    const bool is_local = line.starts_with("internal ") || line.starts_with("private ") ||
                          line.starts_with("linkonce") || line.starts_with("available_externally ");
    found.push_back({{mlir::unescape(name), !is_local}, at + kDefine.size()});
  }
  return found;
}

Definition choose_definition(const Source& source, std::string_view ir, const std::string& name) {
  const std::vector<Definition> definitions = definitions_in(ir);
  std::vector<Candidate> candidates;
  candidates.reserve(definitions.size());
  for (const Definition& definition : definitions) candidates.push_back(definition.candidate);
  return definitions[choose_kernel(source.name, candidates, name)];
}

/// Keeps the optimiser from removing the kernel or changing its parameters.
void export_definition(std::string& ir, const Definition& definition) {
  if (definition.candidate.is_exported) return;
  ir.erase(definition.words, ir.find(' ', definition.words) + 1 - definition.words);
}

bool declares_kernel(std::string_view text) {
  return text.find("kernel(") != text.npos || text.find("kernel (") != text.npos;
}

class Importer {
 public:
  Importer(const Source& source, const InputOptions& options)
      : source_(source), options_(options) {}

  Imported run() {
    const bool is_ir = language_of(source_.name) == Language::llvm_ir;
    if (!is_ir) clang_ = require_tool(source_, "clang", kClangVersion, "clang");
    const std::string translate =
        require_tool(source_, "mlir-translate", kMlirVersion, "mlir-19-tools");
    const std::string ir = is_ir ? source_.text : compile();
    const Command import = {translate, "--import-llvm", "--mlir-print-debuginfo"};
    ToolResult result = run_tool(import, ir);
    // What MLIR cannot take, such as inline assembly, may be in host code only.
    if (!result.succeeded && !is_ir) result = run_tool(import, without_host_code(ir));
    return {{source_.name + " (as MLIR)", output_of(std::move(result), source_, "mlir-translate")},
            symbol_};
  }

 private:
  std::string clang(const Command& more, std::string_view input = {}) const {
    return output_of(run_tool(Command{clang_} + kOptimize + more, input), source_, "clang");
  }

  Command source_arguments() const {
    Command words =
        kParse + (language_of(source_.name) == Language::cpp ? kParseCpp : Command{"-x", "c"});
    for (const std::string& folder : options_.include_dirs) {
      if (!folder.empty()) words.push_back("-I" + folder);
    }
    for (const std::string& define : options_.defines) {
      if (!define.empty()) words.push_back("-D" + define);
    }
    // To clang, such a name would be an option or a file of options.
    const bool misleads = source_.name.starts_with('-') || source_.name.starts_with('@');
    words.push_back((misleads ? "./" : "") + source_.name);
    return words;
  }

  std::string compile() {
    std::string ir = clang(source_arguments());
    if (finds_exported_kernel(ir)) return ir;
    // The kernel may be static, and by now inlined into its caller.
    Command unoptimized = {"-Xclang", "-disable-llvm-passes"};
    const bool is_named = !options_.function.empty();
    if (is_named || definitions_in(ir).empty()) unoptimized.emplace_back("-femit-all-decls");
    ir = clang(unoptimized + source_arguments());
    const Definition kernel = choose_definition(source_, ir, options_.function);
    symbol_ = kernel.candidate.symbol;
    export_definition(ir, kernel);
    return clang({"-x", "ir", "-"}, ir);
  }

  std::string without_host_code(std::string ir) const {
    constexpr std::string_view kExported = "dso_local ";
    for (const Definition& definition : definitions_in(ir)) {
      if (definition.candidate.symbol != symbol_ &&
          ir.compare(definition.words, kExported.size(), kExported) == 0) {
        ir.replace(definition.words, kExported.size(), "internal  ");  // of the same length
      }
    }
    return clang({"-x", "ir", "-"}, ir);
  }

  bool finds_exported_kernel(std::string_view ir) {
    try {
      const Candidate kernel = choose_definition(source_, ir, options_.function).candidate;
      symbol_ = kernel.symbol;
      // A static function called `kernel` would have been the first choice.
      const bool is_certain = !options_.function.empty() || source_name(symbol_) == "kernel" ||
                              (symbol_ != "main" && !declares_kernel(source_.text));
      return kernel.is_exported && is_certain;
    } catch (const Error&) {
      return false;
    }
  }

  const Source& source_;
  const InputOptions& options_;
  std::string clang_;
  std::string symbol_ = options_.function;
};

}  // namespace

Language language_of(const std::string& path) {
  const std::string ending = std::filesystem::path(path).extension();
  if (ending == ".c") return Language::c;
  if (ending == ".ll") return Language::llvm_ir;
  static constexpr std::string_view kCpp[] = {".cc", ".cpp", ".cxx", ".c++", ".C"};
  return std::find(std::begin(kCpp), std::end(kCpp), ending) != std::end(kCpp) ? Language::cpp
                                                                               : Language::mlir;
}

Imported import_source(const Source& source, const InputOptions& options) {
  return Importer(source, options).run();
}

}  // namespace graft::frontend
