#include "interp/random/program_builder.h"

#include <numeric>
#include <set>

namespace graft {

ProgramBuilder::ProgramBuilder(Graph& graph) : graph_(graph), blocks_(1) {}

ProgramBuilder::Variable ProgramBuilder::declare(Value fallback) {
  fallbacks_.push_back(fallback);
  return fallbacks_.size() - 1;
}

Value ProgramBuilder::get(Variable variable, Block block) {
  const auto [entry, missing] = blocks_[block].values.try_emplace(variable);
  if (!missing) return entry->second;
  const auto id = static_cast<NodeId>(items_.size());
  items_.push_back({Op::block_argument, graph_.type(fallbacks_[variable]), {}, block, variable});
  blocks_[block].arguments.push_back(id);
  return entry->second = Value::wire(id);
}

Value ProgramBuilder::add(Op op, Type type, std::vector<Value> operands) {
  const auto id = static_cast<NodeId>(items_.size());
  items_.push_back({op, type, std::move(operands), current_});
  blocks_[current_].items.push_back(id);
  return Value::wire(id);
}

Type ProgramBuilder::type(Value value) const {
  return value.is_wire() ? items_[value.node()].type : graph_.type(value);
}

ProgramBuilder::Block ProgramBuilder::new_block() {
  blocks_.emplace_back();
  return blocks_.size() - 1;
}

void ProgramBuilder::jump(Block target) {
  add(Op::br, {}, {});
  blocks_[current_].targets = {target};
  blocks_[target].predecessors.push_back(current_);
}

void ProgramBuilder::branch(Value condition, Block then, Block otherwise) {
  add(Op::cond_br, {}, {condition});
  blocks_[current_].targets = {then, otherwise};
  blocks_[then].predecessors.push_back(current_);
  blocks_[otherwise].predecessors.push_back(current_);
}

void ProgramBuilder::leave(std::vector<Value> returned) {
  add(Op::return_, {}, std::move(returned));
}

Value ProgramBuilder::resolve(Value value) const {
  while (value.is_wire() && items_[value.node()].replacement)
    value = items_[value.node()].replacement;
  return value;
}

Value ProgramBuilder::final_value(Value value) const {
  value = resolve(value);
  return value.is_wire() ? Value::wire(items_[value.node()].node) : value;
}

void ProgramBuilder::connect_arguments() {
  // Asking a predecessor can add items, which this loop then reaches.
  for (size_t id = 0; id < items_.size(); ++id) {
    if (items_[id].op != Op::block_argument) continue;
    for (const Block from : blocks_[items_[id].block].predecessors) {
      const Value passed = get(items_[id].variable, from);
      items_[id].operands.push_back(passed);
    }
  }
}

bool ProgramBuilder::drop_trivial_arguments() {
  bool dropped = false;
  for (NodeId id = 0; id < items_.size(); ++id) {
    Item& item = items_[id];
    if (item.op != Op::block_argument || item.replacement) continue;
    std::set<Value> passed;
    for (const Value value : item.operands) passed.insert(resolve(value));
    passed.erase(Value::wire(id));
    if (passed.size() > 1) continue;
    item.replacement = passed.empty() ? fallbacks_[item.variable] : *passed.begin();
    dropped = true;
  }
  return dropped;
}

void ProgramBuilder::mark_live() {
  std::vector<Value> open;
  for (NodeId id = 0; id < items_.size(); ++id) {
    const Op op = items_[id].op;
    if (op != Op::block_argument && (*graph_.ops)[op].pinned) open.push_back(Value::wire(id));
  }
  while (!open.empty()) {
    const Value value = resolve(open.back());
    open.pop_back();
    if (!value.is_wire() || items_[value.node()].live) continue;
    Item& item = items_[value.node()];
    item.live = true;
    open.insert(open.end(), item.operands.begin(), item.operands.end());
  }
}

std::vector<Value> ProgramBuilder::final_operands(const Item& item) const {
  std::vector<Value> operands;
  for (const Value value : item.operands) operands.push_back(final_value(value));
  if (item.op != Op::br && item.op != Op::cond_br) return operands;
  const BlockData& from = blocks_[item.block];
  for (const Block target : from.targets) {
    operands.push_back(Value::wire(blocks_[target].node));
    for (const NodeId id : blocks_[target].arguments) {
      if (items_[id].live) operands.push_back(final_value(from.values.at(items_[id].variable)));
    }
  }
  return operands;
}

void ProgramBuilder::finish(Random& random, bool shuffle_blocks) {
  connect_arguments();
  while (drop_trivial_arguments()) {
  }
  mark_live();
  std::vector<Block> order(blocks_.size());
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = order.size() - 1; shuffle_blocks && i > 1; --i) {
    std::swap(order[i], order[1 + random.below(i)]);
  }
  for (const Block block : order) {
    BlockData& data = blocks_[block];
    data.node = graph_.add(Op::block, {}, {}).node();
    for (const std::vector<NodeId>* part : {&data.arguments, &data.items}) {
      for (const NodeId id : *part) {
        Item& item = items_[id];
        if (item.live) item.node = graph_.add(item.op, item.type, {}, graph_.size() + 1).node();
      }
    }
  }
  for (const Item& item : items_) {
    if (item.live && item.op != Op::block_argument)
      graph_.set_operands(item.node, final_operands(item));
  }
}

}  // namespace graft
