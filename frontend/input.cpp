#include "frontend/input.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "dsl/load.h"
#include "engine/rewrite/rewrite.h"
#include "engine/support/error.h"
#include "engine/support/parallel.h"
#include "frontend/choose.h"
#include "frontend/clang.h"
#include "frontend/globals.h"
#include "frontend/llvm_reader.h"
#include "frontend/upstream.h"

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
  mlir::Parser in(source);
  const mlir::Outline outline = read_outline(in);
  const auto is_upstream = [&](const mlir::FunctionOutline& function) {
    return frontend::is_upstream(source, outline, function);
  };
  if (std::none_of(outline.functions.begin(), outline.functions.end(), is_upstream)) return {};
  std::vector<Graph> graphs;
  for (const auto* kernel : frontend::choose_kernels(source.name, outline, options.function)) {
    if (!is_upstream(*kernel)) return {};
    graphs.push_back(read_llvm(frontend::import_upstream(source, outline, *kernel), options.ops));
  }
  return graphs;
}

/// A large graph file is not searched for what it plainly is not.
bool may_be_upstream(const Source& source) {
  constexpr size_t kLarge = size_t{1} << 20;
  return source.text.size() < kLarge || !mentions(source.text, "neura.");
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
  std::vector<Graph> graphs;
  if (may_be_upstream(source)) graphs = read_upstream(source, options);
  if (graphs.empty() && mentions(source.text, "llvm.func")) {
    graphs = frontend::read_llvm(source, options.function, options.ops);
  }
  return graphs.empty() ? read_graphs(source, options) : module_of(std::move(graphs));
}

}  // namespace graft
