#include "frontend/input.h"

#include <atomic>
#include <cstring>

#include "dsl/load.h"
#include "engine/rewrite/rewrite.h"
#include "engine/support/parallel.h"
#include "frontend/clang.h"
#include "frontend/llvm_reader.h"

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
  if (mentions(source.text, "llvm.func")) {
    std::vector<Graph> graphs = frontend::read_llvm(source, options.function, options.ops);
    if (!graphs.empty()) return lower(std::move(graphs));
  }
  return read_module(source, {options.ops, options.function});
}

}  // namespace graft
