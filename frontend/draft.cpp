#include "frontend/draft.h"

#include <algorithm>

namespace graft::frontend {

Draft::Draft(std::shared_ptr<const OpTable> ops)
    : pool(std::move(ops)),
      address_op(pool.ops->find("llvm_getelementptr").value()),
      fill_op(pool.ops->find("llvm_memset").value()),
      copy_op(pool.ops->find("llvm_memcpy").value()),
      move_op(pool.ops->find("llvm_memmove").value()) {
  pool.form = Form::control_flow;
}

Value Draft::add(Op op, Type type, const std::vector<Value>& operands) {
  const Value value = pool.add(op, type, operands, line);
  blocks[current].body.push_back(value.node());
  return value;
}

Value Draft::add_address(const Address& address) {
  if (address.offset == 0 && address.terms.empty()) return address.base;
  std::vector<Value> operands = {address.base, pool.integer(kIndexType, address.offset)};
  for (const Term& term : address.terms) {
    operands.insert(operands.end(), {term.index, pool.integer(kIndexType, term.stride)});
  }
  return add(address_op, Type::pointer(), operands);
}

Address Draft::address(NodeId id) const {
  const auto operands = pool.operands(id);
  Address address{operands[0]};
  uint64_t offset = pool.immediate(operands[1]).bits;
  for (size_t i = 2; i < operands.size(); i += 2) {
    const Immediate& stride = pool.immediate(operands[i + 1]);
    if (is_integer(operands[i])) {
      offset += pool.immediate(operands[i]).bits * stride.bits;
    } else if (stride.bits != 0) {
      address.terms.push_back({operands[i], stride.integer()});
    }
  }
  address.offset = static_cast<int64_t>(offset);
  return address;
}

BlockId Draft::add_block() {
  blocks.emplace_back();
  return static_cast<BlockId>(blocks.size() - 1);
}

Value Draft::add_argument(BlockId block, Type type) {
  return blocks[block].arguments.emplace_back(pool.add(Op::block_argument, type, {}, line));
}

void Draft::finish(Value operand, std::vector<Edge> edges) {
  blocks[current].operand = operand;
  blocks[current].edges = std::move(edges);
  blocks[current].line = line;
}

Value Draft::add_array(OwnedArray array) {
  array.address = pool.intern({Immediate::Kind::global, Type::pointer(), arrays.size()});
  return arrays.emplace_back(std::move(array)).address;
}

Value Draft::null_pointer() {
  if (!null_) null_ = add_array({.name = "null"});
  return null_;
}

Value Draft::zero(Type type) {
  if (type.is_address()) return null_pointer();
  return pool.intern(type.is_float() ? Immediate::of_float(type, 0)
                                     : Immediate::of_integer(type, 0));
}

bool Draft::is_integer(Value value) const {
  return value.is_immediate() && pool.immediate(value).kind == Immediate::Kind::integer;
}

OwnedArray* Draft::array_at(Value value) {
  const bool is_array =
      value.is_immediate() && pool.immediate(value).kind == Immediate::Kind::global;
  return is_array ? &arrays[pool.immediate(value).bits] : nullptr;
}

std::vector<BlockId> Draft::block_order() const {
  std::vector<std::vector<uint32_t>> successors(blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (const Edge& edge : blocks[i].edges) successors[i].push_back(edge.target);
  }
  return reverse_postorder(successors);
}

std::vector<uint32_t> reverse_postorder(const std::vector<std::vector<uint32_t>>& successors) {
  std::vector<uint32_t> order;
  std::vector<bool> seen(successors.size());
  seen[0] = true;
  // The last successor is walked first, so that the first comes first in the result.
  std::vector<std::pair<uint32_t, size_t>> stack{{0, successors[0].size()}};
  while (!stack.empty()) {
    auto& [node, left] = stack.back();
    if (left == 0) {
      order.push_back(node);
      stack.pop_back();
    } else if (const uint32_t next = successors[node][--left]; !seen[next]) {
      seen[next] = true;
      stack.emplace_back(next, successors[next].size());
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

}  // namespace graft::frontend
