#include "frontend/upstream.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <sstream>

#include "frontend/import.h"
#include "support/error.h"
#include "support/text.h"

namespace graft::frontend {
namespace {

using mlir::FunctionOutline;

// clang-format off
const Command kLowering = {
    "--convert-linalg-to-loops", "--fold-memref-alias-ops", "--expand-strided-metadata",
    "--lower-affine", "--convert-math-to-funcs", "--canonicalize", "--loop-invariant-code-motion",
    "--cse", "--convert-scf-to-cf", "--mem2reg", "--canonicalize",
    "--convert-math-to-llvm=approximate-log1p=false", "--convert-math-to-libm",
    "--convert-vector-to-llvm", "--finalize-memref-to-llvm",
    // Only those ops are expanded that LLVM has no exact match for.
    "--convert-arith-to-llvm", "--arith-expand", "--convert-arith-to-llvm",
    "--convert-index-to-llvm", "--convert-ub-to-llvm", "--convert-func-to-llvm",
    "--convert-cf-to-llvm", "--reconcile-unrealized-casts"};
// clang-format on

constexpr std::string_view kDialects[] = {"affine", "arith",  "cf",  "index", "linalg", "llvm",
                                          "math",   "memref", "scf", "ub",    "vector", "tensor"};

/// Calls `visit` with each token of a part of the text, strings without their quotes, until it
/// returns false. It may read on from there.
template <typename Visit>
void for_each_token(mlir::Parser& in, std::string_view part, Visit visit) {
  for (in.go_to({part.data()}); in.next() < part.data() + part.size();) {
    const char* start = in.position();
    if (in.accept('(') || in.accept('[') || in.accept('{')) continue;
    if (*start == '@') {
      in.symbol();
    } else {
      in.skip_token();
    }
    const std::string_view token = in.since(start);
    if (!visit(*start == '"' ? token.substr(1, token.size() - 2) : token)) return;
  }
}

/// What the kernel and the functions that it calls are made of.
struct Reach {
  std::set<const FunctionOutline*> functions;
  bool has_neura_ops = false;
  bool needs_lowering = false;
  std::string_view tensor_op;

  Reach(mlir::Parser& in, const mlir::Outline& outline, const FunctionOutline& kernel) {
    std::map<std::string_view, const FunctionOutline*> by_name;
    for (const FunctionOutline& each : outline.functions) by_name[each.name] = &each;
    functions.insert(&kernel);
    for (std::vector<const FunctionOutline*> pending = {&kernel}; !pending.empty();) {
      const FunctionOutline& function = *pending.back();
      pending.pop_back();
      has_neura_ops |= find_attribute(function.attributes, "dataflow_mode") != nullptr;
      needs_lowering |= &function != &kernel && !function.is_llvm;
      const std::string_view body(function.body.at, function.text.data() + function.text.size());
      for_each_token(in, body, [&](std::string_view token) {
        if (token.starts_with('@')) {
          const mlir::Parser::Detour detour(in, token.data());
          const auto callee = by_name.find(in.symbol());
          if (callee != by_name.end() && functions.insert(callee->second).second) {
            pending.push_back(callee->second);
          }
        }
        note(function, token);
        return !has_neura_ops;
      });
    }
  }

  void note(const FunctionOutline& function, std::string_view token) {
    needs_lowering |= token == "call" || token == "func.call";
    const std::string_view dialect = token.substr(0, token.find('.'));
    if (dialect == token) return;
    has_neura_ops |= dialect == "neura";
    if (dialect == "tensor" && tensor_op.empty()) tensor_op = token;
    needs_lowering |=
        std::ranges::count(kDialects, dialect) != 0 && !(dialect == "llvm" && function.is_llvm);
  }
};

/// The text for MLIR's tools, without what each version of them spells in its own way and graft has
/// no use for. Every op stays on its line.
class PortableText {
 public:
  PortableText(const Source& source, mlir::Parser& in) : source_(source), in_(in) {}

  std::string run(const mlir::Outline& outline, const std::set<const FunctionOutline*>& kept) {
    const char* start = source_.text.data();
    copied_ = start;
    for (const FunctionOutline& function : outline.functions) {
      if (kept.contains(&function)) continue;
      edit({start, function.text.data()});
      replace(function.text, "");
      start = copied_;
    }
    const char* end = source_.text.data() + source_.text.size();
    edit({start, end});
    return std::move(text_.append(copied_, end));
  }

