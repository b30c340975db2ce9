// Builds a control-flow graph from blocks and assignable variables.
#pragma once

#include <map>
#include <vector>

#include "engine/graph/graph.h"
#include "support/random.h"

namespace graft {

class ProgramBuilder {
 public:
  using Block = size_t;
  using Variable = size_t;

  /// `graph` gives the signature and holds the immediates.
  explicit ProgramBuilder(Graph& graph);

  /// `fallback` is an immediate, which the variable has until it is first set.
  Variable declare(Value fallback);
  Value get(Variable variable) { return get(variable, current_); }
  void set(Variable variable, Value value) { blocks_[current_].values[variable] = value; }

  Value add(Op op, Type type, std::vector<Value> operands);
  Type type(Value value) const;

  Block new_block();
  void enter(Block block) { current_ = block; }
  void jump(Block target);
  void branch(Value condition, Block then, Block otherwise);
  void leave(std::vector<Value> returned);

  /// Writes the nodes, with only the block arguments that are needed and without unused values.
  void finish(Random& random, bool shuffle_blocks);

 private:
  struct Item {
    Op op = Op::dead;
    Type type;
    std::vector<Value> operands;  // of a block argument: one for each predecessor
    Block block = 0;
    Variable variable = 0;
    Value replacement;
    bool live = false;
    NodeId node = kNoNode;
  };

  struct BlockData {
    std::map<Variable, Value> values;
    std::vector<NodeId> arguments;
    std::vector<NodeId> items;
    std::vector<Block> predecessors;
    std::vector<Block> targets;
    NodeId node = kNoNode;
  };

  Value get(Variable variable, Block block);
  Value resolve(Value value) const;
  Value final_value(Value value) const;
  void connect_arguments();
  bool drop_trivial_arguments();
  void mark_live();
  std::vector<Value> final_operands(const Item& item) const;

  Graph& graph_;
  std::vector<Item> items_;  // a wire names one of these until `finish`
  std::vector<BlockData> blocks_;
  std::vector<Value> fallbacks_;
  Block current_ = 0;
};

}  // namespace graft
