#include "frontend/llvm_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/support/error.h"
#include "frontend/choose.h"
#include "frontend/translator.h"

namespace graft::frontend {
namespace {

using mlir::FunctionOutline;

bool is_exported(const FunctionOutline& function) {
  const mlir::Attribute* stated = find_attribute(function.attributes, "linkage");
  const std::string_view linkage = stated != nullptr ? stated->value : function.visibility;
  const auto is = [&](std::string_view word) {
    return linkage.find(word) != std::string_view::npos;
  };
  return !is("internal") && !is("private") && !is("linkonce") && !is("available_externally");
}

std::vector<const FunctionOutline*> choose(const std::string& file, const mlir::Outline& outline,
                                           const std::string& name) {
  std::vector<const FunctionOutline*> chosen;
  std::vector<Candidate> candidates;
  for (const FunctionOutline& function : outline.functions) {
    if (name.empty() && function.is_marked) chosen.push_back(&function);
    candidates.push_back({function.name, is_exported(function)});
  }
  if (chosen.empty()) chosen.push_back(&outline.functions[choose_kernel(file, candidates, name)]);
  return chosen;
}

/// Layouts are those of 64-bit little-endian machines, so any other would give wrong strides.
void require_known_layout(const std::string& file, std::string_view text) {
  const size_t start = text.find("#dlti.dl_spec<");
  if (start == std::string_view::npos) return;
  const std::string_view spec = text.substr(start, text.find('\n', start) - start);
  const auto has = [&](std::string_view part) { return spec.find(part) != std::string_view::npos; };
  if (has("\"big\"") || has("!llvm.ptr, dense<32>") || has("!llvm.ptr = dense<32>")) {
    throw Error(
        fmt::format("{}: this is for a 32-bit or big-endian target; graft needs code for a "
                    "64-bit little-endian one, such as x86-64 or AArch64",
                    file));
  }
}

}  // namespace

std::vector<Graph> read_llvm(const Source& source, const std::string& function,
                             const std::shared_ptr<const OpTable>& ops, const Source* original) {
  mlir::Parser in(source);
  const mlir::Outline outline = read_outline(in);
  const auto& all = outline.functions;
  const bool has_llvm =
      std::any_of(all.begin(), all.end(), [](const auto& each) { return each.is_llvm; });
  if (original == nullptr && !has_llvm) return {};
  const std::string& file = original != nullptr ? original->name : source.name;
  std::vector<Graph> graphs;
  for (const FunctionOutline* kernel : choose(file, outline, function)) {
    if (!kernel->is_llvm) return {};
    require_known_layout(file, source.text);
    Draft draft(ops);
    Translator(in, outline, *kernel, original, draft).run();
    simplify(draft);
    split_wide_accesses(draft);
    simplify(draft);
    expand_transfers(draft);
    graphs.push_back(finish_graph(draft));
  }
  return graphs;
}

}  // namespace graft::frontend
