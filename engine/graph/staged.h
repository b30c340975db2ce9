// Staged form: a sequencer that calls mapped functions and branches on what they return.
#pragma once

#include <algorithm>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/graph/mapping.h"

namespace graft {

/// One configuration of the array. It has no arrays of its own: the sequencer passes them.
struct Stage {
  Graph graph;
  Mapping mapping;
};

/// A sequencer cannot compute, so its code is no Graph. In it a wire is the number of a block's
/// parameter or of a call's result, and an immediate is one of `signature`.
struct Staged {
  struct Call {
    uint32_t stage = 0;
    std::vector<Value> arguments;
    std::vector<Value> results;
    uint32_t line = 0;
  };

  struct Jump {
    uint32_t block = 0;
    std::vector<Value> passed;
  };

  struct Block {
    std::vector<Value> parameters;
    std::vector<Call> calls;
    std::vector<Jump> jumps;  // none for a return; of two, the first is taken if `operand` is true
    Value operand;            // the condition, or the returned value if there is one
  };

  Graph signature;            // the function's name, types, arrays and immediates; it has no nodes
  std::vector<Type> types;    // of the wires
  std::vector<Block> blocks;  // the first is the entry
  std::vector<Stage> stages;

  Value new_wire(Type type) {
    types.push_back(type);
    return Value::wire(static_cast<uint32_t>(types.size() - 1));
  }
  Type type(Value value) const {
    return value.is_wire() ? types[value.node()] : signature.type(value);
  }

  /// The highest of the stages.
  int ii() const {
    int highest = 0;
    for (const Stage& stage : stages) highest = std::max(highest, stage.mapping.ii);
    return highest;
  }
  /// The words of control memory that all stages take together.
  int control_words() const {
    int words = 0;
    for (const Stage& stage : stages) words += stage.mapping.ii;
    return words;
  }
  size_t op_count() const {
    size_t ops = 0;
    for (const Stage& stage : stages) ops += stage.graph.op_count();
    return ops;
  }
};

}  // namespace graft
