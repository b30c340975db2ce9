// A graph compiled for running: one instruction for each node, with its attributes decoded and
// every operand a slot number. The first slots are the nodes' own; the immediates follow.
//
// An op with a body is taken apart. Only in steering form, where each firing takes time, does a
// strict one that stores nothing stay whole. Its steps then stand in `code` from `size()` on.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/expand.h"
#include "engine/graph/operation.h"
#include "interp/pointee.h"
#include "interp/run.h"
#include "interp/word.h"

namespace graft {

using SlotId = uint32_t;

struct Instruction : Operation {
  uint16_t count = 0;  // of operands, without the attributes
  uint32_t first = 0;  // in Bytecode::operands
  // The stride of a gep_typed, the array of an alloca, or for an indexed access one more than an
  // index into Bytecode::shapes (0: the shape is that of the array). For an op with a body, its
  // first step; for a further result of one, the step that gives it.
  uint32_t detail = 0;
};

struct Bytecode {
  explicit Bytecode(const Graph& given);

  std::span<const SlotId> inputs(NodeId id) const {
    return {operands.data() + code[id].first, code[id].count};
  }
  NodeId size() const { return own_nodes; }
  bool is_immediate(SlotId slot) const { return slot >= code.size(); }
  size_t slot_count() const { return code.size() + immediates.size(); }
  Type type(SlotId slot) const;

  /// The node of the given graph that an instruction came from.
  NodeId origin(NodeId id) const { return expansion ? expansion->origin[id] : id; }
  std::string describe(NodeId id) const { return source.describe(origin(id)); }
  /// "file:line: op: message"; without line and op for kNoNode.
  RunError error(RunError::Kind kind, NodeId id, std::string_view message) const;

  const Graph& source;
  NodeId own_nodes = 0;
  const std::optional<Expansion> expansion;  // only if the graph has defined ops
  const Graph& graph;                        // with one node for each instruction

  std::vector<Instruction> code;
  std::vector<SlotId> operands;
  std::vector<Immediate> immediates;
  std::vector<std::vector<int64_t>> shapes;
  size_t most_operands = 0;

  // The arrays are numbered: one for each argument, then the globals, then these allocas.
  std::vector<NodeId> allocas;
  std::vector<ElementUse> elements;
};

}  // namespace graft
