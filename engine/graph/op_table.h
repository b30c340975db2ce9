#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/graph/value.h"

namespace graft {

/// The ops that C++ knows by name, in the order of patterns/core_ops.table, which describes them.
/// The other ops of the tables, and those of rule files, are numbered from `first_declared`.
enum class Op : uint16_t {
  // clang-format off
  dead, unknown, result, prev, block, block_argument, br, cond_br, return_,
  constant, add, sub, mul, div, rem, udiv, urem, and_, or_, xor_, shl, ashr, lshr, not_,
  fadd, fsub, fmul, fdiv, fneg, fmax, fmin, icmp, fcmp, sel, cast, sext, zext,
  mul_add, fmul_fadd, fadd_fadd,
  gep, gep_typed, alloca_, load, store, load_indexed, store_indexed,
  phi, phi_start, grant_predicate, grant_once, grant_always, loop_control,
  return_value, return_void,
  initial, true_steer, false_steer, merge, carry, invariant, order, input,
  first_declared,
  // clang-format on
};

constexpr bool is_return(Op op) {
  return op == Op::return_ || op == Op::return_value || op == Op::return_void;
}
constexpr bool is_phi(Op op) { return op == Op::phi || op == Op::phi_start; }
constexpr bool is_load(Op op) { return op == Op::load || op == Op::load_indexed; }
constexpr bool is_store(Op op) { return op == Op::store || op == Op::store_indexed; }

/// Whether the node is only graft's own structure, which no op count includes and no tile runs.
constexpr bool is_wiring(Op op) {
  return op == Op::dead || (op >= Op::result && op <= Op::block_argument);
}

/// What an operand or result may be. patterns/core_ops.table explains the words.
enum class Sort : uint8_t {
  // clang-format off
  shared_int, shared_float, shared_any, boolean, address, index, other, given, none, attribute,
  // clang-format on
};

constexpr bool is_shared(Sort sort) { return sort <= Sort::shared_any; }

/// Whether a value of this type is of this sort, leaving aside that shared sorts must agree.
constexpr bool admits(Sort sort, Type type) {
  switch (sort) {
    case Sort::shared_int:
    case Sort::index:
      return type.is_integer();
    case Sort::shared_float:
      return type.is_float();
    case Sort::boolean:
      return type.is_boolean();
    case Sort::address:
      return type.is_address();
    default:
      return true;
  }
}

struct Slot {
  Sort sort = Sort::other;
  bool folds = false;  // it can be written as an immediate
  std::string attribute;
  std::string default_keyword;
  Op words = Op::dead;  // of an attribute: the primitive whose words it takes
};

/// One op in the body of another. Only a `prev` has inputs from later steps. As in a graph, a
/// `result` step follows a loop_control.
struct BodyStep {
  struct Input {
    enum class Kind : uint8_t { parameter, step, literal } kind = Kind::literal;
    uint32_t index = 0;
    Immediate literal;  // a number without a type takes that of the operands beside it

    friend bool operator==(const Input&, const Input&) = default;
  };

  Op op = Op::dead;
  std::vector<Input> inputs;
  Type type;  // none, unless the body states it

  friend bool operator==(const BodyStep&, const BodyStep&) = default;
};

struct OpInfo {
  std::string name;      // in rules
  std::string spelling;  // in MLIR
  Op op = Op::dead;      // which its table gives it
  std::vector<Slot> slots;
  bool variadic = false;  // the last slot stands for any number of operands
  Sort result = Sort::none;
  unsigned results = 1;
  std::vector<Sort> further;  // the sorts of the results after the first
  bool commutes = false;
  bool reads = false;
  bool writes = false;
  bool faults = false;
  bool pinned = false;
  bool lenient = false;
  bool wireless = false;
  bool stateful = false;           // it keeps values from one round to the next
  bool yields = false;             // a user's declaration may take its name
  std::vector<std::string> units;  // a tile needs all of them; none if no tile can run the op
  std::vector<BodyStep> body;      // of a defined op, in terms of ops without a body
  std::vector<uint32_t> outputs;   // the step that gives each result; if empty, the last
  std::vector<Immediate> table;    // of an op that looks its operand up among these
  std::string converts;            // the word of the cast whose types it has, if any
  /// The operand that is the parent of a loop_control. Node::runs_once is about that loop.
  std::optional<uint32_t> parent;

  const Slot& slot(size_t operand) const { return slots[std::min(operand, slots.size() - 1)]; }
  size_t min_operands() const { return slots.size() - (variadic ? 1 : 0); }
  bool takes(size_t operands) const {
    return variadic ? operands >= min_operands() : operands == slots.size();
  }
  Sort result_sort(size_t index) const { return index == 0 ? result : further[index - 1]; }
  /// The step that gives a result. Without a body, each result counts as a step.
  uint32_t output(size_t index) const {
    if (!outputs.empty()) return outputs[index];
    return static_cast<uint32_t>(body.empty() ? index : body.size() - 1);
  }
  /// Whether this step is the loop_control of `parent`. Any other runs once if its parent is a
  /// literal.
  bool follows_parent(size_t step) const {
    return parent &&
           (body.empty() ||
            body[step].inputs[0] == BodyStep::Input{BodyStep::Input::Kind::parameter, *parent});
  }
  bool accesses_memory() const { return reads || writes; }
  /// It acts, and has results, exactly when all its operands are valid.
  bool is_strict() const { return !units.empty() && !lenient && !wireless && result != Sort::none; }
  /// Its results are a function of its operands, though it may fault on some.
  bool is_pure() const { return is_strict() && !accesses_memory() && !pinned; }
};

/// The known ops. Rule files extend a copy of the shipped table, so ids agree between tables.
class OpTable {
 public:
  /// The ops of patterns/*.table.
  static const std::shared_ptr<const OpTable>& shipped();

  const OpInfo& operator[](Op op) const { return ops_[static_cast<size_t>(op)]; }
  size_t size() const { return ops_.size(); }
  auto begin() const { return ops_.begin(); }
  auto end() const { return ops_.end(); }
  /// Those that rule files have added to the shipped ones.
  std::span<const OpInfo> added() const { return std::span(ops_).subspan(shipped()->size()); }
  std::optional<Op> find(std::string_view name) const;
  /// The first op with this MLIR name.
  std::optional<Op> find_spelled(std::string_view spelling) const;
  /// The names that rules can use.
  std::vector<std::string> names() const;

  /// False for an unknown op, and for one that rules must rewrite away before anything can run it.
  bool has_meaning(Op op) const {
    return op < Op::first_declared ? op != Op::unknown : !(*this)[op].units.empty();
  }
  /// Whether the op is a store or gives the result of one, which only steering form uses.
  bool gives_store(Op op) const {
    const OpInfo& info = (*this)[op];
    return is_store(info.body.empty() ? op : info.body[info.output(0)].op);
  }

  Op add(OpInfo info);

 private:
  void add_table(std::string_view text);

  std::vector<OpInfo> ops_;
  std::unordered_map<std::string, Op> by_name_;
  std::unordered_map<std::string, Op> by_spelling_;
};

// The code of the ops in patterns/math_ops.table.

/// A function of <math.h>. It reads its operands from an array.
struct MathFunction {
  static constexpr size_t kMaxArity = 3;

  std::string_view name;
  unsigned arity;
  float (*of_singles)(const float*);
  double (*of_doubles)(const double*);
};

std::span<const MathFunction> math_functions();
/// Null if there is none.
const MathFunction* find_math_function(std::string_view name);

}  // namespace graft
