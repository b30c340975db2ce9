#include <algorithm>
#include <bit>
#include <map>

#include "frontend/draft.h"
#include "frontend/elements.h"
#include "frontend/layout.h"

namespace graft::frontend {
namespace {

class Finisher {
 public:
  explicit Finisher(Draft& draft)
      : draft_(draft), pool_(draft.pool), finder_(draft), graph_(pool_.ops), moved_(pool_.size()) {}

  Graph run() {
    graph_.form = Form::control_flow;
    graph_.file = pool_.file;
    graph_.name = pool_.name;
    // The sizes of memrefs come last, and each becomes an argument only if it is used.
    for (size_t a = 0; a < pool_.arguments.size() && !Extent::parse(pool_.pointees[a]); ++a) {
      keep_argument(a);
    }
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

  size_t keep_argument(size_t argument) {
    const auto [entry, added] = arguments_.try_emplace(argument, graph_.arguments.size());
    if (added) {
      graph_.arguments.push_back(pool_.arguments[argument]);
      graph_.pointees.push_back(pool_.pointees[argument]);
    }
    return entry->second;
  }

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
    if (pool_[id].op == Op::load && pool_[id].type.is_address()) describe_holders(id);
    std::vector<Value> operands;
    for (const Value operand : pool_.operands(id)) operands.push_back(value_of(operand));
    return graph_.add(pool_[id].op, pool_[id].type, operands, line_);
  }

  /// If a pointer is read out of an argument of no declared type, the accesses must show that type:
  /// pointers or a struct, and behind the pointers numbers of one size.
  void describe_holders(NodeId load) {
    const Elements& holder = finder_.behind(pool_.operand(load, 0));
    for (uint32_t i = 0; holder.is_guessed && i < pool_.immediate_count(); ++i) {
      const Value value = Value::immediate(i);
      const Immediate& argument = pool_.immediate(value);
      if (argument.kind != Immediate::Kind::argument || &finder_.behind(value) != &holder ||
          !graph_.pointees[argument.bits].empty()) {
        continue;
      }
      const auto stepped = draft_.records.find(value);
      const Elements& target = finder_.behind_stored_pointers();
      const bool only_pointers = !holder.has_mixed_structs && !holder.has_numbers;
      if (target.stride() == 0 || target.has_pointers ||
          (stepped == draft_.records.end() && !only_pointers)) {
        pool_.fail(load,
                   "this reads a pointer out of an argument whose type graft cannot tell; it "
                   "takes types from debug information, but not those with unions or bit fields");
      }
      const Record record =
          stepped != draft_.records.end() ? stepped->second : Record::of(Type::pointer(), 1);
      graph_.pointees[argument.bits] = Pointee{{record, Record::of(target.type)}}.text();
    }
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
      if (added) {
        const Elements& elements = finder_.behind(value);
        graph_.globals.push_back(to_global(*array, elements.is_mixed ? Type() : elements.type));
      }
      immediate.bits = entry->second;
    }
    if (immediate.kind == Immediate::Kind::argument) immediate.bits = keep_argument(immediate.bits);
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
  std::map<size_t, size_t> arguments_;
  std::map<Value, size_t> globals_;
  std::map<std::pair<Op, std::vector<Value>>, Value> computed_;
};

}  // namespace

Graph finish_graph(Draft& draft) { return Finisher(draft).run(); }

}  // namespace graft::frontend
