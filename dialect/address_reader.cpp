#include "dialect/address_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace graft::mlir {

Immediate AddressReader::global(const char* at, const std::string& symbol) {
  const auto known = static_cast<size_t>(std::ranges::find(symbols_, symbol) - symbols_.begin());
  if (known == symbols_.size()) {
    if (!options_.find_global) in_.fail(at, "globals of the file cannot be read here");
    try {
      declared_.push_back(options_.find_global(symbol));
    } catch (const Error& error) {
      in_.fail(at, error.what());
    }
    symbols_.push_back(symbol);
    graph_.globals.push_back(std::move(declared_.back().array));
    graph_.globals.back().name = symbol;
  }
  return {Immediate::Kind::global, Type::pointer(), first_symbol() + known};
}

bool AddressReader::note_strides(const Statement& statement, NodeId id) {
  const Attribute* stated = find_attribute(statement.attributes, "strides");
  if (stated == nullptr || graph_[id].operand_count == 1) return false;
  if (graph_[id].op != Op::gep)
    in_.fail(stated->whole.data(), "a gep has strides or elem_type, not both");
  std::vector<int64_t> strides;
  const Parser::Detour detour(in_, *stated);
  in_.expect('[');
  in_.list(']', [&] { strides.push_back(in_.number().as(Type::integer(64)).integer()); });
  if (strides.size() + 1 != graph_[id].operand_count) {
    in_.fail(statement.name.data(),
             fmt::format("{} needs a stride for each index", statement.name));
  }
  // Neura made `strides` a property of the op when it came to count elements. Before that only its
  // interpreter read them, as an attribute, and in bytes.
  strided_[id] = {id, std::move(strides), !stated->is_property};
  return true;
}

/// As in LLVM, the first index of several steps over the whole global, and the others go into it.
void AddressReader::note_shape(NodeId id) {
  const Value base = graph_.constant_behind(graph_.operand(id, 0));
  const size_t indices = graph_[id].operand_count - 1U;
  if (!base || indices < 2 || graph_.immediate(base).kind != Immediate::Kind::global ||
      graph_.immediate(base).bits < first_symbol()) {
    return;
  }
  const DeclaredGlobal& declared = declared_[graph_.immediate(base).bits - first_symbol()];
  if (declared.holds_structs || indices != declared.shape.size() + 1) {
    graph_.fail(id, "this gep has lost the type that it steps by; give it `strides`, in bytes");
  }
  if (indices == 2) return;  // the first index is 0, so the sum is right
  std::vector<int64_t> strides(indices, 1);
  for (size_t i = indices - 1; i-- > 0;) {
    strides[i] = strides[i + 1] * static_cast<int64_t>(declared.shape[i]);
  }
  strided_[id] = {id, std::move(strides), false};
}

void AddressReader::finish() {
  if (strided_.empty() && declared_.empty()) return;
  std::vector<StridedGep> geps;
  for (NodeId id = 0; id < graph_.size(); ++id) {
    if (graph_[id].op == Op::gep && !strided_.contains(id)) note_shape(id);
  }
  for (auto& [id, gep] : strided_) geps.push_back(std::move(gep));
  if (geps.empty()) return;
  const NodeId size = graph_.size();
  const NodeId first = geps[0].id;
  apply_strides(graph_, geps);
  if (is_mapped_ && graph_.size() != size) {
    graph_.fail(first, "no tile can weigh the indices of this gep; give the graph unmapped");
  }
}

}  // namespace graft::mlir
