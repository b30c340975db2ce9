#include <algorithm>
#include <bit>
#include <map>

#include "frontend/draft.h"
#include "frontend/elements.h"
#include "frontend/layout.h"

namespace graft::frontend {
namespace {

Global to_global(const OwnedArray& array, const Elements& elements) {
  const bool divides = elements.stride() != 0 && array.size % size_of(elements.type) == 0;
  const Type element = divides ? elements.type : Type::integer(8);
  const uint64_t size = size_of(element);
  Global global{array.name, element, array.size / size};
  for (size_t start = 0; start < array.initial.size(); start += size) {
    uint64_t bits = 0;
    for (size_t i = std::min<size_t>(start + size, array.initial.size()); i-- > start;) {
      bits = bits << 8 | array.initial[i];
    }
    if (element == Type::floating(32)) {
      bits = Immediate::of_float(element, std::bit_cast<float>(static_cast<uint32_t>(bits))).bits;
    }
    global.initial.push_back(
        element.is_float() ? bits : static_cast<uint64_t>(wrap(bits, element.width())));
  }
  while (!global.initial.empty() && global.initial.back() == 0) global.initial.pop_back();
  return global;
}

class Finisher {
 public:
  explicit Finisher(Draft& draft)
      : draft_(draft), pool_(draft.pool), finder_(draft), graph_(pool_.ops), moved_(pool_.size()) {}

  Graph run() {
    graph_.form = Form::control_flow;
    graph_.file = pool_.file;
    graph_.name = pool_.name;
    graph_.arguments = pool_.arguments;
    graph_.result = pool_.result;
    // An array that ends in part of an element is held as bytes.
    for (const OwnedArray& array : draft_.arrays) {
      const auto stride = static_cast<uint64_t>(finder_.behind(array.address).stride());
      if (stride != 0 && array.size % stride != 0)
        finder_.note_access(array.address, Type::integer(8));
    }
    std::vector<Value> labels(draft_.blocks.size());
    for (const BlockId id : draft_.block_order()) labels[id] = copy_block(draft_.blocks[id]);
    for (const Target& target : targets_) {
      graph_.operands(target.branch)[target.place] = labels[target.block];
    }
    return std::move(graph_);
  }

 private:
  struct Target {
    NodeId branch;
    size_t place;
    BlockId block;
  };

  Value copy_block(const Block& block) {
    computed_.clear();
    line_ = block.body.empty() ? block.line : pool_[block.body[0]].line;
    const Value label = graph_.add(Op::block, {}, {}, line_);
    for (const Value argument : block.arguments) {
      moved_[argument.node()] = graph_.add(Op::block_argument, pool_.type(argument), {}, line_);
    }
    for (const NodeId id : block.body) {
      line_ = pool_[id].line;
      if (!is_fixed_address(id)) moved_[id] = copy_node(id);
    }
    line_ = block.line;
    std::vector<Value> operands;
    if (block.operand) operands.push_back(value_of(block.operand));
    const size_t first_target = targets_.size();
    for (const Edge& edge : block.edges) {
      targets_.push_back({kNoNode, operands.size(), edge.target});
      operands.emplace_back();
      for (const Value passed : edge.passed) operands.push_back(value_of(passed));
    }
    const Op op = block.edges.empty()       ? Op::return_
                  : block.edges.size() == 1 ? Op::br
                                            : Op::cond_br;
    const NodeId end = graph_.add(op, {}, operands, line_).node();
    for (size_t i = first_target; i < targets_.size(); ++i) targets_[i].branch = end;
    return label;
  }

  Value copy_node(NodeId id) {
    if (pool_[id].op == draft_.address_op) return lower_address(id);
    if (pool_[id].op == Op::load && pool_[id].type.is_address() &&
        finder_.behind(pool_.operand(id, 0)).has_argument) {
      pool_.fail(id,
                 "this reads a pointer out of an argument, and graft's arguments are flat "
                 "arrays of numbers");
    }
    std::vector<Value> operands;
    for (const Value operand : pool_.operands(id)) operands.push_back(value_of(operand));
    return graph_.add(pool_[id].op, pool_[id].type, operands, line_);
  }

  /// Such an address is made where it is used, which costs less than carrying it there.
  bool is_fixed_address(NodeId id) const {
    const auto operands = pool_.operands(id);
    return pool_[id].op == draft_.address_op &&
           std::none_of(operands.begin(), operands.end(),
                        [](Value each) { return each.is_wire(); });
  }

  Value value_of(Value value) {
    if (!value.is_wire()) return immediate_of(value);
    if (is_fixed_address(value.node())) return lower_address(value.node());
    if (!moved_[value.node()])
      pool_.fail(value.node(), "this value is used where it is not defined");
    return moved_[value.node()];
  }

  Value immediate_of(Value value) {
    Immediate immediate = pool_.immediate(value);
    if (const OwnedArray* array = draft_.array_at(value)) {
      const auto [entry, added] = globals_.try_emplace(value, graph_.globals.size());
      if (added) graph_.globals.push_back(to_global(*array, finder_.behind(value)));
      immediate.bits = entry->second;
    }
    return graph_.intern(immediate);
  }

  /// Adds a pure op, unless the block has it already.
  Value compute(Op op, Type type, const std::vector<Value>& operands) {
    Value& known = computed_[{op, operands}];
    if (!known) known = graph_.add(op, type, operands, line_);
    return known;
  }

  Value scaled(Value index, int64_t factor) {
    if (graph_.type(index).width() < 64) index = compute(Op::sext, kIndexType, {index});
    if (factor == 1) return index;
    const auto bits = static_cast<uint64_t>(factor);
    return std::has_single_bit(bits)
               ? compute(Op::shl, kIndexType,
                         {index, graph_.integer(kIndexType, std::countr_zero(bits))})
               : compute(Op::mul, kIndexType, {index, graph_.integer(kIndexType, factor)});
  }

  Value lower_address(NodeId id) {
    const Address address = draft_.address(id);
    const Value base = value_of(address.base);
    if (address.offset == 0 && address.terms.empty()) return base;
    const int64_t stride = finder_.behind(address.base).stride();
    const bool in_elements =
        stride != 0 && address.offset % stride == 0 &&
        std::all_of(address.terms.begin(), address.terms.end(),
                    [&](const Term& term) { return term.stride % stride == 0; });
    const int64_t unit = in_elements ? stride : 1;
    const bool is_plain_index =
        address.offset == 0 && address.terms.size() == 1 && address.terms[0].stride == unit;
    Value index;
    const auto add = [&](Value part) {
      index = index ? compute(Op::add, kIndexType, {index, part}) : part;
    };
    for (const Term& term : address.terms) {
      add(is_plain_index ? value_of(term.index) : scaled(value_of(term.index), term.stride / unit));
    }
    if (address.offset != 0) add(graph_.integer(kIndexType, address.offset / unit));
    return in_elements
               ? compute(Op::gep, Type::pointer(), {base, index})
               : compute(Op::gep_typed, Type::pointer(), {base, index, graph_.keyword("i8")});
  }

  Draft& draft_;
  const Graph& pool_;
  ElementFinder finder_;
  Graph graph_;
  uint32_t line_ = 0;
  std::vector<Value> moved_;
  std::vector<Target> targets_;
  std::map<Value, size_t> globals_;
  std::map<std::pair<Op, std::vector<Value>>, Value> computed_;
};

}  // namespace

Graph finish_graph(Draft& draft) { return Finisher(draft).run(); }

}  // namespace graft::frontend
