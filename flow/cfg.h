// Control-flow form as blocks that are easy to copy, cut and reorder.
//
// A wire here names a variable. Between passes each variable is set once (SSA form). Within a pass
// it may be set in many places, so that code can be copied as it is; `simplify` then restores SSA.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/graph/compare.h"
#include "flow/passes.h"

namespace graft::loops {

/// What to do with one loop. By default nothing: an innermost loop is then a stage of its own, and
/// the code between such loops is others. A step that would not be right is left out.
struct LoopPlan {
  int unroll = 1;             // copies of its body; those of an outer loop are jammed
  bool vanishes = false;      // it is replaced by all its trips
  bool interchanges = false;  // with the loop in it
  bool fuses = false;         // it takes in the loops that follow it
  bool hoists = false;        // the loads that only copying has made invariant
  bool slides = false;        // a value that the next trip loads again stays in a register
  bool packs = false;         // narrow loads become loads of words
  bool offsets = false;       // accesses at a fixed distance share an index
  bool chains = false;        // its sums stay in a row, which takes the fewest ops
  bool whole = false;         // it is one stage with the loops in it
  bool unswitched = false;  // it has a copy for the likely outcome of tests that it does not change
  bool leads = false;       // its stage has the code before it too
  bool trails = false;      // and the code after it

  auto operator<=>(const LoopPlan&) const = default;
};

/// What a loop's header says of it. Copies of the loop keep it.
struct LoopMark {
  enum class Role : uint8_t { main, remainder, fallback };

  int id = -1;  // of the loop that this one was made from
  Role role = Role::main;
  int depth = 1;   // of that loop
  int unroll = 1;  // the copies of its body that this one has
  LoopPlan plan;
  bool has_ivdep = false;     // see kIvdepAttribute
  bool shares_stage = false;  // the plan has it in one stage with others

  /// Only the main copy of a loop follows the plan.
  LoopPlan planned() const { return role == Role::main ? plan : LoopPlan(); }
};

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

struct Edge {
  BlockId from = kNoBlock;
  size_t jump = 0;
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
  Jump& jump_of(Edge edge) { return blocks[edge.from].jumps[edge.jump]; }
  const Jump& jump_of(Edge edge) const { return blocks[edge.from].jumps[edge.jump]; }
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
  bool can_speculate_all(const Block& block) const;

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

/// Calls `read` with each value that a block reads and `set` with each that it sets, in order.
void for_each_mention(auto& block, auto read, auto set) {
  for (auto& parameter : block.parameters) set(parameter);
  for (auto& op : block.ops) {
    for (auto& value : op.operands) read(value);
    set(op.result);
  }
  for (auto& value : block.operands) read(value);
  for (auto& jump : block.jumps) {
    for (auto& value : jump.passed) read(value);
  }
}

/// Calls `visit` with each value that a block reads, in order.
void for_each_use(auto& block, auto visit) {
  for_each_mention(block, visit, [](Value) {});
}

/// Calls `visit` with each value that a block's jumps pass, and the parameter that takes it.
void for_each_passed(const Cfg& cfg, const Block& block, auto visit) {
  for (const Jump& jump : block.jumps) {
    for (size_t p = 0; p < jump.passed.size(); ++p)
      visit(jump.passed[p], cfg[jump.to].parameters[p]);
  }
}

/// To pass for a value that is never used.
Value any_value(Graph& pool, Type type);

/// For each variable, how often it is read.
std::vector<uint32_t> count_uses(const Cfg& cfg);

/// For each block of a Cfg in SSA form, the variables of other blocks that it or a later one reads,
/// in the order in which the blocks set them. Those that are `exempt` count as at hand everywhere.
/// Throws an Error if another can be read before it is set.
std::vector<std::vector<Value>> live_variables(const Cfg& cfg,
                                               const std::vector<bool>& exempt = {});

}  // namespace graft::loops
