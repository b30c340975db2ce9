#include "frontend/draft.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "frontend/layout.h"
#include "support/error.h"

namespace graft::frontend {
namespace {

constexpr int kMaxLookBack = 6;

bool is_op(const Graph& pool, Value value, std::string_view name) {
  if (!value.is_wire()) return false;
  const std::string_view own = pool.info(value.node()).name;
  return own == name || (own.starts_with("llvm_") && own.substr(5) == name);
}

/// How far an integer is shifted left by a constant; 0 if it is not.
unsigned left_shift(const Draft& draft, Value value) {
  if (!is_op(draft.pool, value, "shl")) return 0;
  const Value by = draft.pool.operand(value.node(), 1);
  if (!draft.is_integer(by)) return 0;
  return static_cast<unsigned>(draft.pool.immediate(by).bits % draft.pool.type(value).width());
}

/// Which bits of an integer can be set.
uint64_t possible_bits(const Draft& draft, Value value, int depth = 0) {
  const Graph& pool = draft.pool;
  const uint64_t all = zero_extend(UINT64_MAX, pool.type(value).width());
  if (draft.is_integer(value)) return pool.immediate(value).bits & all;
  const auto of = [&](size_t i) {
    return possible_bits(draft, pool.operand(value.node(), i), depth + 1);
  };
  if (depth == kMaxLookBack) return all;
  if (is_op(pool, value, "zext")) return of(0);
  if (is_op(pool, value, "or")) return of(0) | of(1);
  return left_shift(draft, value) > 0 ? of(0) << left_shift(draft, value) & all : all;
}

bool lies_on_cycle(const Draft& draft, BlockId start) {
  std::vector<bool> seen(draft.blocks.size());
  for (std::vector<BlockId> pending = {start}; !pending.empty();) {
    const Block& block = draft.blocks[pending.back()];
    pending.pop_back();
    for (const Edge& edge : block.edges) {
      if (!seen[edge.target]) pending.push_back(edge.target);
      seen[edge.target] = true;
    }
  }
  return seen[start];
}

}  // namespace

Global to_global(const OwnedArray& array, Type element) {
  if (element.is_none() || array.size % size_of(element) != 0) element = Type::integer(8);
  const uint64_t size = size_of(element);
  Global global{array.name, element, array.size / size};
  for (size_t start = 0; start < array.initial.size(); start += size) {
    uint64_t bits = 0;
    for (size_t i = std::min<size_t>(start + size, array.initial.size()); i-- > start;) {
      bits = bits << 8 | array.initial[i];
    }
    if (element == Type::floating(32)) {
      bits = Immediate::of_float(element, std::bit_cast<float>(static_cast<uint32_t>(bits))).bits;
    }
    global.initial.push_back(
        element.is_float() ? bits : static_cast<uint64_t>(wrap(bits, element.width())));
  }
  while (!global.initial.empty() && global.initial.back() == 0) global.initial.pop_back();
  return global;
}

void refuse_carried_buffers(const Draft& draft) {
  std::vector<Value> kept;
  for (const BlockId id : draft.block_order()) {
    for (const Edge& edge : draft.blocks[id].edges) {
      kept.insert(kept.end(), edge.passed.begin(), edge.passed.end());
    }
    for (const NodeId node : draft.blocks[id].body) {
      if (!is_op(draft.pool, Value::wire(node), "select")) continue;
      kept.insert(kept.end(), draft.pool.operands(node).begin(), draft.pool.operands(node).end());
    }
  }
  for (const OwnedArray& array : draft.arrays) {
    if (array.is_local && std::count(kept.begin(), kept.end(), array.address) > 0 &&
        lies_on_cycle(draft, array.block)) {
      throw Error(
          fmt::format("{}:{}: a buffer that is allocated in a loop cannot be yielded or "
                      "selected; allocate it before the loop",
                      draft.pool.file, array.line));
    }
  }
}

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

Value Draft::convert(Value value, Type type) {
  const Type given = pool.type(value);
  if (given == type) return value;
  if (is_integer(value)) {
    const uint64_t bits = zero_extend(pool.immediate(value).bits, given.width());
    if (type.is_integer()) return pool.integer(type, static_cast<int64_t>(bits));
    const double number = type.width() == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                             : std::bit_cast<double>(bits);
    if (!std::isnan(number)) return pool.intern(Immediate::of_float(type, number));
  }
  if (given.width() < type.width()) return add(Op::zext, type, {value});
  if (given.width() > type.width()) return add(Op::cast, type, {value, pool.keyword("trunc")});
  const bool was_cast =
      is_op(pool, value, "bitcast") ||
      (is_op(pool, value, "cast") && pool.operand(value.node(), 1) == pool.keyword("bitcast"));
  if (was_cast && pool.type(pool.operand(value.node(), 0)) == type)
    return pool.operand(value.node(), 0);
  return add(Op::cast, type, {value, pool.keyword("bitcast")});
}

/// clang packs a small struct with shifts, which this looks through to find the field again.
Value Draft::bits_of(Value value, unsigned first, Type type) {
  const unsigned width = type.width();
  for (int depth = 0; depth < kMaxLookBack && value.is_wire(); ++depth) {
    const uint64_t wanted = zero_extend(UINT64_MAX, width) << first;
    const auto operand = [&](size_t i) { return pool.operand(value.node(), i); };
    const auto lacks = [&](size_t i) { return (possible_bits(*this, operand(i)) & wanted) == 0; };
    const unsigned shift = left_shift(*this, value);
    if (is_op(pool, value, "or") && (lacks(0) || lacks(1))) {
      value = operand(lacks(0) ? 1 : 0);
    } else if ((shift > 0 && shift <= first) ||
               (is_op(pool, value, "zext") && first + width <= pool.type(operand(0)).width())) {
      value = operand(0);
      first -= shift;
    } else {
      break;
    }
  }
  if (pool.type(value).width() == width) return convert(value, type);
  const Type whole = Type::integer(pool.type(value).width());
  value = convert(value, whole);
  if (is_integer(value)) {
    value = pool.integer(whole, static_cast<int64_t>(pool.immediate(value).bits >> first));
  } else if (first > 0) {
    value = add(Op::lshr, whole, {value, pool.integer(whole, first)});
  }
  return convert(convert(value, Type::integer(width)), type);
}

Value Draft::product(Value a, Value b) {
  if (is_integer(a) && is_integer(b)) {
    return pool.integer(kIndexType,
                        static_cast<int64_t>(pool.immediate(a).bits * pool.immediate(b).bits));
  }
  return a == pool.integer(kIndexType, 1) ? b : add(Op::mul, kIndexType, {a, b});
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
  array.block = current;
  array.line = line;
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
