#include "engine/rewrite/patch_builder.h"

#include <algorithm>
#include <optional>

#include "engine/analysis/analyses.h"
#include "engine/graph/conversions.h"

namespace graft {
namespace {

/// Removes the elements from `begin` to `end`.
template <typename T>
void cut(std::vector<T>& items, size_t begin, size_t end) {
  items.erase(items.begin() + static_cast<ptrdiff_t>(begin),
              items.begin() + static_cast<ptrdiff_t>(end));
}

/// Whether the body has other types than one that all operands and the result share.
bool hides_types(const OpInfo& info) {
  return !info.body.empty() &&
         !(is_shared(info.result) && std::ranges::all_of(info.slots, is_shared, &Slot::sort) &&
           std::ranges::all_of(info.body, &Type::is_none, &BodyStep::type));
}

}  // namespace

[[gnu::flatten]] bool PatchBuilder::accept(uint32_t rule) {
  if (!refusals_.empty() && refusals_.contains({root_, rule})) return false;
  recipe_ = &recipes_[rule];
  read_as(*recipe_->plan);
  const Patch last = out_.before(out_.patches.size());
  first_node_ = last.nodes_end;
  if (!build()) {
    out_.nodes.resize(last.nodes_end);
    out_.forwards.resize(last.forwards_end);
    return false;
  }
  // A count of uses stays true only if no other rewrite touches the ops that it is about.
  const bool exclusive = recipe_->plan->traits.counts_uses;
  for (const NodeId id : matched_ops()) out_.claims.push_back({id, exclusive || is_replaced(id)});
  if (last.root == root_ && !finds_all_) drop_last_patch();
  out_.patches.push_back({root_, rule, static_cast<uint32_t>(out_.claims.size()),
                          static_cast<uint32_t>(out_.nodes.size()),
                          static_cast<uint32_t>(out_.forwards.size())});
  return !finds_all_;
}

void PatchBuilder::drop_last_patch() {
  const Patch last = out_.patches.back();
  const Patch before = out_.before(out_.patches.size() - 1);
  cut(out_.claims, before.claims_end, last.claims_end);
  cut(out_.nodes, before.nodes_end, last.nodes_end);
  cut(out_.forwards, before.forwards_end, last.forwards_end);
  out_.patches.pop_back();
}

bool PatchBuilder::is_replaced(NodeId id) const {
  return std::ranges::any_of(recipe_->rule->replacements, [&](const Replacement& replacement) {
    return graph_.owner(bound(replacement.old_value).node()) == id;
  });
}

bool PatchBuilder::build() {
  const Rule& rule = *recipe_->rule;
  // No proof speaks of an ill-formed op in a file. Lowering must still reach it.
  const auto is_sound = [&](NodeId id) { return is_well_formed(graph_, id); };
  if (!rule.shipped && !std::ranges::all_of(matched_ops(), is_sound)) return false;
  for (uint32_t i = 0; i < recipe_->node_count; ++i) {
    out_.nodes.push_back({{.line = graph_[root_].line}, kNoNode, root_});
  }
  for (size_t index = 0; index < rule.made.size(); ++index) {
    if (!make_op(index)) return false;
  }
  if (recipe_->plan->traits.moves_memory && !place_accesses()) return false;
  return std::ranges::all_of(rule.replacements, [&](const auto& one) { return replace(one); });
}

Value PatchBuilder::keep(const Datum& datum) {
  if (datum.value || datum.kind != Datum::Kind::immediate) return datum.value;
  out_.computed.push_back(datum.immediate);
  return Value::immediate(Patches::kLocal + static_cast<uint32_t>(out_.computed.size() - 1));
}

Value PatchBuilder::value_for(const Operand& operand) {
  if (operand.kind == Operand::Kind::computed) {
    const Datum datum = evaluate(operand.computed, *this, snapshot());
    return datum.kind == Datum::Kind::immediate ? keep(datum) : Value();
  }
  const uint32_t made = recipe_->new_node[operand.variable];
  if (made != CompiledRule::kMatched) return Value::wire(Patches::kLocal + made);
  const Value value = bound(operand.variable);
  return value ? value : keep(value_of(operand.variable));
}

Type PatchBuilder::type_of(Value value) const {
  if (Patches::is_new_node(value)) return new_node(value).node.type;
  return Patches::is_computed(value) ? computed(value).type : graph_.type(value);
}

std::string_view PatchBuilder::word_of(Value value) const {
  if (value.is_wire()) return {};
  return (Patches::is_computed(value) ? computed(value) : graph_.immediate(value)).keyword().text();
}

void PatchBuilder::store_operands(Node& node, std::span<const Value> operands) {
  node.operand_count = static_cast<uint16_t>(operands.size());
  if (operands.size() <= Node::kInlineOperands) {
    for (size_t i = 0; i < operands.size(); ++i) node.storage[i] = operands[i];
    return;
  }
  node.storage[0] = Value::wire(static_cast<uint32_t>(out_.long_operands.size()));
  out_.long_operands.insert(out_.long_operands.end(), operands.begin(), operands.end());
}

bool PatchBuilder::gather_operands(const OpForm& form) {
  operands_.clear();
  for (const Operand& operand : form.operands) {
    if (operand.kind != Operand::Kind::list) {
      operands_.push_back(value_for(operand));
      if (!operands_.back()) return false;
      continue;
    }
    const auto values = list(operand.variable);
    operands_.insert(operands_.end(), values.begin(), values.end());
  }
  return operands_.size() <= Node::kMaxOperands;
}

/// Gives computed numbers the type that their place needs, and checks every operand's type.
bool PatchBuilder::fit_operands(Op op, Type result) {
  const OpInfo& info = (*graph_.ops)[op];
  Type shared = is_shared(info.result) ? result : Type();
  for (const bool is_computed : {false, true}) {
    for (size_t i = 0; i < operands_.size() && shared.is_none(); ++i) {
      if (is_shared(info.slot(i).sort) && Patches::is_computed(operands_[i]) == is_computed) {
        shared = type_of(operands_[i]);
      }
    }
  }
  for (size_t i = 0; i < operands_.size(); ++i) {
    const Sort sort = info.slot(i).sort;
    if (Patches::is_computed(operands_[i])) {
      Immediate& number = computed(operands_[i]);
      if (is_shared(sort) && number.type.is_none()) number = number.as(shared);
      if (sort == Sort::boolean && number.type.is_none()) number = number.as(Type::boolean());
      if (number.is_number() && number.type.is_none()) {
        if (info.writes && i == 0) return false;  // nothing says how wide the element is
        const bool whole = number.kind == Immediate::Kind::integer;
        number = number.as(whole ? Type::integer(64) : Type::floating(64));
      }
    }
    const Type type = type_of(operands_[i]);
    if (type.is_none() && Patches::is_new_node(operands_[i])) continue;  // made later, for a `prev`
    if (type.is_none() != (sort == Sort::attribute) || !admits(sort, type)) return false;
    if (sort == Sort::attribute && !is_allowed_word(info.slot(i).words, word_of(operands_[i])))
      return false;
    if (is_shared(sort) && !shared.is_none() && !compatible(type, shared)) return false;
  }
  return op != Op::icmp || !shared.is_float();
}

bool PatchBuilder::make_op(size_t index) {
  const Rule& rule = *recipe_->rule;
  const OpForm& form = rule.made[index];
  const CompiledRule::Made& layout = recipe_->made[index];
  const NodeId old = layout.replaces != kNoVariable ? bound(layout.replaces).node() : kNoNode;
  const NodeId twin = form.same_op_as != kNoVariable ? bound(form.same_op_as).node() : kNoNode;
  const Op op = twin != kNoNode ? graph_[twin].op : form.ops[0];
  const OpInfo& info = (*graph_.ops)[op];
  if (!gather_operands(form) || !info.takes(operands_.size())) return false;

  // The immediate of a unit takes no wire, unless the input gave it one.
  for (size_t i = 0; !info.body.empty() && i < operands_.size(); ++i) {
    const bool was_wire = twin != kNoNode && graph_.operand(twin, i).is_wire();
    if (info.slot(i).folds && operands_[i].is_wire() && !was_wire) return false;
  }

  Node node = old != kNoNode    ? graph_[old]
              : twin != kNoNode ? graph_[twin]
                                : Node{.line = graph_[root_].line};
  if (node.op != op) node.latency = 0;
  node.op = op;
  node.type = rule.variables[form.results[0]].type;
  if (layout.type_source != kNoVariable) {
    const Value source = bound(layout.type_source);
    node.type = source ? graph_.type(source) : node.type;
  }
  std::optional<OpTypes> inner;
  if (node.type.is_none() || info.results > 1 || hides_types(info)) {
    const bool as_before = node.type.is_none() && twin != kNoNode && info.result == Sort::given;
    inner.emplace(types_in(form, op, as_before ? graph_[twin].type : node.type));
    if (twin == kNoNode && !inner->fits()) return false;
    if (!compatible(node.type, inner->result(0))) node.type = inner->result(0);
  }
  if (node.type.is_none() != (info.result == Sort::none) || !admits(info.result, node.type) ||
      !fit_operands(op, node.type)) {
    return false;
  }
  if ((op == Op::cast || !info.converts.empty()) &&
      (twin == kNoNode || is_well_formed(graph_, twin)) &&
      !is_well_formed_cast(op == Op::cast ? word_of(operands_[1]) : info.converts,
                           type_of(operands_[0]), node.type)) {
    return false;
  }
  store_operands(node, operands_);
  node.runs_once = info.parent && runs_once(operands_[*info.parent]) ? 1 : 0;

  const uint32_t place = recipe_->new_node[form.results[0]];
  out_.nodes[first_node_ + place] = {node, old, old != kNoNode ? old : root_};
  for (size_t i = 1; i < form.results.size(); ++i) {
    if (inner->result(i).is_none()) return false;
    Node& result = out_.nodes[first_node_ + place + i].node;
    result.op = Op::result;
    result.type = inner->result(i);
    const Value owner = Value::wire(Patches::kLocal + place);
    store_operands(result, {&owner, 1});
  }
  return true;
}

/// Where the op leaves the type of a further result open, it is that of the value it replaces.
OpTypes PatchBuilder::types_in(const OpForm& form, Op op, Type first) {
  std::vector<Type> stated{first};
  for (const VariableId result : std::span(form.results).subspan(1)) {
    stated.push_back(recipe_->rule->variables[result].type);
    for (const Replacement& replacement : recipe_->rule->replacements) {
      if (replacement.new_value.variable != result) continue;
      stated.back() = graph_.type(bound(replacement.old_value));
    }
  }
  types_.clear();
  for (const Value value : operands_) types_.push_back(type_of(value));
  return {*graph_.ops, op, types_, stated};
}

/// A constant parent makes a loop run once, unless it only came from folding that of a matched one.
bool PatchBuilder::runs_once(Value parent) const {
  if (graph_.form != Form::predicate) return false;
  if (Patches::is_new_node(parent)) {
    const Op op = new_node(parent).node.op;
    if (op != Op::constant && op != Op::grant_always) return false;
  } else if (parent.is_wire() && !graph_.constant_behind(parent)) {
    return false;
  }
  return std::ranges::none_of(matched_ops(), [&](NodeId id) {
    const std::optional<uint32_t> old = graph_.info(id).parent;
    return old && graph_[id].runs_once == 0 && graph_.constant_behind(graph_.operand(id, *old));
  });
}

/// New accesses stand where the last matched one did. No access may pass one that it conflicts
/// with.
bool PatchBuilder::place_accesses() {
  const AliasSets& arrays = snapshot().analyses->alias_sets();
  NodeId last = 0;
  for (const NodeId id : matched_ops()) {
    if (graph_.info(id).accesses_memory()) last = std::max(last, id);
  }
  const bool anywhere = recipe_->plan->traits.crosses_rounds;
  for (const NodeId moved : matched_ops()) {
    if (!graph_.info(moved).accesses_memory()) continue;
    for (NodeId id = anywhere ? 0 : moved + 1; id < (anywhere ? graph_.size() : last + 1); ++id) {
      if (id != moved && arrays.conflict(moved, id) && !is_replaced(id)) return false;
    }
  }
  for (Patches::NewNode& made : std::span(out_.nodes).subspan(first_node_)) {
    if (!(*graph_.ops)[made.node.op].accesses_memory() || made.slot == last) continue;
    made.slot = kNoNode;
    made.position = last;
  }
  return true;
}

bool PatchBuilder::replace(const Replacement& replacement) {
  const NodeId old = bound(replacement.old_value).node();
  const Value value = value_for(replacement.new_value);
  if (!value) return false;
  if (Patches::is_computed(value)) {
    Immediate& number = computed(value);
    if (number.type.is_none()) number = number.as(graph_[old].type);
  }
  if (!compatible(type_of(value), graph_[old].type)) return false;
  if (!Patches::is_new_node(value) || new_node(value).slot != old) {
    out_.forwards.push_back({old, value});
  }
  return true;
}

}  // namespace graft
