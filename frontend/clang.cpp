#include "frontend/clang.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "frontend/choose.h"
#include "frontend/ir_edits.h"
#include "frontend/source_types.h"
#include "frontend/tools.h"
#include "frontend/upstream.h"
#include "support/error.h"

namespace graft::frontend {
namespace {

const Command kWriteIr = {
    "-S", "-emit-llvm", "-o", "-", "-w", "-fno-color-diagnostics", "-fno-crash-diagnostics"};

/// One iteration of the source stays one iteration, of scalar ops that round as written.
const Command kOptimize = {
    "-O2", "-x", "ir", "-", "-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize",
    // Loops stay loops: no memset in their place, and no closed forms in 65 bits.
    "-mllvm", "-disable-loop-idiom-all", "-mllvm", "-replexitval=never",
    // They keep the source's test at the top, which is what a loop_control does.
    "-mllvm", "-rotation-max-header-size=0", "-mllvm", "-disable-lftr"};

const Command kParse = {
    "-O2", "-Xclang", "-disable-llvm-passes", "-g", "-fstandalone-debug",
    "-fdebug-compilation-dir=.", "-ffp-contract=off", "-fno-math-errno", "-fno-jump-tables",
    "-fno-stack-protector", "-U_FORTIFY_SOURCE",
    // The optimiser would put these in the place of pow, and they round differently.
    "-fno-builtin-exp2", "-fno-builtin-exp2f", "-fno-builtin-exp10", "-fno-builtin-exp10f",
    "-fno-builtin-ldexp", "-fno-builtin-ldexpf",
    // Otherwise it would be up to the optimiser which recursive functions graft accepts.
    "-fno-optimize-sibling-calls",
    // Old C, which clang 14 only warns of and later ones reject.
    "-Wno-implicit-int", "-Wno-implicit-function-declaration", "-Wno-int-conversion",
    "-Wno-incompatible-function-pointer-types"};

const Command kParseCpp = {
    "-x", "c++", "-std=gnu++20", "-fignore-exceptions", "-Wno-register", "-fno-threadsafe-statics"};

std::vector<Candidate> functions_of(const IrModule& module) {
  std::vector<Candidate> candidates;
  for (const Entity& entity : module.entities) {
    if (entity.kind != Entity::Kind::definition || entity.name.empty()) continue;
    candidates.push_back({entity.name.substr(1), entity.is_exported()});
  }
  return candidates;
}

/// To clang, such a name would be an option or a file of options.
std::string as_path(const std::string& name) {
  return (name.starts_with('-') || name.starts_with('@') ? "./" : "") + name;
}

/// The source is parsed whole, and only what the kernel can reach is optimised and imported. Types
/// are read before that, since the optimiser merges accesses.
class Importer {
 public:
  Importer(const Source& source, const InputOptions& options)
      : source_(source), options_(options), is_ir_(language_of(source.name) == Language::llvm_ir) {}

  Imported run() {
    clang_ = options_.clang;
    if (clang_.empty()) {
      // A compiler reads the IR of older ones, but not that of newer ones.
      clang_ = is_ir_ ? find_newest_tool("clang").value_or("")
                      : require_tool(source_, "clang", kClangVersion, "clang");
    }
    import_ = {require_tool(source_, "mlir-translate", kMlirVersion, "mlir-19-tools"),
               "--import-llvm", "--mlir-print-debuginfo"};
    IrModule module = is_ir_ ? IrModule(source_.text) : parse();
    const std::vector<Candidate> candidates = functions_of(module);
    if (is_ir_ && candidates.empty()) import(source_.text);  // which may say what is wrong
    Imported imported{.original = &source_};
    imported.symbol = candidates[choose_kernel(source_.name, candidates, options_.function)].symbol;
    const std::string kernel = '@' + imported.symbol;
    for (const Pointee& pointee : declared_pointees(module, *module.find(kernel), is_ir_)) {
      imported.pointees.push_back(pointee.text());
    }
    isolate_kernel(module, kernel, source_.name);
    imported.native = {module.text(), imported.symbol, clang_};
    if (is_ir_) {
      mark_merged_accesses(module);
    } else {
      prepare_for_optimizer(module, kernel, *options_.ops);
      module = IrModule(clang(kOptimize, module.text()));
    }
    prepare_for_mlir(module);
    imported.mlir.name = source_.name + " (as MLIR)";
    ToolResult result = run_tool(import_, module.text());
    // A message must show the user's own text, and that may be laid out in ways that edits break.
    imported.mlir.text = is_ir_ && !result.succeeded
                             ? import(source_.text)
                             : output_of(std::move(result), source_, "mlir-translate");
    return imported;
  }

 private:
  std::string import(std::string_view ir) const {
    return output_of(run_tool(import_, ir), source_, "mlir-translate");
  }

  std::string clang(const Command& more, std::string_view input = {}) const {
    return output_of(run_tool(Command{clang_} + kWriteIr + more, input), source_, "clang");
  }

  Command source_arguments() const {
    Command words =
        kParse + (language_of(source_.name) == Language::cpp ? kParseCpp : Command{"-x", "c"});
    for (const std::string& folder : options_.include_dirs) {
      if (!folder.empty()) words.push_back("-I" + as_path(folder));
    }
    for (const std::string& define : options_.defines) {
      if (!define.empty()) words.push_back("-D" + define);
    }
    // An op of the user's may have the name of a function that clang knows.
    for (size_t op = OpTable::shipped()->size(); op < options_.ops->size(); ++op) {
      words.push_back("-fno-builtin-" + (*options_.ops)[static_cast<Op>(op)].name);
    }
    // clang passes the last part of the name on by itself, and would read @k.c as a file of
    // options.
    if (std::filesystem::path(source_.name).filename().string().starts_with('@')) {
      return words + Command{"-include", as_path(source_.name), "-"};
    }
    return words + Command{as_path(source_.name)};
  }

  /// clang leaves out a static function that nothing calls, unless it is asked for all.
  IrModule parse() const {
    IrModule module(clang(source_arguments()));
    const std::vector<Candidate> found = functions_of(module);
    const bool has_kernel = std::any_of(found.begin(), found.end(), [&](const Candidate& each) {
      return options_.function.empty() || is_called(each.symbol, options_.function);
    });
    return has_kernel ? module : IrModule(clang(source_arguments() + Command{"-femit-all-decls"}));
  }

  const Source& source_;
  const InputOptions& options_;
  const bool is_ir_;
  std::string clang_;
  Command import_;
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

NativeCode as_llvm_ir(const NativeCode& code) {
  const std::string tool = std::filesystem::path(code.compiler).filename();
  if (!tool.starts_with("mlir-translate")) return code;
  const ToolResult result =
      run_tool({code.compiler, "--mlir-to-llvmir"}, portable_text({code.symbol, code.llvm_ir}));
  if (!result.succeeded) throw Error("mlir-translate cannot read the file");
  IrModule module(result.output);
  const std::vector<Candidate> candidates = functions_of(module);
  const std::string symbol =
      candidates[choose_kernel("its LLVM IR", candidates, code.symbol)].symbol;
  isolate_kernel(module, '@' + symbol, "");
  return {module.text(), symbol, find_newest_tool("clang").value_or("")};
}

Imported import_source(const Source& source, const InputOptions& options) {
  return Importer(source, options).run();
}

}  // namespace graft::frontend
