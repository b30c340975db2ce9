#include "flow/cfg.h"

#include <fmt/core.h>

#include <algorithm>

#include "flow/simplify.h"

namespace graft::loops {
namespace {

constexpr size_t kMaxNodes = 20'000;
constexpr ptrdiff_t kMaxBlocks = 1'000;

NodeId terminator_of(const Graph& graph, NodeId label) {
  NodeId last = label;
  while (last + 1 < graph.size() && graph[last + 1].op != Op::block) ++last;
  const Op op = graph[last].op;
  if (op != Op::br && op != Op::cond_br && !is_return(op)) {
    graph.fail(last, fmt::format("a block ends with {}, not with a branch or a return",
                                 graph.op_name(last)));
  }
  return last;
}

Block read_ops(const Graph& graph, NodeId label, NodeId end) {
  Block block{.line = graph[end].line, .label_line = graph[label].line};
  block.mark.has_ivdep = graph.kept[graph[end].kept].attributes == kIvdepAttribute;
  for (NodeId id = label + 1; id < end; ++id) {
    const auto operands = graph.operands(id);
    if (graph[id].op == Op::block_argument) {
      block.parameters.push_back(Value::wire(id));
    } else if (graph[id].op != Op::dead) {
      block.ops.push_back({graph[id], Value::wire(id), {operands.begin(), operands.end()}});
    }
  }
  return block;
}

/// A file may fold a number of another type into an op, which then takes it at its own.
void retype_numbers(Cfg& cfg, Instruction& op) {
  const OpInfo& info = cfg.info(op);
  Type shared = is_shared(info.result) ? op.node.type : Type();
  for (size_t i = 0; i < op.operands.size() && shared.is_none(); ++i) {
    const Value value = op.operands[i];
    if (is_shared(info.slot(i).sort) && (value.is_wire() || !cfg.pool.immediate(value).is_number()))
      shared = cfg.type(value);
  }
  for (size_t i = 0; i < op.operands.size(); ++i) {
    Value& value = op.operands[i];
    if (is_shared(info.slot(i).sort) && !value.is_wire()) {
      value = cfg.pool.intern(cfg.pool.immediate(value).as(shared));
    }
  }
}

class GraphWriter {
 public:
  GraphWriter(const Cfg& cfg, bool indexed)
      : cfg_(cfg), indexed_(indexed), graph_(cfg.pool), nodes_(cfg.types.size()) {}

  Graph run() {
    for (const Block& block : cfg_.blocks) write_block(block);
    for (const auto& [id, block] : branches_) {
      std::vector<Value> operands = written(block->operands);
      for (const Jump& jump : block->jumps) {
        operands.push_back(labels_[jump.to]);
        for (size_t i = 0; i < jump.passed.size(); ++i) {
          operands.push_back(jump.passed[i]
                                 ? written(jump.passed[i])
                                 : any_value(graph_, cfg_.type(cfg_[jump.to].parameters[i])));
        }
      }
      graph_.set_operands(id, operands);
      // Once a plan has changed the loop, the promise no longer fits it.
      if (!block->mark.has_ivdep || block->mark.id >= 0) continue;
      const auto promise = std::ranges::find(graph_.kept, kIvdepAttribute, &KeptText::attributes);
      graph_[id].kept = (promise - graph_.kept.begin()) & Node::kMaxKept;
    }
    return std::move(graph_);
  }

 private:
  Value written(Value value) const { return value.is_wire() ? nodes_[value.node()] : value; }

  std::vector<Value> written(std::vector<Value> values) const {
    for (Value& value : values) value = written(value);
    return values;
  }

  void write_op(const Instruction& op) {
    Node node = op.node;
    std::vector<Value> operands = written(op.operands);
    const size_t base = Access::base_place(node.op);
    if ((node.op == Op::load_indexed || node.op == Op::store_indexed) &&
        operands.size() == base + 2 && graph_.type(operands[base]) == Type::pointer()) {
      const bool is_first = cfg_.number(op.operands.back()) == 0;
      if (!is_first && !indexed_) {
        operands[base] =
            graph_.add(Op::gep, Type::pointer(), {operands[base], operands.back()}, node.line);
      }
      if (is_first || !indexed_) {
        operands.pop_back();
        node.op = base == 1 ? Op::store : Op::load;
      }
    }
    nodes_[op.result.node()] = graph_.add_like(node, operands);
  }

