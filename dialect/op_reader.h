// Turns a statement into a node: puts folded operands and attributes in their places, checks
// counts and types against the op table, and keeps the text that graft does not understand.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dialect/statement.h"
#include "engine/graph/graph.h"

namespace graft::mlir {

inline constexpr uint32_t kNoMove = UINT32_MAX;

/// What a name such as %3 stands for.
struct Binding {
  Value value;
  uint32_t count = 1;       // of results; the further ones are the nodes that follow
  uint32_t move = kNoMove;  // in mapped form, the data_mov that the value came through
};

/// The names of one function. MLIR numbers most values, so those need no hashing.
class ValueNames {
 public:
  void reserve(size_t count);
  const Binding* find(std::string_view name) const;
  /// False if the name is taken.
  bool add(std::string_view name, Binding binding);

 private:
  std::vector<Binding> numbered_;
  boost::unordered_flat_map<std::string_view, Binding, std::hash<std::string_view>> others_;
  size_t count_ = 0;
  bool has_far_numbers_ = false;  // in `others_`
};

class OpReader {
 public:
  /// Gives the address of the global `@symbol`, which stands at that place of the text.
  using GlobalFinder = std::function<Immediate(const char* at, const std::string& symbol)>;

  OpReader(Parser& in, const Statement& statement, const ValueNames& names, Graph& graph,
           GlobalFinder globals)
      : in_(in),
        statement_(statement),
        names_(names),
        graph_(graph),
        globals_(std::move(globals)) {}

  /// Adds the op and its `result` nodes. `wires` are the values of the statement's operands.
  NodeId add(Op op, std::span<const Value> wires);
  NodeId add_unknown(std::span<const Value> wires, const std::string& custom_text);
  /// Where the last `add` put the statement's operand `wire`.
  uint32_t place_of(size_t wire) const { return places_[wire]; }

  /// For a statement none of whose attributes are operands. Harmless ones pass.
  void refuse_unknown_attributes();
  /// The index in Graph::kept for a statement none of whose attributes are operands.
  uint32_t keep_all(Op op);

  /// The type of a result of an unknown op in custom form, until a use states it.
  static Type open_type();

 private:
  struct Folded {
    size_t place;
    const Attribute* attribute;
  };

  Op refine(Op op, size_t wires) const;
  bool is_bookkeeping(const Attribute& attribute);
  void sort_attributes(Op op);
  void merge_operands(Op op, std::span<const Value> wires);
  Type result_type(Op op) const;
  Type shared_type(const OpInfo& info, Type result) const;
  Value keyword(Op op, const Attribute& attribute);
  Immediate folded_value(const Attribute& attribute);
  Immediate named_value(const char* at, std::string_view name) const;
  void check_operands(Op op, Type shared) const;
  void check_further_results(Op op) const;
  void check_meaning(Op op, Type result) const;
  void require_harmless() const;
  uint32_t keep(KeptText text);
  uint32_t keep_unknown(Op op);
  [[noreturn]] void fail(std::string_view message) const { fail_op(in_, statement_, message); }

  Parser& in_;
  const Statement& statement_;
  const ValueNames& names_;
  Graph& graph_;
  GlobalFinder globals_;

  std::vector<Folded> folded_;
  std::vector<const Attribute*> unknown_;
  std::vector<Value> operands_;
  std::vector<Type> types_;  // of `operands_`; none while a folded operand is not yet read
  std::vector<uint32_t> places_;
  std::unordered_map<std::string, uint32_t> kept_ids_;
};

/// Checks a load_indexed or store_indexed against its base's own type, which a use may state
/// loosely.
void check_memref_access(const Graph& graph, NodeId id);

}  // namespace graft::mlir