 private:
  void replace(std::string_view old, std::string_view other) {
    text_.append(copied_, old.data()).append(other);
    text_.append(static_cast<size_t>(std::count(old.begin(), old.end(), '\n')), '\n');
    copied_ = old.data() + old.size();
  }

  void edit(std::string_view part) {
    for_each_token(in_, part, [&](std::string_view token) {
      const bool is_quoted = *(in_.position() - 1) == '"';
      if (token.starts_with("llvm.")) op_ = token;
      if (token == "memref.alloc") {
        replace(token, "memref.alloca");
      } else if (is_quoted) {
        return true;
      } else if (token == "loop_annotation" || token.starts_with("dbg_expr")) {
        replace(token, fmt::format("graft.{}", token));  // which no op looks at
      } else if (skip_unwanted(token)) {
        replace(in_.since(token.data()),
                token.starts_with('#') ? fmt::format("{} = unit", token) : "");
      }
      return true;
    });
  }

  /// Locations would hide the lines of this file. If the token starts something that is not wanted,
  /// goes to its end.
  bool skip_unwanted(std::string_view token) {
    const mlir::Scanner::Mark back = in_.mark();
    const bool is_metadata =
        token.starts_with('#') && in_.accept('=') &&
        (in_.looking_at("loc(") || in_.looking_at("#llvm.di_") || in_.looking_at("#llvm.loop_"));
    if (is_metadata || token == "llvm.intr.assume" || token == "llvm.module_flags" ||
        token.starts_with("llvm.intr.dbg.") || token.starts_with("llvm.intr.lifetime.")) {
      in_.go_to(back);
      in_.go_to(
          {source_.text.data() +
           std::min(source_.text.find('\n', static_cast<size_t>(back.at - source_.text.data())),
                    source_.text.size())});
      return true;
    }
    in_.go_to(back);
    const char next = in_.peek();
    if ((token == "loc" && next == '(') || (token == "attributes" && next == '{') ||
        (token == "overflow" && op_ == "llvm.trunc")) {
      in_.group();
      return true;
    }
    in_.go_to(back);
    return !op_.empty() && (token == "|" || (std::ranges::count(kNewerFlags, token) > 0 &&
                                             (next == '%' || next == '|')));
  }

  static constexpr std::string_view kNewerFlags[] = {"disjoint", "exact", "nneg", "nusw", "nuw"};

  const Source& source_;
  mlir::Parser& in_;
  std::string text_;
  const char* copied_ = nullptr;
  std::string_view op_;  // the latest of the LLVM dialect
};

/// What a `dlti.dl_spec` says of a type, in bits; 0 if it says nothing.
unsigned stated_bits(std::string_view spec, std::string_view type) {
  unsigned bits = 0;
  for (const std::string_view between : {", dense<", " = dense<"}) {
    const std::string entry = fmt::format("{}{}", type, between);
    const size_t at = spec.find(entry);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = spec.substr(at + entry.size());
    std::from_chars(rest.data() + (rest.starts_with('[') ? 1 : 0), rest.data() + rest.size(), bits);
  }
  return bits;
}

/// The module's data layout as LLVM spells it. Where it says nothing, a number is aligned to its
/// size.
std::string data_layout_of(std::string_view text) {
  constexpr std::string_view kOwn = "llvm.data_layout = \"e";
  if (const size_t at = text.find(kOwn); at != std::string_view::npos) {
    text.remove_prefix(at + kOwn.size() - 1);
    return std::string(text.substr(0, text.find_first_of("\" ")));
  }
  text.remove_prefix(std::min(text.find("#dlti.dl_spec<"), text.size()));
  const std::string_view spec = text.substr(0, text.find('\n'));
  std::string layout = spec.find("\"big\"") != std::string_view::npos ? "E-i64:64" : "e-i64:64";
  if (spec.empty()) layout += "-i128:128";
  if (stated_bits(spec, "!llvm.ptr") == 32) layout += "-p:32:32";
  for (const std::string_view type : {"i16", "i32", "i64", "i128", "f32", "f64", "f80"}) {
    if (const unsigned bits = stated_bits(spec, type)) layout += fmt::format("-{}:{}", type, bits);
  }
  return layout;
}

/// mlir-translate would name a cast beside an op that mlir-opt could not lower, and not that op.
void require_lowered(const std::string& text, const std::string& file) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    const size_t start = line.starts_with('%') ? line.find("= ") + 2 : 0;
    const size_t first = start + (line[start] == '"' ? 1 : 0);
    const std::string op = line.substr(first, line.find_first_of(" \"(", first) - first);
    if (op.find('.') == std::string::npos || !mlir::is_letter(op[0])) continue;
    if (op.starts_with("llvm.") || op.starts_with("builtin.")) continue;
    const std::string alias = line.substr(std::min(line.rfind("#loc"), line.size() - 1));
    const std::string place = alias.substr(0, alias.size() - 1) + " = loc(\"<stdin>\":";
    uint32_t number = 0;
    if (const size_t at = text.find(place); at != std::string::npos) {
      std::from_chars(&text[at + place.size()], text.data() + text.size(), number);
    }
    throw Error(fmt::format("{}: graft cannot compile {}: the array has no op for it",
                            file_and_line(file, number), op));
  }
}

