// One function, as a flat array of nodes in program order.
//
// - A node has one value. The further results of an op are `result` nodes that follow it directly,
//   each with the op as its operand.
// - `prev(a, b, ...)` stands for a reserve and its ctrl_movs. Its operands may come later in the
//   array. In dataflow forms every other operand comes before its user.
// - Any operand may be an immediate, which is always valid. `legalize` turns those that the dialect
//   cannot spell into wires. Attributes such as cmpType are keyword immediates among the operands.
// - In control-flow form a `block` node and its `block_argument`s start each block, the entry block
//   too (it has none: the function's arguments are immediates). A branch lists each target's
//   `block` node and then what it passes: `cond_br(c, then, a..., else, b...)`.
// - A store has type i1. Only steering form uses that value.
#pragma once

#include <array>
#include <cassert>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/graph/op_table.h"
#include "engine/graph/value.h"

namespace graft {

/// The numbers by which netlists call the values of a graph. They are the nodes' places until a
/// trace begins; from then on a value keeps its number when nodes move.
struct ValueNames {
  bool traced = false;
  std::vector<uint32_t> of_node;
  uint32_t next = 0;  // of the first node past `of_node`

  uint32_t of(size_t id) const {
    return id < of_node.size() ? of_node[id] : next + static_cast<uint32_t>(id - of_node.size());
  }

  /// For a graph of `size` nodes, in which each old node is at its new id, or is gone if that is
  /// kNoNode. The other nodes get unused numbers.
  ValueNames moved(std::span<const NodeId> new_ids, size_t size) const {
    if (!traced) return {};
    ValueNames names{true, std::vector<uint32_t>(size, kNoNode), of(new_ids.size())};
    for (size_t id = 0; id < new_ids.size(); ++id) {
      if (new_ids[id] != kNoNode) names.of_node[new_ids[id]] = of(id);
    }
    for (uint32_t& name : names.of_node) {
      if (name == kNoNode) name = names.next++;
    }
    return names;
  }
};

/// What a function assumes of the arrays behind its arguments.
struct Aliasing {
  bool may_overlap = false;  // if not, different arguments never do
  /// For each argument, whether the source promises that nothing else reaches what it does. Like
  /// `access_types`, it is shorter than the arguments where nothing is known.
  std::vector<bool> restricted;
  /// For each argument, the one scalar type as which the source accesses it, or none. By C's rule,
  /// arguments of different types do not overlap.
  std::vector<Symbol> access_types;
  bool is_fixed = false;  // the graph was compiled on this, so it cannot be taken back
};

/// Mapped form is predicate form with a Mapping beside it.
enum class Form : uint8_t { control_flow, predicate, steering };

std::string_view form_name(Form form);

struct Node {
  static constexpr size_t kInlineOperands = 4;
  static constexpr size_t kMaxOperands = UINT16_MAX;
  static constexpr uint32_t kMaxKept = (1U << 24) - 1;
  static constexpr uint32_t kMaxLatency = (1U << 7) - 1;

  Op op = Op::dead;
  uint16_t operand_count = 0;
  Type type;
  std::array<Value, kInlineOperands> storage;  // the operands, or where they start in the overflow
  uint32_t line = 0;                           // in Graph::file; 0 if unknown
  uint32_t kept : 24 = 0;                      // an index into Graph::kept; 0 for nothing
  uint32_t latency : 7 = 0;                    // the cycles that its attribute states; 0 for none
  uint32_t runs_once : 1 = 0;                  // its loop_control never starts again
};

/// Text of the input that graft carries along without understanding it.
struct KeptText {
  Op op = Op::dead;  // the attributes belong to this op; a node that became another drops them
  std::string name;  // of an unknown op
  std::string properties;
  std::string attributes;
  std::string location;
  std::string custom;  // the whole of an unknown op in custom form, less its operands
  uint32_t feeds = 0;  // of a prev: the index of the kept text of its ctrl_movs
};

/// An array that the function owns: a global or a local of fixed size.
struct Global {
  std::string name;
  Type element;
  uint64_t count = 0;
  std::vector<uint64_t> initial;  // as Immediate::bits; the elements after these are zero
  /// Who sets it. A `local` starts from `initial` at each launch; the last two keep their contents
  /// between launches, and the caller can write an `exported` one.
  enum class Storage : uint8_t { unstated, local, constant, internal, exported };
  Storage storage = Storage::unstated;

  /// `initial`, as numbers of the type `element`.
  std::vector<Immediate> initial_values() const;
};

/// The attribute of the branch that ends a loop's header, if the source promises that its trips
/// can run as the lanes of a vector.
inline constexpr std::string_view kIvdepAttribute = "graft.ivdep";

/// A result that is wider than the array is left in the Global of this name, and not returned.
inline constexpr std::string_view kResultArray = "graft.result";

/// All of a graph that is not its code.
struct GraphHeader {
  std::shared_ptr<const OpTable> ops;
  Form form = Form::predicate;
  bool older_dialect = false;  // it still needs the `upgrade` phase
  std::string file;
  std::string name = "kernel";
  std::vector<Type> arguments;
  /// What each pointer argument points to in the source, such as "i16". Empty, or shorter than
  /// `arguments`, where that is not known.
  std::vector<std::string> pointees;
  Aliasing aliasing;
  Type result;                        // none for void
  std::vector<Type> further_results;  // of a stage that returns several values
  std::vector<Global> globals;
  /// The bank of a scratchpad that holds the first word of each argument, and then of each global.
  /// Those past its end start in bank 0.
  std::vector<int> first_banks;
  std::vector<KeptText> kept{KeptText{}};
};

class Graph : public GraphHeader {
 public:
  explicit Graph(std::shared_ptr<const OpTable> table = OpTable::shipped());

