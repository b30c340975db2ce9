#include "engine/graph/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace graft {

std::string_view form_name(Form form) {
  if (form == Form::control_flow) return "control-flow";
  return form == Form::predicate ? "predicate" : "steering";
}

std::vector<Immediate> Global::initial_values() const {
  const auto kind = element.is_float() ? Immediate::Kind::floating : Immediate::Kind::integer;
  std::vector<Immediate> values;
  for (const uint64_t bits : initial) values.push_back({kind, element, bits});
  return values;
}

Graph::Graph(std::shared_ptr<const OpTable> table) : GraphHeader{std::move(table)} {}

Graph Graph::empty_copy() const {
  Graph copy(ops);
  static_cast<GraphHeader&>(copy) = *this;
  if (names.traced) copy.names = {true, {}, names.of(size())};
  copy.immediates_ = immediates_;
  copy.interned_ = interned_;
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

size_t Graph::Hash::operator()(const Immediate& immediate) const noexcept {
  return immediate.bits ^ uint64_t { immediate.type.bits() } << 35 ^
         static_cast<uint64_t>(immediate.kind) << 32;
}

Value Graph::intern(const Immediate& immediate) {
  const auto [entry, is_new] =
      interned_.try_emplace(immediate, Value::immediate(static_cast<uint32_t>(immediates_.size())));
  if (is_new) immediates_.push_back(immediate);
  return entry->second;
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
  throw Error(fmt::format("{}: {}", file_and_line(file.empty() ? name : file, line), message));
}

}  // namespace graft