/// A file less the resources at its end, which only MLIR's own tools need to read.
struct MlirFile {
  Source code;
  std::string resources;

  explicit MlirFile(const Source& source) {
    const size_t start = std::min(source.text.rfind("{-#"), source.text.size());
    const size_t end =
        source.text.find("#-}", start) != std::string::npos ? start : source.text.size();
    code = {source.name, source.text.substr(0, end)};
    resources = source.text.substr(end);
  }

  /// With these of its functions, as a source for graft-llvm.
  std::string packed(mlir::Parser& in, const mlir::Outline& outline,
                     const std::set<const FunctionOutline*>& kept, bool needs_lowering) const {
    std::string text = PortableText(code, in).run(outline, kept) + resources;
    const auto run = [&](const std::string& tool, const Command& flags) {
      const std::optional<std::string> path = find_tool(tool, kMlirVersion);
      if (!path) {
        throw Error(fmt::format(
            "{}: reading this needs {}, which is not on PATH; install the package mlir-19-tools",
            code.name, tool));
      }
      return output_of(run_tool(Command{*path, "--allow-unregistered-dialect"} + flags, text), code,
                       tool);
    };
    if (needs_lowering && needs_mending(text)) {
      text =
          mended(run("mlir-opt", {"--mlir-print-debuginfo", "--mlir-print-op-generic"}), code.name);
    }
    text = run("mlir-opt",
               Command{"--mlir-print-debuginfo",
                       "--set-llvm-module-datalayout=data-layout=" + data_layout_of(code.text)} +
                   (needs_lowering ? kLowering : Command()) +
                   Command{"--ensure-debug-info-scope-on-llvm-func"});
    require_lowered(text, code.name);
    return packed_source(code.name, run("mlir-translate", {"--mlir-to-llvmir"}));
  }
};

}  // namespace

std::vector<Function> import_mlir(const Source& source, const InputOptions& options,
                                  bool has_graphs) {
  const MlirFile file(source);
  mlir::Parser in(file.code);
  mlir::Outline outline;
  std::vector<const FunctionOutline*> kernels;
  try {
    outline = read_outline(in);
    if (outline.functions.empty()) return {};
    kernels = choose_kernels(source.name, outline, options.function);
  } catch (const Error&) {
    if (has_graphs || outline.functions.empty()) return {};  // the graph reader says it better
    throw;
  }
  std::vector<Function> functions;
  for (const FunctionOutline* kernel : kernels) {
    Reach reach(in, outline, *kernel);
    if (reach.has_neura_ops || !(reach.needs_lowering || kernel->is_llvm)) return {};
    for (const mlir::Parameter& parameter : kernel->parameters) {
      if (parameter.type.text().starts_with("tensor")) reach.tensor_op = parameter.name;
    }
    if (!reach.tensor_op.empty()) {
      in.fail(reach.tensor_op.data(),
              "graft reads memrefs, not tensors; bufferize the function first");
    }
    if (!reach.needs_lowering) {
      // A global or the list of constructors may name any of them.
      for (const FunctionOutline& each : outline.functions) {
        if (each.is_llvm && outline.has_globals) reach.functions.insert(&each);
      }
      const NativeCode code{file.packed(in, outline, reach.functions, false), kernel->name};
      functions.push_back(import_kernel(code, source.name, {}, options.ops));
      continue;
    }
    const MemrefCaller caller(in, *kernel);
    const NativeCode code{
        file.packed(in, outline, reach.functions, true) + packed_source("", caller.llvm_ir),
        kMemrefCallerSymbol};
    functions.push_back(
        import_kernel(code, source.name, {"from=memrefs"}, options.ops, caller.extents));
    functions.back().graph.name = source_name(kernel->name);
    functions.back().native = {};
  }
  return functions;
}

std::string packed_globals(const Source& source) {
  const MlirFile file(source);
  mlir::Parser in(file.code);
  return file.packed(in, read_outline(in), {}, true);
}

}  // namespace graft::frontend
