#include "engine/graph/graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/support/error.h"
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
  copy.result = result;
  copy.globals = globals;
  copy.kept = kept;
  copy.immediates_ = immediates_;
  copy.immediate_ids_ = immediate_ids_;
  return copy;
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

size_t Graph::ImmediateHash::operator()(const Immediate& immediate) const {
  const uint64_t tag = uint64_t{immediate.type.bits()} << 3 | static_cast<uint64_t>(immediate.kind);
  return mix_bits(immediate.bits ^ tag << 32);
}

Value Graph::intern(const Immediate& immediate) {
  const auto [entry, added] =
      immediate_ids_.try_emplace(immediate, static_cast<uint32_t>(immediates_.size()));
  if (added) immediates_.push_back(entry->first);
  return Value::immediate(entry->second);
}

Value Graph::constant_behind(Value value) const {
  while (op(value) == Op::constant || op(value) == Op::grant_always) {
    value = operand(value.node(), 0);
  }
  return value.is_immediate() ? value : Value();
}

size_t Graph::op_count() const {
  return static_cast<size_t>(std::count_if(nodes.begin(), nodes.end(),
                                           [](const Node& node) { return !is_wiring(node.op); }));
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
