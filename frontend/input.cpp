#include "frontend/input.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "dsl/load.h"
#include "engine/rewrite/rewrite.h"
#include "frontend/choose.h"
#include "frontend/clang.h"
#include "frontend/globals.h"
#include "frontend/llvm_reader.h"
#include "frontend/tools.h"
#include "frontend/upstream.h"
#include "support/error.h"
#include "support/parallel.h"

namespace graft {
namespace {

/// std::string::find would stop at each first letter, which is slow in a large file.
bool mentions(std::string_view text, std::string_view word) {
  constexpr size_t kPart = size_t{1} << 20;
  std::atomic<bool> found = false;
  for_each_job(text.size() / kPart + 1, [&](size_t job) {
    const std::string_view part = text.substr(job * kPart, kPart + word.size());
    if (memmem(part.data(), part.size(), word.data(), word.size()) != nullptr) found = true;
  });
  return found;
}

RuleSet llvm_rules() { return load_rules(std::vector<std::string>{"llvm"}); }

Module module_of(std::vector<Graph> graphs) {
  const RuleSet rules = llvm_rules();
  Module module{.text_after = "\n}\n"};
  for (Graph& graph : graphs) {
    rewrite(graph, rules);
    const bool is_first = module.functions.empty();
    module.functions.push_back(
        {.graph = std::move(graph), .text_before = is_first ? "module {\n  " : "\n  "});
  }
  return module;
}

/// Empty unless the functions to work on are in upstream dialects.
std::vector<Graph> read_upstream(const Source& source, const InputOptions& options) {
  constexpr size_t kLarge = size_t{1} << 20;
  const bool has_graphs = mentions(source.text, "neura.");
  if (has_graphs && source.text.size() > kLarge) return {};
  mlir::Parser in(source);
  mlir::Outline outline;
  std::vector<const mlir::FunctionOutline*> kernels;
  try {
    outline = read_outline(in);
    if (outline.functions.empty()) return {};
    kernels = frontend::choose_kernels(source.name, outline, options.function);
  } catch (const Error&) {
    if (has_graphs || outline.functions.empty()) return {};  // the graph reader says it better
    throw;
  }
  std::vector<Graph> graphs;
  for (const mlir::FunctionOutline* kernel : kernels) {
    if (!frontend::is_upstream(source, outline, *kernel)) return {};
    graphs.push_back(read_llvm(frontend::import_upstream(source, outline, *kernel), options.ops));
  }
  return graphs;
}

/// The native reference turns the text into LLVM IR, if it is ever asked for.
Module dialect_module(const Source& source, std::vector<Graph> graphs) {
  Module module = module_of(std::move(graphs));
  const auto translator = find_tool("mlir-translate", frontend::kMlirVersion);
  for (Function& function : module.functions) {
    if (translator) function.native = {source.text, function.graph.name, *translator};
  }
  return module;
}

DeclaredGlobal find_global(const Source& source, const std::string& symbol) {
  mlir::Parser in(source);
  frontend::Layouts layouts(in);
  const frontend::Globals::Result found =
      frontend::Globals(in, read_outline(in), layouts).read(symbol);
  if (!found.refusal.empty()) throw Error(fmt::format("{} {}", symbol, found.refusal));
  DeclaredGlobal global;
  const frontend::Layout* layout = found.layout;
  for (; layout != nullptr && layout->element != nullptr; layout = layout->element) {
    global.shape.push_back(layout->count);
  }
  if (layout == nullptr) global.shape = {found.array.size};
  global.holds_structs = layout != nullptr && layout->scalar.is_none();
  global.array = to_global(found.array, layout != nullptr ? layout->leaf : Type());
  return global;
}

bool has_llvm_ops(const Graph& graph) {
  return std::any_of(graph.nodes.begin(), graph.nodes.end(), [&](const Node& node) {
    return node.op >= Op::first_declared && (*graph.ops)[node.op].name.starts_with("llvm_");
  });
}

Module read_graphs(const Source& source, const InputOptions& options) {
  Module module = read_module(source, {.ops = options.ops,
                                       .function = options.function,
                                       .reads_leftovers = !options.keeps_unknown_ops,
                                       .find_global = [&](const std::string& symbol) {
                                         return find_global(source, symbol);
                                       }});
  for (Function& function : module.functions) {
    if (!has_llvm_ops(function.graph)) continue;
    rewrite(function.graph, llvm_rules());
    function.mapping.reset();
  }
  return module;
}

}  // namespace

bool is_source_file(const std::string& path) {
  return frontend::language_of(path) != frontend::Language::mlir;
}

Module load_input(const std::string& path, const InputOptions& options) {
  const Source source = read_source(path);
  if (is_source_file(path)) {
    frontend::Imported imported = frontend::import_source(source, options);
    Module module = module_of({frontend::read_llvm(imported, options.ops)});
    module.functions[0].native = std::move(imported.native);
    return module;
  }
  if (options.keeps_unknown_ops) {
    try {
      return read_graphs(source, options);
    } catch (const Error&) {
      // It may be no graph file at all. If it is one, the fault comes again below.
    }
  }
  std::vector<Graph> graphs = read_upstream(source, options);
  if (!graphs.empty()) return module_of(std::move(graphs));
  if (mentions(source.text, "llvm.func")) {
    graphs = frontend::read_llvm(source, options.function, options.ops);
  }
  return graphs.empty() ? read_graphs(source, options) : dialect_module(source, std::move(graphs));
}

}  // namespace graft
