#include "frontend/input.h"

#include <cstring>

#include "dsl/load.h"
#include "engine/rewrite/rewrite.h"
#include "frontend/clang.h"
#include "frontend/llvm_reader.h"

namespace graft {
namespace {

/// std::string::find would stop at each first letter, which takes a tenth of all reading.
bool mentions(const Source& source, std::string_view word) {
  return memmem(source.text.data(), source.text.size(), word.data(), word.size()) != nullptr;
}

Module lower(std::vector<Graph> graphs) {
  const RuleSet rules = load_rules(std::vector<std::string>{"llvm"});
  Module module{.text_after = "\n}\n"};
  for (Graph& graph : graphs) {
    rewrite(graph, rules);
    const bool is_first = module.functions.empty();
    module.functions.push_back(
        {.graph = std::move(graph), .text_before = is_first ? "module {\n  " : "\n  "});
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
    const frontend::Imported imported = frontend::import_source(source, options);
    return lower(frontend::read_llvm(imported.mlir, imported.symbol, options.ops, &source));
  }
  if (mentions(source, "llvm.func")) {
    std::vector<Graph> graphs = frontend::read_llvm(source, options.function, options.ops);
    if (!graphs.empty()) return lower(std::move(graphs));
  }
  return read_module(source, {options.ops, options.function});
}

}  // namespace graft
