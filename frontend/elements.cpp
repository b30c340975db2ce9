#include "frontend/elements.h"

#include <numeric>

#include "frontend/layout.h"

namespace graft::frontend {

int64_t Elements::stride() const {
  return type.is_none() || is_mixed ? 0 : static_cast<int64_t>(size_of(type));
}

ElementFinder::ElementFinder(const Draft& draft)
    : draft_(draft),
      nodes_(draft.pool.size()),
      in_memory_(nodes_ + draft.pool.immediate_count()),
      parents_(in_memory_ + 1),
      elements_(in_memory_ + 1) {
  const Graph& pool = draft.pool;
  std::iota(parents_.begin(), parents_.end(), 0);
  std::vector<NodeId> accesses;
  for (const BlockId block : draft.block_order()) {
    for (const NodeId id : draft.blocks[block].body) {
      join_operands(id);
      if (pool[id].op == Op::load || pool[id].op == Op::store) accesses.push_back(id);
    }
    for (const Edge& edge : draft.blocks[block].edges) {
      for (size_t i = 0; i < edge.passed.size(); ++i) {
        join(edge.passed[i], index_of(draft.blocks[edge.target].arguments[i]));
      }
    }
  }
  for (uint32_t i = 0; i < pool.immediate_count(); ++i) {
    const bool is_argument = pool.immediate(Value::immediate(i)).kind == Immediate::Kind::argument;
    elements_[find(nodes_ + i)].has_argument |= is_argument;
  }
  for (const auto& [pointer, type] : draft.declared) note_declared(pointer, type);
  for (const NodeId id : accesses) {
    const Value data = pool[id].op == Op::load ? Value::wire(id) : pool.operand(id, 0);
    note_access(pool.operands(id).back(), pool.type(data));
  }
}

void ElementFinder::join_operands(NodeId id) {
  const Graph& pool = draft_.pool;
  if (pool[id].op == Op::load) return join(Value::wire(id), in_memory_);
  if (pool[id].op == Op::store) return join(pool.operand(id, 0), in_memory_);
  if (!pool[id].type.is_address()) return;
  for (const Value operand : pool.operands(id)) join(operand, id);
}

void ElementFinder::note_declared(Value pointer, Type type) {
  Type& known = elements_[find(index_of(pointer))].declared;
  if (known.is_none() || (!type.is_none() && type.width() > known.width())) known = type;
}

void ElementFinder::note_access(Value pointer, Type type) {
  if (!type.is_float()) type = Type::integer(8 * static_cast<unsigned>(size_of(type)));
  Elements& elements = elements_[find(index_of(pointer))];
  const Type known = elements.type;
  elements.is_mixed |= !known.is_none() && known.width() != type.width();
  if (known.is_none() || type.width() < known.width() ||
      (type.width() == known.width() && type.is_integer())) {
    elements.type = type;
  }
}

size_t ElementFinder::index_of(Value value) const {
  return value.is_wire() ? value.node() : nodes_ + value.pool_index();
}

size_t ElementFinder::find(size_t index) {
  while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
  return index;
}

void ElementFinder::join(Value a, size_t index) {
  if (draft_.pool.type(a).is_address() && !draft_.is_null(a)) {
    parents_[find(index)] = find(index_of(a));
  }
}

}  // namespace graft::frontend
