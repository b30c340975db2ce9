// Each address into one known array gets a twin variable: its distance from the array's start.
// Accesses and compares then use the twins, and most addresses are left without a use.
#include <utility>

#include "flow/accesses.h"
#include "flow/simplify.h"
#include "flow/transforms.h"

namespace graft::loops {
namespace {

constexpr Type kOffset = Type::integer(64);

class Indexing {
 public:
  explicit Indexing(Cfg& cfg) : cfg_(cfg), points_to_(cfg) {}

  /// Returns whether a loop carried an address.
  bool run() {
    find_addresses();
    bool carried = false;
    for (BlockId id = 0; id < cfg_.size(); ++id) {
      const std::vector<Instruction> ops = std::exchange(cfg_[id].ops, {});
      for (Value& parameter : cfg_[id].parameters) {
        if (!offsets_.contains(parameter)) continue;
        define_address(id, parameter);
        parameter = offsets_[parameter];
      }
      for (const Instruction& op : ops) rewrite(id, op);
      for (Jump& jump : cfg_[id].jumps) {
        for (size_t p = 0; p < jump.passed.size(); ++p) {
          const Value parameter = cfg_[jump.to].parameters[p];
          const bool is_offset = offsets_.contains(parameter) || twins_.contains(parameter);
          if (!is_offset || !jump.passed[p]) continue;
          jump.passed[p] = offset_of(jump.passed[p]);
          carried |= jump.to <= id;
        }
      }
    }
    return carried;
  }

 private:
  bool is_counted(Value value) const {
    if (!value || cfg_.type(value) != Type::pointer()) return false;
    return value.is_wire() ? offsets_.contains(value) : !cfg_.pool.immediate(value).is_number();
  }
  Value array_of(Value address) const { return points_to_.of(address).only(); }
  Value offset_of(Value address) {
    return address.is_wire() ? offsets_.at(address) : cfg_.pool.integer(kOffset, 0);
  }

  /// Those that are made from their array by plain `gep`s alone.
  void find_addresses() {
    std::vector<std::pair<Value, Value>> made_from;
    const auto add = [&](Value source, Value address) {
      if (cfg_.type(address) != Type::pointer() || !array_of(address)) return;
      offsets_[address];
      if (source) made_from.emplace_back(address, source);
    };
    for (const Block& block : cfg_.blocks) {
      for (const Instruction& op : block.ops) {
        if (op.op() == Op::gep) add(op.operands[0], op.result);
        for (size_t i = 1; op.op() == Op::sel && i < 3; ++i) add(op.operands[i], op.result);
      }
      for_each_passed(cfg_, block, add);
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (const auto& [address, source] : made_from) {
        changed |= !is_counted(source) && offsets_.erase(address) > 0;
      }
    }
    for (auto& entry : offsets_) twins_.insert(entry.second = cfg_.new_variable(kOffset));
  }

  void define_address(BlockId block, Value address) {
    cfg_.assign(
        block, address,
        cfg_.emit(block, Op::gep, Type::pointer(), {array_of(address), offset_of(address)}));
  }

  Value sum_of(BlockId block, Value address, std::span<const Value> indices) {
    Value sum = offset_of(address);
    for (const Value index : indices) {
      sum = cfg_.emit(block, Op::add, kOffset, {sum, cfg_.resize(block, index, kOffset)});
    }
    return sum;
  }

  void rewrite(BlockId block, Instruction op) {
    const uint32_t branch_line = std::exchange(cfg_[block].line, op.node.line);
    std::vector<Value>& operands = op.operands;
    const size_t base = Access::base_place(op.op());
    if (offsets_.contains(op.result)) {
      cfg_.assign(block, offsets_[op.result],
                  op.op() == Op::gep
                      ? sum_of(block, operands[0], std::span(operands).subspan(1))
                      : cfg_.emit(block, Op::sel, kOffset,
                                  {operands[0], offset_of(operands[1]), offset_of(operands[2])}));
      define_address(block, op.result);
    } else {
      if (Access::is_one(op.op()) && is_counted(operands[base]) && operands.size() <= base + 2) {
        const Value index = sum_of(block, operands[base], std::span(operands).subspan(base + 1));
        operands[base] = array_of(operands[base]);
        operands.resize(base + 1);
        operands.push_back(index);
        op.node.op = base == 1 ? Op::store_indexed : Op::load_indexed;
      } else if (op.op() == Op::icmp && is_counted(operands[0]) && is_counted(operands[1]) &&
                 array_of(operands[0]) == array_of(operands[1])) {
        const Compare test = cfg_.test(op).as_signed();
        operands = {offset_of(operands[0]), offset_of(operands[1]), cfg_.pool.keyword(test.word())};
      }
      cfg_[block].ops.push_back(std::move(op));
    }
    cfg_[block].line = branch_line;
  }

  Cfg& cfg_;
  const PointsTo points_to_;
  std::map<Value, Value> offsets_;
  std::set<Value> twins_;
};

/// An index is signed at any width, and no array has 2^31 elements.
void drop_extensions(Cfg& cfg) {
  const Structure structure(cfg);
  for (Block& block : cfg.blocks) {
    for (Instruction& op : block.ops) {
      if (op.op() != Op::load_indexed && op.op() != Op::store_indexed) continue;
      const Instruction* index = structure.definition(op.operands.back());
      if (index == nullptr || op.access().indices().size() != 1) continue;
      const unsigned width = index->operands.empty() ? 0 : cfg.type(index->operands[0]).width();
      if ((index->op() == Op::sext && width > 1) || (index->op() == Op::zext && width >= 32)) {
        op.operands.back() = index->operands[0];
      }
    }
  }
}

}  // namespace

bool index_pointers(Cfg& cfg) {
  const bool carried = Indexing(cfg).run();
  simplify(cfg);
  drop_extensions(cfg);
  simplify(cfg);
  if (carried) cfg.note("index_pointers", 0, "turned the addresses that loops carry into indices");
  return carried;
}

}  // namespace graft::loops
