// A rule with every choice made: an op for each class, a length for each list, a word for each
// attribute, a type for each value, and an order for the accesses that it matches.
#pragma once

#include <boost/range/join.hpp>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/rules/rule.h"

namespace graft::prover {

/// The first items are the rule's variables, under their own ids.
using ItemId = uint32_t;

struct Item {
  enum class Kind : uint8_t {
    unused,
    input,      // a wire, or unless `is_wire` an immediate
    immediate,  // a number or an argument
    literal,
    computed,
    keyword,
    result,
  };

  Kind kind = Kind::unused;
  std::string name;
  Type type;
  bool is_wire = false;
  bool matched = false;                    // it is part of the pattern
  const Expression* expression = nullptr;  // of a literal, or of what is computed
  Symbol word;

  /// Whether the graph around the match decides its value.
  bool is_given() const { return kind == Kind::input || kind == Kind::immediate; }
};

struct InstanceOp {
  Op op = Op::dead;
  std::vector<ItemId> operands;
  std::vector<ItemId> results;
  const OpForm* form = nullptr;
};

/// How the values of a graph flow. In control flow, every operand of an op that acts is there.
enum class Flow : uint8_t { rounds, tokens, control };

struct Instance {
  const Rule* rule = nullptr;
  std::shared_ptr<const OpTable> ops;
  Flow flow = Flow::rounds;
  std::vector<Item> items;
  std::vector<InstanceOp> matched;  // in program order
  std::vector<InstanceOp> made;
  std::vector<std::pair<ItemId, ItemId>> replacements;  // old and new

  const OpInfo& info(const InstanceOp& op) const { return (*ops)[op.op]; }
  /// The matched ops, and then those that are made.
  auto all_ops() const { return boost::join(matched, made); }
  /// How many operands of the matched ops are this item.
  int64_t inside_uses(ItemId item) const;
  /// The matched op that gives this item, or null.
  const InstanceOp* definition(ItemId item) const;
  /// The item that a name in an expression stands for. A replaced name still means the old value.
  ItemId named(VariableId variable) const;
  bool is_replaced(const InstanceOp& op) const;
  /// The word that an expression gives, if it gives one.
  std::optional<Symbol> word_of(const Expression& expression) const;
  /// The types that were chosen: "i32", or "i8, f32".
  std::string type_text() const;
};

/// Ops that take any number of operands are given up to this many more than they need: two, one
/// for each of their lists, and as many as a new op of fixed size can take from a list.
size_t spare_operands(const Rule& rule, const OpTable& ops);

struct Instances {
  std::vector<Instance> all;   // the first has the most common types
  bool complete = true;        // false if there were more than the limit
  bool bounded_lists = false;  // longer lists than these could match too
};

/// The instances before types are chosen. With tokens it is also chosen whether each input is a
/// wire or an immediate. Leaves out what no well-formed graph has, and what the engine would
/// refuse.
Instances shapes_of(const Rule& rule, std::shared_ptr<const OpTable> ops, size_t limit,
                    Flow flow = Flow::rounds);

/// The integer types among which to choose. Floats and addresses always take part.
enum class Widths : uint8_t {
  common,      // i32, i8, i16, i64 and i1
  stand_ins,   // i1, and those of prover/smt/any_width.h in every order
  all,         // i1 to i64
  every_case,  // the same, also for a value that is only an index
};

/// Calls `visit` on the shape with each choice of types, while it returns true. False if it did
/// not.
bool for_each_typing(const Instance& shape, Widths widths,
                     const std::function<bool(const Instance&)>& visit);

/// All shapes with all common types.
Instances instances_of(const Rule& rule, const std::shared_ptr<const OpTable>& ops, size_t limit);

/// Appends the ops to the graph. `values` has those of the items that the ops do not give, and
/// gets the others. Each use of the first item of a pair in `forwards` becomes one of the second.
void append_ops(const Instance& instance, std::span<const InstanceOp> ops,
                std::span<const std::pair<ItemId, ItemId>> forwards, Graph& graph,
                std::vector<Value>& values);

/// Whether formulas can say what the op does.
bool has_formula(Op op, const OpTable& ops, Flow flow);

/// The words that an attribute of this op can be. Where those have no end, some of each kind, and
/// all that the rule names.
std::vector<std::string_view> words_for(Op op, const Rule& rule);

}  // namespace graft::prover
