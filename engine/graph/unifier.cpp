#include "engine/graph/unifier.h"

#include <algorithm>
#include <cassert>

namespace graft {

TypeFacts TypeFacts::of(Type type) {
  if (type.is_none()) return {};
  if (type.is_integer()) return {type.is_boolean() ? kBoolean : kWide, type};
  return {type.is_float() ? kFloat : kAddress, type};
}

TypeFacts TypeFacts::of(Sort sort) {
  if (sort == Sort::boolean) return of(Type::boolean());
  if (sort == Sort::shared_int || sort == Sort::index) return {kInteger};
  if (sort == Sort::shared_float) return {kFloat};
  return sort == Sort::address ? TypeFacts{kAddress} : TypeFacts();
}

Unifier::Id Unifier::add(const TypeFacts& facts) {
  return values_.emplace_back(Entry{static_cast<Id>(values_.size()), facts}).parent;
}

Unifier::Id Unifier::group(Id id) const {
  while (values_[id].parent != id) id = values_[id].parent;
  return id;
}

bool Unifier::require(Id id, const TypeFacts& wanted) {
  TypeFacts& known = values_[group(id)].facts;
  const bool both_fixed = !known.type.is_none() && !wanted.type.is_none();
  if ((known.kinds & wanted.kinds) == 0 || (both_fixed && !compatible(known.type, wanted.type))) {
    has_clash_ = true;
    return false;
  }
  known = {known.kinds & wanted.kinds, known.type.is_none() ? wanted.type : known.type,
           known.computed_on || wanted.computed_on};
  return true;
}

bool Unifier::unite(Id a, Id b) {
  const auto [first, second] = std::minmax({group(a), group(b)});
  const TypeFacts joined = values_[second].facts;
  if (!require(first, joined)) return false;
  // Addresses are compatible, but each keeps its shape.
  if (!joined.type.is_address() || joined.type == values_[first].facts.type) {
    values_[second].parent = first;
  }
  return true;
}

void Unifier::require(Id id, Sort sort, Id& shared) {
  require(id, TypeFacts::of(sort));
  if (!is_shared(sort)) return;
  if (shared == kNone) shared = id;
  unite(shared, id);
}

void Unifier::apply_primitive(Op op, std::span<const Id> operands, Id result) {
  const OpInfo& info = ops_[op];
  if (!info.table.empty()) require(result, TypeFacts::of(info.table[0].type));
  if (info.result == Sort::address) require(result, TypeFacts::of(Type::pointer()));
  if (op == Op::load_indexed) require(result, TypeFacts::of((*this)[operands[0]].type.element()));
  Id shared = kNone;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Slot& slot = info.slot(i);
    require(operands[i], slot.sort, shared);
    const bool indexes = slot.sort == Sort::index && op >= Op::gep && op <= Op::store_indexed;
    require(operands[i], {.computed_on = !indexes});
    if (slot.words == Op::icmp) require(shared, {TypeFacts::kInteger | TypeFacts::kAddress});
  }
  require(result, info.result, shared);
  require(result, {.computed_on = true});
}

Unifier::Id Unifier::apply(Op op, std::span<const Id> operands) {
  using Kind = BodyStep::Input::Kind;
  const OpInfo& info = ops_[op];
  assert(operands.size() >= info.min_operands());
  const auto first = static_cast<Id>(values_.size());
  if (info.body.empty()) {
    for (size_t i = 0; i < info.results; ++i) add(TypeFacts::of(info.result_sort(i)));
    apply_primitive(op, operands, first);
  }
  for (const BodyStep& step : info.body) add(TypeFacts::of(step.type));
  std::vector<Id> inputs;
  for (Id s = 0; s < info.body.size(); ++s) {
    inputs.clear();
    for (const BodyStep::Input& input : info.body[s].inputs) {
      inputs.push_back(input.kind == Kind::parameter ? operands[input.index]
                       : input.kind == Kind::step    ? first + input.index
                                                     : add(TypeFacts::of(input.literal.type)));
    }
    assert(ops_[info.body[s].op].body.empty());
    apply_primitive(info.body[s].op, inputs, first + s);
  }
  return first;
}

}  // namespace graft
