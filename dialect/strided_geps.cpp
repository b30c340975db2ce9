#include "dialect/strided_geps.h"

#include <algorithm>
#include <numeric>

namespace graft::mlir {
namespace {

constexpr Type kOffsetType = Type::integer(64);

/// Appends the ops for one gep. `operands` are its base and indices, as values of `graph`.
Value add_gep(Graph& graph, const Node& gep, std::span<const Value> operands,
              std::span<const Type> types, const StridedGep& strided) {
  if (!strided.in_bytes && std::ranges::count(strided.strides, 1) == std::ssize(strided.strides))
    return graph.add_like(gep, operands);
  // The largest element that divides every stride leaves the least to multiply.
  int64_t unit = strided.in_bytes ? 8 : 1;
  for (const int64_t stride : strided.strides) unit = std::gcd(unit, stride % 8);
  Value sum;
  for (size_t i = 1; i < operands.size(); ++i) {
    Value term = operands[i];
    if (types[i].width() < 64) term = graph.add(Op::sext, kOffsetType, {term}, gep.line);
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

void apply_strides(Graph& graph, std::span<const StridedGep> geps) {
  // New ops go to the end at first, where they can name any value, and are then moved into place.
  const NodeId old_size = graph.size();
  std::vector<NodeId> order;
  std::vector<NodeId> moved(old_size);
  for (NodeId id = 0; id < old_size; ++id) {
    if (geps.empty() || geps.front().id != id) {
      moved[id] = static_cast<NodeId>(order.size());
      order.push_back(id);
      continue;
    }
    const std::vector<Value> operands(graph.operands(id).begin(), graph.operands(id).end());
    std::vector<Type> types;
    for (const Value operand : operands) types.push_back(graph.type(operand));
    const NodeId first = graph.size();
    add_gep(graph, Node(graph[id]), operands, types, geps.front());
    for (NodeId added = first; added < graph.size(); ++added) {
      moved.push_back(static_cast<NodeId>(order.size()));
      order.push_back(added);
    }
    moved[id] = moved.back();
    geps = geps.subspan(1);
  }
  Graph sorted = graph.empty_copy();
  std::vector<Value> operands;
  for (const NodeId id : order) {
    operands.clear();
    for (const Value value : graph.operands(id)) {
      operands.push_back(value.is_wire() ? Value::wire(moved[value.node()]) : value);
    }
    sorted.add_like(graph[id], operands);
  }
  graph = std::move(sorted);
}

}  // namespace graft::mlir
