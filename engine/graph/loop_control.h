// What the op table cannot say of a loop_control: whether it starts again, and what it decides.
#pragma once

#include <algorithm>

#include "engine/graph/graph.h"

namespace graft {

/// What Node::runs_once must be in a legal graph: the dialect says it by a constant parent.
inline bool parent_says_once(const Graph& graph, NodeId id) {
  const std::optional<uint32_t> parent = graph.info(id).parent;
  return parent && graph.form == Form::predicate && graph.is_constant(graph.operand(id, *parent));
}

/// Whether the node needs the capability `loop_restart`.
inline bool restarts(const Graph& graph, NodeId id) {
  return graph[id].op == Op::loop_control &&
         (graph[id].runs_once == 0 ||
          std::ranges::any_of(graph.operands(id).subspan(1), &Value::is_wire));
}

/// In steering form, the stream that says whether the loop goes on which this op leads a value
/// into. No value for an op that enters no loop.
inline Value decider_of(const Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  if (op == Op::loop_control) return Value::wire(id + 1);
  return op == Op::carry || op == Op::invariant ? graph.operand(id, 1) : Value();
}

}  // namespace graft
