#pragma once

#include <cassert>
#include <span>

#include "engine/graph/graph.h"

namespace graft {

/// The operands of a load or a store, by what they are for.
class Access {
 public:
  static constexpr bool is_one(Op op) { return is_load(op) || is_store(op); }
  /// Which operand is the base. The indices follow it.
  static constexpr size_t base_place(Op op) { return is_store(op) ? 1 : 0; }

  Access(Op op, std::span<const Value> operands) : address_(operands.subspan(base_place(op))) {
    assert(is_one(op) && !address_.empty());
  }
  Access(const Graph& graph, NodeId id) : Access(graph[id].op, graph.operands(id)) {}

  Value base() const { return address_[0]; }
  std::span<const Value> indices() const { return address_.subspan(1); }
  /// The base, and then the indices.
  std::span<const Value> address() const { return address_; }

 private:
  std::span<const Value> address_;
};

/// The type of what a load reads or a store writes.
inline Type accessed_type(const Graph& graph, NodeId id) {
  return is_store(graph[id].op) ? graph.type(graph.operand(id, 0)) : graph[id].type;
}

}  // namespace graft