  std::vector<Node> nodes;
  ValueNames names;

  /// A copy without nodes, in which this graph's immediates keep their meaning.
  Graph empty_copy() const;

  /// The types that the function returns.
  std::vector<Type> results() const;

  NodeId size() const { return static_cast<NodeId>(nodes.size()); }
  const Node& operator[](NodeId id) const { return nodes[id]; }
  Node& operator[](NodeId id) { return nodes[id]; }
  const OpInfo& info(NodeId id) const { return (*ops)[nodes[id].op]; }

  /// The cycles that the op's `latency` attribute states; 0 if it has none.
  int stated_latency(NodeId id) const { return static_cast<int>(nodes[id].latency); }

  /// Adding nodes or setting operands invalidates these spans.
  std::span<const Value> operands(NodeId id) const { return operands(nodes[id]); }
  /// Of one of this graph's nodes, or a copy of one.
  std::span<const Value> operands(const Node& node) const {
    return {node.operand_count <= Node::kInlineOperands ? node.storage.data()
                                                        : &overflow_[node.storage[0].bits()],
            node.operand_count};
  }
  std::span<Value> operands(NodeId id) {
    const auto all = static_cast<const Graph&>(*this).operands(id);
    return {const_cast<Value*>(all.data()), all.size()};
  }
  Value operand(NodeId id, size_t index) const { return operands(id)[index]; }
  /// Calls `visit(value, parameter)` with what a branch passes. Parameters follow their block.
  void for_each_passed(NodeId id, auto visit) const {
    NodeId parameter = kNoNode;
    for (const Value value : operands(id)) {
      if (op(value) == Op::block) {
        parameter = value.node();
      } else if (parameter != kNoNode) {
        visit(value, ++parameter);
      }
    }
  }
  /// `values` must not point into this graph.
  void set_operands(NodeId id, std::span<const Value> values);

  /// Appends one node. The caller adds any `result` nodes.
  Value add(Op op, Type type, std::span<const Value> values, uint32_t line = 0);
  Value add(Op op, Type type, std::initializer_list<Value> values, uint32_t line = 0) {
    return add(op, type, std::span(values.begin(), values.size()), line);
  }
  /// Appends a node like `model`, with other operands.
  Value add_like(const Node& model, std::span<const Value> values);

  Value intern(const Immediate& immediate);
  Value integer(Type type, int64_t value) { return intern(Immediate::of_integer(type, value)); }
  Value boolean(bool value) { return intern(Immediate::of_boolean(value)); }
  Value keyword(std::string_view word) { return intern(Immediate::of_keyword(Symbol(word))); }
  Value argument(uint32_t n) { return intern(Immediate::of_argument(arguments[n], n)); }
  Value add_argument(Type type) {
    arguments.push_back(type);
    return argument(static_cast<uint32_t>(arguments.size() - 1));
  }
  const Immediate& immediate(Value value) const { return immediates_[value.pool_index()]; }
  /// The whole pool, by Value::pool_index.
  const std::vector<Immediate>& immediates() const { return immediates_; }

  Type type(Value value) const {
    return value.is_wire() ? nodes[value.node()].type : immediate(value).type;
  }
  /// The op that makes a wire; `dead` for an immediate.
  Op op(Value value) const { return value.is_wire() ? nodes[value.node()].op : Op::dead; }
  /// Whether it is an immediate, or a wire from an op that only holds one.
  bool is_constant(Value value) const {
    return value.is_immediate() || op(value) == Op::constant || op(value) == Op::grant_always;
  }
  bool is_argument(Value value) const {
    return value.is_immediate() && immediate(value).kind == Immediate::Kind::argument;
  }
  /// The node itself, or for a `result` node its op.
  NodeId owner(NodeId id) const { return nodes[id].op == Op::result ? operand(id, 0).node() : id; }
  /// The immediate behind any constants and grant_always ops; no value if there is none.
  Value constant_behind(Value value) const;

  /// Leaves out wiring, as every report does.
  size_t op_count() const;
  /// "add", or the MLIR name of an unknown op.
  std::string op_name(NodeId id) const;
  /// "add on line 12", for messages.
  std::string describe(NodeId id) const;
  /// Throws an Error: "file:line: message".
  [[noreturn]] void fail(NodeId id, std::string_view message) const;

 private:
  struct Hash {
    size_t operator()(const Immediate& immediate) const noexcept;
  };

  std::vector<Value> overflow_;
  std::vector<Immediate> immediates_;
  std::unordered_map<Immediate, Value, Hash> interned_;
};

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

/// Whether an immediate is written as an operand `%argN`, and not folded into an attribute.
bool is_direct_argument(const Graph& graph, NodeId user, Value operand);

/// Makes the graph one that the dialect can spell and an array can hold, with the same meaning.
/// An immediate where a wire is needed gets a constant (in steering form an `order` that repeats
/// it), a `prev` that feeds a `prev` gets a phi between them, and the parent of a loop_control
/// says whether it runs once. Does not touch a graph that is already legal.
void legalize(Graph& graph);

}  // namespace graft
