#include "frontend/upstream.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "dialect/statement.h"
#include "frontend/tools.h"

namespace graft::frontend {
namespace {

using mlir::FunctionOutline;

// clang-format off
const Command kLowering = {
    "--mlir-print-debuginfo", "--allow-unregistered-dialect",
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
        std::find(std::begin(kDialects), std::end(kDialects), dialect) != std::end(kDialects) &&
        !(dialect == "llvm" && function.is_llvm);
  }
};

/// The text for MLIR's tools. Every op stays on its line.
class Editor {
 public:
  Editor(const Source& source, mlir::Parser& in) : source_(source), in_(in) {}

  /// With `reach`, the functions outside it are left out.
  std::string run(const mlir::Outline& outline, const Reach* reach) {
    const char* start = source_.text.data();
    copied_ = start;
    for (const FunctionOutline& function : outline.functions) {
      if (reach == nullptr || reach->functions.contains(&function)) continue;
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
      const bool is_generic = *(in_.position() - 1) == '"';
      if (token == "memref.alloc") {
        replace(token, "memref.alloca");
      } else if (token == "memref.copy") {
        replace_copy(token.data() - (is_generic ? 1 : 0), is_generic);
      } else if (!is_generic && is_dropped(token)) {
        in_.group();
        replace(in_.since(token.data()), token == "module" ? token : "");
      }
      return true;
    });
  }

  /// Locations would hide the lines of this file, and a module's attributes may be in the syntax of
  /// another version of MLIR. If so, goes to their opening bracket.
  bool is_dropped(std::string_view token) {
    const mlir::Scanner::Mark back = in_.mark();
    if (token == "loc" && in_.peek() == '(') return true;
    if (token.starts_with('#') && in_.accept('=') && in_.accept_word("loc")) return true;
    if (token == "module" && in_.accept_word("attributes")) return true;
    in_.go_to(back);
    return false;
  }

  /// mlir-opt would make a call into its own library of some copies, and makes loops of linalg's.
  void replace_copy(const char* start, bool is_generic) {
    const auto type = [&] {
      const char* at = in_.next();
      in_.type();
      return in_.flatten(in_.since(at));
    };
    const auto value = [&] {
      const char* at = in_.next();
      mlir::read_use(in_);
      return in_.since(at);
    };
    in_.accept('(');
    const std::string_view from = value();
    in_.expect(',');
    const std::string_view to = value();
    in_.accept(')');
    if (in_.peek() == '{') in_.group();
    in_.expect(':');
    in_.accept('(');
    const std::string from_type = type();
    in_.expect(is_generic ? "," : "to");
    const std::string to_type = type();
    if (is_generic) {
      for (const std::string_view token : {")", "->", "(", ")"}) in_.expect(token);
    }
    replace(in_.since(start),
            fmt::format("linalg.copy ins({} : {}) outs({} : {})", from, from_type, to, to_type));
  }

  const Source& source_;
  mlir::Parser& in_;
  std::string text_;
  const char* copied_ = nullptr;
};

}  // namespace

bool is_upstream(const Source& source, const mlir::Outline& outline,
                 const FunctionOutline& kernel) {
  mlir::Parser in(source);
  const Reach reach(in, outline, kernel);
  return reach.needs_lowering && !reach.has_neura_ops;
}

std::string portable_text(const Source& source) {
  mlir::Parser in(source);
  const mlir::Outline outline = mlir::read_outline(in);
  return Editor(source, in).run(outline, nullptr);
}

Imported import_upstream(const Source& source, const mlir::Outline& outline,
                         const FunctionOutline& kernel) {
  mlir::Parser in(source);
  mlir::read_outline(in);  // for the aliases
  Reach reach(in, outline, kernel);
  Imported imported{.original = &source, .symbol = kernel.name};
  imported.upstream_parameters.emplace();
  for (const mlir::Parameter& parameter : kernel.parameters) {
    imported.upstream_parameters->push_back(parameter.type);
    if (parameter.type.text().starts_with("tensor")) reach.tensor_op = parameter.name;
  }
  if (!reach.tensor_op.empty()) {
    in.fail(reach.tensor_op.data(),
            "graft reads memrefs, not tensors; bufferize the function first");
  }
  if (kernel.results.size() > 1) {
    in.fail(kernel.text.data(), "a kernel can return only one value; store the others in a memref");
  }
  imported.returns_memref =
      kernel.results.size() == 1 && kernel.results[0].text().starts_with("memref");
  const std::string tool = require_tool(source, "mlir-opt", kMlirVersion, "mlir-19-tools");
  const std::string text = Editor(source, in).run(outline, &reach);
  imported.mlir = {source.name + " (in the LLVM dialect)",
                   output_of(run_tool(Command{tool} + kLowering, text), source, "mlir-opt")};
  return imported;
}

}  // namespace graft::frontend
