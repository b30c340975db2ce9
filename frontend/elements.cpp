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
    const Immediate& immediate = pool.immediate(Value::immediate(i));
    if (immediate.kind == Immediate::Kind::argument && immediate.type.is_address()) {
      note_argument(nodes_ + i, Pointee::parse(pool.pointees[immediate.bits]));
    }
  }
  for (const auto& [pointer, type] : draft.declared) {
    elements_[find(index_of(pointer))].has_mixed_structs |= type.is_none();
    note_declared(pointer, type);
  }
  for (const NodeId id : accesses) {
    const Value data = pool[id].op == Op::load ? Value::wire(id) : pool.operand(id, 0);
    note_access(pool.operands(id).back(), pool.type(data));
    Elements& elements = elements_[find(index_of(pool.operands(id).back()))];
    (pool.type(data).is_address() ? elements.has_pointers : elements.has_numbers) = true;
  }
}

void ElementFinder::join_operands(NodeId id) {
  const Graph& pool = draft_.pool;
  if (pool[id].op == Op::load) return join(Value::wire(id), in_memory_);
  if (pool[id].op == Op::store) return join(pool.operand(id, 0), in_memory_);
  if (!pool[id].type.is_address()) return;
  for (const Value operand : pool.operands(id)) join(operand, id);
}

void ElementFinder::note_argument(size_t index, const Pointee& pointee) {
  Elements& elements = elements_[find(index)];
  elements.has_argument = true;
  if (pointee.records.empty() || pointee.records[0].cell_size() == 0) {
    elements.is_guessed = true;
  } else {
    note_record(index, pointee.records[0]);
  }
  for (const Record& record : pointee.records) {
    for (const Field& field : record.fields) {
      if (field.target >= 0)
        note_record(in_memory_, pointee.records[static_cast<size_t>(field.target)]);
    }
  }
}

/// The interpreter steps through an array of records by their cells, or else by bytes.
void ElementFinder::note_record(size_t index, const Record& record) {
  const bool is_plain = record.fields.size() == 1 && record.fields[0].type.is_float();
  const Type cell = record.cell_size() == 0 ? Type::integer(8)
                    : is_plain              ? record.fields[0].type
                                            : Type::integer(8 * record.cell_size());
  note_access(index, cell);
  Elements& elements = elements_[find(index)];
  elements.has_argument = true;
  elements.has_mixed_structs |= record.cell_size() == 0;
  if (elements.in_source.is_none() || cell.width() > elements.in_source.width()) {
    elements.in_source = cell;
  }
}

void ElementFinder::note_declared(Value pointer, Type type) {
  Type& known = elements_[find(index_of(pointer))].declared;
  if (known.is_none() || (!type.is_none() && type.width() > known.width())) known = type;
}

void ElementFinder::note_access(Value pointer, Type type) { note_access(index_of(pointer), type); }

void ElementFinder::note_access(size_t index, Type type) {
  if (!type.is_float()) type = Type::integer(8 * static_cast<unsigned>(size_of(type)));
  Elements& elements = elements_[find(index)];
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