  void write_block(const Block& block) {
    labels_.push_back(graph_.add(Op::block, {}, {}, block.line));
    for (const Value parameter : block.parameters) {
      nodes_[parameter.node()] =
          graph_.add(Op::block_argument, cfg_.type(parameter), {}, block.line);
    }
    for (const Instruction& op : block.ops) write_op(op);
    branches_.emplace_back(graph_.add(block.terminator(), {}, {}, block.line).node(), &block);
  }

  const Cfg& cfg_;
  bool indexed_;
  Graph graph_;
  std::vector<Value> nodes_;  // for each variable
  std::vector<Value> labels_;
  std::vector<std::pair<NodeId, const Block*>> branches_;
};

}  // namespace

void Block::always_take(size_t jump) {
  jumps = {Jump(jumps[jump])};
  operands.clear();
}

bool Cfg::can_hold(const Graph& graph) {
  const auto count = [&](auto holds) { return std::ranges::count_if(graph.nodes, holds); };
  const auto is_foreign = [&](const Node& node) {
    const OpInfo& info = (*graph.ops)[node.op];
    return !graph.ops->has_meaning(node.op) || node.op == Op::alloca_ || info.stateful ||
           (info.lenient && node.op != Op::result) || node.type.kind() == Type::Kind::opaque;
  };
  return graph.form == Form::control_flow && !graph.older_dialect && graph.size() <= kMaxNodes &&
         count(is_foreign) == 0 &&
         count([](const Node& node) { return node.op == Op::block; }) <= kMaxBlocks;
}

Cfg Cfg::as_written(const Graph& graph, std::span<const std::optional<double>> taken) {
  if (graph.size() == 0 || graph[0].op != Op::block)
    graph.fail(kNoNode, "the function has no body");
  Cfg cfg;
  cfg.pool = graph.empty_copy();
  for (const Node& node : graph.nodes) cfg.types.push_back(node.type);
  // Blocks are numbered as branches first name them, so one that none leads to is never read.
  std::vector<NodeId> labels{0};
  std::vector<BlockId> numbers(graph.size(), kNoBlock);
  for (size_t next = 0; next < labels.size(); ++next) {
    const NodeId end = terminator_of(graph, labels[next]);
    Block& block = cfg.blocks.emplace_back(read_ops(graph, labels[next], end));
    block.taken = end < taken.size() ? taken[end].value_or(kUnknownOdds) : kUnknownOdds;
    for (const Value value : graph.operands(end)) {
      if (graph.op(value) != Op::block) {
        (block.jumps.empty() ? block.operands : block.jumps.back().passed).push_back(value);
        continue;
      }
      if (value.node() == 0) graph.fail(end, "a branch to the entry block");
      if (numbers[value.node()] == kNoBlock) {
        numbers[value.node()] = static_cast<BlockId>(labels.size());
        labels.push_back(value.node());
      }
      block.jumps.push_back({numbers[value.node()]});
    }
    if (graph[end].op == Op::return_void) block.operands.clear();
  }
  order_blocks(cfg);
  return cfg;
}

Cfg::Cfg(const Graph& graph, std::span<const std::optional<double>> taken)
    : Cfg(as_written(graph, taken)) {
  live_variables(*this);  // refuses undefined values
  for (Block& block : blocks) {
    for (Instruction& op : block.ops) retype_numbers(*this, op);
  }
  simplify(*this);
  guess_odds(*this);
}

Cfg Cfg::without_code() const {
  Cfg copy;
  copy.pool = pool;
  copy.types = types;
  copy.max_elements = max_elements;
  return copy;
}

Graph Cfg::to_graph(bool indexed) const { return GraphWriter(*this, indexed).run(); }

std::optional<int64_t> Cfg::number(Value value) const {
  if (!value.is_immediate()) return std::nullopt;
  const Immediate& immediate = pool.immediate(value);
  if (immediate.kind != Immediate::Kind::integer || !immediate.type.is_integer())
    return std::nullopt;
  return immediate.integer();
}

size_t Cfg::op_count() const {
  size_t count = 0;
  for (const Block& block : blocks) count += block.ops.size();
  return count;
}

bool Cfg::can_speculate(const Instruction& op) const {
  const OpInfo& about = info(op);
  if (!about.is_pure() || about.results != 1) return false;
  return !about.faults ||
         (about.body.empty() && op.operands.size() == 2 && number(op.operands[1]).value_or(0) != 0);
}

bool Cfg::can_speculate_all(const Block& block) const {
  return std::ranges::all_of(block.ops, [&](const Instruction& op) { return can_speculate(op); });
}

Value Cfg::new_variable(Type type) {
  types.push_back(type);
  return Value::wire(static_cast<NodeId>(types.size() - 1));
}

BlockId Cfg::add_block(Block block) {
  blocks.push_back(std::move(block));
  return size() - 1;
}

Value Cfg::emit(BlockId block, Op op, Type type, std::vector<Value> operands) {
  const Value result = new_variable(type);
  blocks[block].ops.push_back(
      {{.op = op, .type = type, .line = blocks[block].line}, result, std::move(operands)});
  return result;
}

Value Cfg::compare(BlockId block, Value a, Value b, Compare test) {
  return emit(block, Op::icmp, Type::boolean(), {a, b, pool.keyword(test.word())});
}

Value Cfg::resize(BlockId block, Value value, Type wanted) {
  if (type(value).width() == wanted.width()) return value;
  if (type(value).width() < wanted.width()) return emit(block, Op::sext, wanted, {value});
  return emit(block, Op::cast, wanted, {value, pool.keyword("trunc")});
}

void Cfg::assign(BlockId block, Value variable, Value value) {
  blocks[block].ops.push_back({{.op = Op::constant, .type = type(variable)}, variable, {value}});
}

BlockId Cfg::split_edge(BlockId from, size_t jump) {
  const BlockId middle =
      add_block({.jumps = {blocks[from].jumps[jump]}, .line = blocks[from].line});
  blocks[from].jumps[jump] = {middle};
  return middle;
}

BlockId Cfg::split_block(BlockId block, size_t at) {
  const BlockId rest = add_block();
  Block& first = blocks[block];
  blocks[rest] = {.ops = {first.ops.begin() + static_cast<ptrdiff_t>(at), first.ops.end()},
                  .jumps = std::move(first.jumps),
                  .operands = std::move(first.operands),
                  .taken = first.taken,
                  .line = first.line};
  first.ops.resize(at);
  first.jumps = {{rest}};
  first.operands = {};
  return rest;
}

std::vector<BlockId> Cfg::copy_blocks(std::span<const BlockId> originals) {
  std::vector<BlockId> copies(size());
  for (BlockId id = 0; id < copies.size(); ++id) copies[id] = id;
  for (const BlockId id : originals) copies[id] = add_block(Block(blocks[id]));
  for (const BlockId id : originals) {
    for (Jump& jump : blocks[copies[id]].jumps) jump.to = copies[jump.to];
  }
  return copies;
}

Value any_value(Graph& pool, Type type) {
  for (uint32_t a = 0; type.is_address() && a < pool.arguments.size(); ++a) {
    if (pool.arguments[a] == type) return pool.argument(a);
  }
  if (type.is_address() && !pool.globals.empty())
    return pool.intern({Immediate::Kind::global, type, 0});
  return pool.intern(type.is_float() ? Immediate::of_float(type, 0)
                                     : Immediate::of_integer(type, 0));
}

std::vector<uint32_t> count_uses(const Cfg& cfg) {
  std::vector<uint32_t> uses(cfg.types.size());
  for (const Block& block : cfg.blocks) {
    for_each_use(block, [&](Value value) {
      if (value.is_wire()) ++uses[value.node()];
    });
  }
  return uses;
}

}  // namespace graft::loops
