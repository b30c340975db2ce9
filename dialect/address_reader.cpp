#include "dialect/address_reader.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/rewrite/editor.h"
#include "support/error.h"

namespace graft::mlir {
namespace {

constexpr Type kOffsetType = Type::integer(64);

/// Appends the ops that stand for a gep: arithmetic, and then a gep of one index.
Value add_gep(Graph& graph, NodeId id, const StridedGep& strided) {
  const Node gep = graph[id];
  const std::vector<Value> operands(graph.operands(id).begin(), graph.operands(id).end());
  if (!strided.in_bytes && std::ranges::count(strided.strides, 1) == std::ssize(strided.strides))
    return graph.add_like(gep, operands);
  // The largest element that divides every stride leaves the least to multiply.
  int64_t unit = strided.in_bytes ? 8 : 1;
  for (const int64_t stride : strided.strides) unit = std::gcd(unit, stride % 8);
  Value sum;
  for (size_t i = 1; i < operands.size(); ++i) {
    Value term = operands[i];
    if (graph.type(term).width() < 64) term = graph.add(Op::sext, kOffsetType, {term}, gep.line);
    if (const int64_t factor = strided.strides[i - 1] / unit; factor != 1) {
      term = graph.add(Op::mul, kOffsetType, {term, graph.integer(kOffsetType, factor)}, gep.line);
    }
    sum = sum ? graph.add(Op::add, kOffsetType, {sum, term}, gep.line) : term;
  }
  if (!strided.in_bytes) return graph.add(Op::gep, gep.type, {operands[0], sum}, gep.line);
  const Value element = graph.keyword(Type::integer(8 * static_cast<unsigned>(unit)).text());
  return graph.add(Op::gep_typed, gep.type, {operands[0], sum, element}, gep.line);
}

}  // namespace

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
  in_.list_value(*stated, [&] { strides.push_back(in_.number().as(Type::integer(64)).integer()); });
  if (strides.size() + 1 != graph_[id].operand_count) {
    fail_op(in_, statement, "needs a stride for each index");
  }
  // Neura made `strides` a property of the op when it came to count elements. Before that only its
  // interpreter read them, as an attribute, and in bytes.
  strided_[id] = {std::move(strides), !stated->is_property};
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
  strided_[id] = {std::move(strides), false};
}

void AddressReader::finish() {
  if (strided_.empty() && declared_.empty()) return;
  for (NodeId id = 0; id < graph_.size(); ++id) {
    if (graph_[id].op == Op::gep && !strided_.contains(id)) note_shape(id);
  }
  // New ops go to the end at first, where they can name any value, and are then moved into place.
  const NodeId size = graph_.size();
  std::vector<NodeId> order;
  for (NodeId id = 0; id < size; ++id) {
    if (const auto strided = strided_.find(id); strided != strided_.end()) {
      const NodeId first = graph_.size();
      const NodeId last = add_gep(graph_, id, strided->second).node();
      for (NodeId added = first; added < last; ++added) order.push_back(added);
      graph_[id] = graph_[last];
    }
    order.push_back(id);
  }
  if (is_mapped_ && order.size() != size) {
    graph_.fail(strided_.begin()->first,
                "no tile can weigh the indices of this gep; give the graph unmapped");
  }
  reorder(graph_, order);
}

}  // namespace graft::mlir
