#include "frontend/llvm_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/choose.h"
#include "frontend/translator.h"
#include "support/error.h"

namespace graft::frontend {
namespace {

using mlir::FunctionOutline;

/// Layouts are those of 64-bit little-endian machines, so any other would give wrong strides.
void require_known_layout(const std::string& file, std::string_view text) {
  const std::string_view spec = data_layout_in(text);
  const auto has = [&](std::string_view part) { return spec.find(part) != std::string_view::npos; };
  if (has("\"big\"") || has("!llvm.ptr, dense<32>") || has("!llvm.ptr = dense<32>")) {
    throw Error(
        fmt::format("{}: this is for a 32-bit or big-endian target; graft needs code for a "
                    "64-bit little-endian one, such as x86-64 or AArch64",
                    file));
  }
}

Graph translate(mlir::Parser& in, const mlir::Outline& outline, const FunctionOutline& kernel,
                const Imported* imported, Draft& draft) {
  Translator(in, outline, kernel, imported, draft).run();
  simplify(draft);
  if (imported != nullptr && imported->upstream_parameters) refuse_carried_buffers(draft);
  split_wide_accesses(draft);
  simplify(draft);
  expand_transfers(draft);
  return finish_graph(draft);
}

}  // namespace

std::vector<Graph> read_llvm(const Source& source, const std::string& function,
                             const std::shared_ptr<const OpTable>& ops) {
  mlir::Parser in(source);
  const mlir::Outline outline = read_outline(in);
  const auto& all = outline.functions;
  if (std::none_of(all.begin(), all.end(), [](const auto& each) { return each.is_llvm; }))
    return {};
  std::vector<Graph> graphs;
  for (const FunctionOutline* kernel : choose_kernels(source.name, outline, function)) {
    if (!kernel->is_llvm) return {};
    require_known_layout(source.name, source.text);
    Draft draft(ops);
    graphs.push_back(translate(in, outline, *kernel, nullptr, draft));
  }
  return graphs;
}

Graph read_llvm(const Imported& imported, const std::shared_ptr<const OpTable>& ops) {
  const std::string& file = imported.original->name;
  require_known_layout(file, imported.mlir.text);
  Draft draft(ops);
  draft.pool.file = file;
  try {
    mlir::Parser in(imported.mlir);
    const mlir::Outline outline = read_outline(in);
    return translate(in, outline, *choose_kernels(file, outline, imported.symbol)[0], &imported,
                     draft);
  } catch (const Error& error) {
    // The user has never seen this text, so a fault in it gets the nearest line of theirs.
    std::string_view message = error.what();
    if (!message.starts_with(imported.mlir.name)) throw;
    message.remove_prefix(message.find(' ', imported.mlir.name.size()) + 1);
    throw Error(fmt::format("{}{}: graft cannot compile this: {}", draft.pool.file,
                            draft.line == 0 ? "" : fmt::format(":{}", draft.line),
                            message.substr(0, message.find('\n'))));
  }
}

}  // namespace graft::frontend
