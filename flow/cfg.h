// Control-flow form as blocks that are easy to copy, cut and reorder.
//
// A wire here names a variable. Between passes each variable is set once (SSA form). Within a pass
// it may be set in many places, so that code can be copied as it is; `simplify` then restores SSA.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/graph/access.h"
#include "engine/graph/compare.h"
#include "flow/loop_plan.h"
#include "flow/passes.h"

namespace graft::loops {

using BlockId = uint32_t;
inline constexpr BlockId kNoBlock = UINT32_MAX;

/// A `constant` copies any value.
struct Instruction {
  Node node;  // without its operands
  Value result;
  std::vector<Value> operands;

  Op op() const { return node.op; }
  /// Of a load or a store.
  Access access() const { return {op(), operands}; }
  Value& base() { return operands[Access::base_place(op())]; }
};

struct Jump {
  BlockId to = kNoBlock;
  std::vector<Value> passed;  // no value stands for one that is never used
};

struct Block {
  std::vector<Value> parameters;
  std::vector<Instruction> ops;
  std::vector<Jump> jumps;      // none for a return; of two, the first is taken if the test is true
  std::vector<Value> operands;  // the test, or what is returned
  double taken = 0.5;           // how likely the first of two jumps is
  uint32_t line = 0;            // of the branch or return
  uint32_t label_line = 0;
  LoopMark mark;
  bool starts_stage = false;

  Op terminator() const {
    return jumps.empty() ? Op::return_ : jumps.size() == 1 ? Op::br : Op::cond_br;
  }
  /// Keeps only this jump.
  void always_take(size_t jump);
};

class Cfg {
 public:
  /// Whether the graph is in control-flow form, of moderate size, and has only ops that may be
  /// copied.
  static bool can_hold(const Graph& graph);

  /// The reachable blocks of any graph in control-flow form, in order and otherwise as they are.
  /// Each variable has the number of its node.
  static Cfg as_written(const Graph& graph, std::span<const std::optional<double>> taken = {});
  /// The same, simplified and with the odds of each branch. `taken` gives for each cond_br how
  /// likely it is true, if that is known.
  explicit Cfg(const Graph& graph, std::span<const std::optional<double>> taken = {});

  /// With no blocks so far. Variables and immediates keep their meaning.
  Cfg without_code() const;

  /// With `indexed` false, an access to a pointer takes a `gep`, which every array can run.
  Graph to_graph(bool indexed) const;

  Graph pool;                 // the signature and the immediates
  std::vector<Type> types;    // of the variables
  std::vector<Block> blocks;  // the first is the entry, and has no parameters
  std::vector<LoopEvent> events;
  int64_t max_elements = INT32_MAX;  // of any one array

  Block& operator[](BlockId id) { return blocks[id]; }
  const Block& operator[](BlockId id) const { return blocks[id]; }
  BlockId size() const { return static_cast<BlockId>(blocks.size()); }
  const OpInfo& info(const Instruction& op) const { return (*pool.ops)[op.op()]; }
  Type type(Value value) const { return value.is_wire() ? types[value.node()] : pool.type(value); }
  std::optional<int64_t> number(Value value) const;
  std::string_view keyword(Value value) const { return pool.immediate(value).keyword().text(); }
  /// Of an icmp.
  Compare test(const Instruction& op) const { return Compare::of(pool, op.op(), op.operands[2]); }
  size_t op_count() const;
  /// Whether the op only computes one result, and may run where the source does not run it.
  bool can_speculate(const Instruction& op) const;

  Value new_variable(Type type);
  BlockId add_block(Block block = {});
  /// Appends an op to a block, at the line of its branch.
  Value emit(BlockId block, Op op, Type type, std::vector<Value> operands);
  Value compare(BlockId block, Value a, Value b, Compare test);
  /// The integer with another width, keeping its sign.
  Value resize(BlockId block, Value value, Type type);
  void assign(BlockId block, Value variable, Value value);
  /// Puts an empty block on an edge.
  BlockId split_edge(BlockId from, size_t jump);
  /// Moves the ops from `at` on, and the branch, to a new block that follows.
  BlockId split_block(BlockId block, size_t at);
  /// Copies blocks with the jumps among them. Gives each block's copy, or the block itself.
  std::vector<BlockId> copy_blocks(std::span<const BlockId> originals);

  void note(std::string_view pass, uint32_t line, std::string what) {
    events.push_back({pass, line, std::move(what)});
  }

 private:
  Cfg() = default;
};

/// Calls `visit` with each value that a block reads, in order.
template <typename AnyBlock, typename Visit>
void for_each_use(AnyBlock& block, Visit visit) {
  for (auto& op : block.ops) {
    for (auto& value : op.operands) visit(value);
  }
  for (auto& value : block.operands) visit(value);
  for (auto& jump : block.jumps) {
    for (auto& value : jump.passed) visit(value);
  }
}

/// To pass for a value that is never used.
Value any_value(Graph& pool, Type type);

/// For each variable, how often it is read.
std::vector<uint32_t> count_uses(const Cfg& cfg);

}  // namespace graft::loops
