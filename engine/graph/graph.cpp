#include "engine/graph/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "engine/support/error.h"
#include "engine/support/parallel.h"
#include "engine/support/random.h"

namespace graft {

std::string_view form_name(Form form) {
  if (form == Form::control_flow) return "control-flow";
  return form == Form::predicate ? "predicate" : "steering";
}

Graph::Graph(std::shared_ptr<const OpTable> table) : ops(std::move(table)) {}

Graph Graph::empty_copy() const {
  Graph copy(ops);
  copy.form = form;
  copy.older_dialect = older_dialect;
  copy.file = file;
  copy.name = name;
  copy.arguments = arguments;
  copy.pointees = pointees;
  copy.result = result;
  copy.further_results = further_results;
  copy.globals = globals;
  copy.kept = kept;
  copy.immediates_ = immediates_;
  copy.immediate_slots_ = immediate_slots_;
  return copy;
}

std::vector<Type> Graph::results() const {
  std::vector<Type> all = further_results;
  if (!result.is_none()) all.insert(all.begin(), result);
  return all;
}

void Graph::set_operands(NodeId id, std::span<const Value> values) {
  if (values.size() > Node::kMaxOperands) fail(id, "an op has more than 65,535 operands");
  Node& node = nodes[id];
  node.operand_count = static_cast<uint16_t>(values.size());
  if (values.size() <= Node::kInlineOperands) {
    for (size_t i = 0; i < values.size(); ++i) node.storage[i] = values[i];
    return;
  }
  node.storage[0] = Value::wire(static_cast<uint32_t>(overflow_.size()));
  overflow_.insert(overflow_.end(), values.begin(), values.end());
}

Value Graph::add(Op op, Type type, std::span<const Value> values, uint32_t line) {
  return add_like({.op = op, .type = type, .line = line}, values);
}

Value Graph::add_like(const Node& model, std::span<const Value> values) {
  const NodeId id = size();
  nodes.push_back(model);
  set_operands(id, values);
  return Value::wire(id);
}

Value& Graph::slot_for(const Immediate& wanted) {
  const uint64_t tag = uint64_t{wanted.type.bits()} << 3 | static_cast<uint64_t>(wanted.kind);
  for (size_t at = mix_bits(wanted.bits ^ tag << 32);; ++at) {
    Value& slot = immediate_slots_[at & (immediate_slots_.size() - 1)];
    if (!slot || immediate(slot) == wanted) return slot;
  }
}

Value Graph::intern(const Immediate& immediate) {
  if (immediates_.size() * 2 >= immediate_slots_.size()) {
    immediate_slots_.assign(std::max<size_t>(64, immediate_slots_.size() * 4), Value());
    for (uint32_t i = 0; i < immediates_.size(); ++i)
      slot_for(immediates_[i]) = Value::immediate(i);
  }
  Value& slot = slot_for(immediate);
  if (!slot) {
    slot = Value::immediate(static_cast<uint32_t>(immediates_.size()));
    immediates_.push_back(immediate);
  }
  return slot;
}

Value Graph::constant_behind(Value value) const {
  while (op(value) == Op::constant || op(value) == Op::grant_always) {
    value = operand(value.node(), 0);
  }
  return value.is_immediate() ? value : Value();
}

size_t Graph::op_count() const {
  std::atomic<ptrdiff_t> count = 0;
  for_each_run(size(), [&](size_t, NodeId begin, NodeId end) {
    count += std::count_if(nodes.begin() + begin, nodes.begin() + end,
                           [](const Node& node) { return !is_wiring(node.op); });
  });
  return static_cast<size_t>(count);
}

std::string Graph::op_name(NodeId id) const {
  const Node& node = nodes[owner(id)];
  return node.op == Op::unknown ? kept[node.kept].name : (*ops)[node.op].name;
}

std::string Graph::describe(NodeId id) const {
  const uint32_t line = nodes[owner(id)].line;
  return line == 0 ? op_name(id) : fmt::format("{} on line {}", op_name(id), line);
}

void Graph::fail(NodeId id, std::string_view message) const {
  const uint32_t line = id == kNoNode ? 0 : nodes[owner(id)].line;
  const std::string& place = file.empty() ? name : file;
  throw Error(line == 0 ? fmt::format("{}: {}", place, message)
                        : fmt::format("{}:{}: {}", place, line, message));
}

}  // namespace graft
