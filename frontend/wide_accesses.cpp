// clang copies a struct of two ints as one i64. Neura's memory is one of elements, so such an
// access to an argument becomes one for each element.
#include <map>
#include <utility>

#include "frontend/draft.h"
#include "frontend/elements.h"

namespace graft::frontend {
namespace {

class Splitter {
 public:
  explicit Splitter(Draft& draft) : draft_(draft), pool_(draft.pool) {}

  void run() {
    const std::vector<BlockId> order = draft_.block_order();
    const std::vector<Type> fields = find_fields(order);
    for (const BlockId block : order) {
      draft_.current = block;
      for (const NodeId id : std::exchange(draft_.blocks[block].body, {})) {
        draft_.line = pool_[id].line;
        if (fields[id].is_none()) {
          draft_.blocks[block].body.push_back(id);
        } else {
          pool_[id].op == Op::load ? split_load(id, fields[id]) : split_store(id, fields[id]);
        }
      }
    }
  }

 private:
  /// For each access that spans several fields, their type.
  std::vector<Type> find_fields(const std::vector<BlockId>& order) {
    ElementFinder finder(draft_);
    std::vector<NodeId> accesses;
    for (const BlockId block : order) {
      for (const NodeId id : draft_.blocks[block].body) {
        if (pool_[id].op == Op::load || pool_[id].op == Op::store) accesses.push_back(id);
        if (pool_[id].op != Op::store || pool_.op(pool_.operand(id, 0)) != Op::load) continue;
        // Only one end of a copy may have an address that names the struct.
        const Value to = pool_.operand(id, 1);
        const Value from = pool_.operand(pool_.operand(id, 0).node(), 0);
        share_fields(finder, from, to);
        share_fields(finder, to, from);
      }
    }
    std::vector<Type> fields(pool_.size());
    for (const NodeId id : accesses) {
      const Type whole =
          pool_.type(pool_[id].op == Op::load ? Value::wire(id) : pool_.operand(id, 0));
      const Elements& elements = finder.behind(pool_.operands(id).back());
      Type field = elements.has_mixed_structs ? Type() : elements.in_source;
      if (field.is_none() ||
          (!elements.declared.is_none() && elements.declared.width() > field.width())) {
        field = elements.declared;
      }
      if (elements.has_argument && whole.is_integer() && !field.is_none() &&
          whole.width() > field.width() && whole.width() % field.width() == 0) {
        fields[id] = field;
      }
    }
    return fields;
  }

  static void share_fields(ElementFinder& finder, Value known, Value unknown) {
    if (finder.behind(unknown).declared.is_none())
      finder.note_declared(unknown, finder.behind(known).declared);
  }

  /// The whole is put together too, for any user but a store.
  void split_load(NodeId id, Type field) {
    const Type whole = pool_[id].type;
    std::vector<Value>& parts = parts_[Value::wire(id)];
    std::vector<Value> placed;
    for (unsigned bit = 0; bit < whole.width(); bit += field.width()) {
      parts.push_back(
          draft_.add(Op::load, field, {draft_.add_address({pool_.operand(id, 0), bit / 8})}));
      const Value bits = draft_.convert(parts.back(), Type::integer(field.width()));
      Value wide = draft_.add(Op::zext, whole, {bits});
      if (bit > 0) wide = draft_.add(Op::shl, whole, {wide, pool_.integer(whole, bit)});
      if (placed.size() == 2) placed = {draft_.add(Op::or_, whole, placed)};
      placed.push_back(wide);
    }
    pool_[id].op = Op::or_;
    pool_.set_operands(id, placed);
    draft_.blocks[draft_.current].body.push_back(id);
  }

  Value part_of(Value value, unsigned bit, Type field) {
    const auto loaded = parts_.find(value);
    if (loaded != parts_.end() && pool_.type(loaded->second[0]).width() == field.width()) {
      return loaded->second[bit / field.width()];
    }
    return draft_.bits_of(value, bit, field);
  }

  void split_store(NodeId id, Type field) {
    const Value value = pool_.operand(id, 0);
    for (unsigned bit = 0; bit < pool_.type(value).width(); bit += field.width()) {
      draft_.add(Op::store, Type::boolean(),
                 {part_of(value, bit, field), draft_.add_address({pool_.operand(id, 1), bit / 8})});
    }
  }

  Draft& draft_;
  Graph& pool_;
  std::map<Value, std::vector<Value>> parts_;  // of each load that was split
};

}  // namespace

void split_wide_accesses(Draft& draft) { Splitter(draft).run(); }

}  // namespace graft::frontend
