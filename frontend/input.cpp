#include "frontend/input.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "dsl/load.h"
#include "engine/rewrite/rewrite.h"
#include "frontend/import.h"
#include "frontend/upstream.h"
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

Module module_of(std::vector<Function> functions) {
  const RuleSet rules = llvm_rules();
  Module module{.functions = std::move(functions), .text_after = "\n}\n"};
  for (Function& function : module.functions) {
    rewrite(function.graph, rules);
    function.text_before = &function == module.functions.data() ? "module {\n  " : "\n  ";
  }
  return module;
}

bool has_llvm_ops(const Graph& graph) {
  return std::any_of(graph.nodes.begin(), graph.nodes.end(), [&](const Node& node) {
    return node.op >= Op::first_declared && (*graph.ops)[node.op].name.starts_with("llvm_");
  });
}

Module read_graphs(const Source& source, const InputOptions& options) {
  std::string globals;
  const auto find_global = [&](const std::string& symbol) {
    if (globals.empty()) globals = frontend::packed_globals(source);
    return frontend::import_global(globals, source.name, symbol);
  };
  Module module = read_module(source, {.ops = options.ops,
                                       .function = options.function,
                                       .reads_leftovers = !options.keeps_unknown_ops,
                                       .find_global = find_global});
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
  if (is_source_file(path) || !options.linked.empty()) {
    return module_of({frontend::import_sources(path, options)});
  }
  const Source source = read_source(path);
  const bool has_graphs = mentions(source.text, "neura.");
  constexpr size_t kLarge = size_t{1} << 20;  // a graph file that is not worth a second reading
  std::vector<Function> functions;
  if (!has_graphs || source.text.size() <= kLarge || mentions(source.text, "llvm.func")) {
    functions = frontend::import_mlir(source, options, has_graphs);
  }
  return functions.empty() ? read_graphs(source, options) : module_of(std::move(functions));
}

}  // namespace graft
