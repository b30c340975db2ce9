// A rule file after parsing and checking. Nested ops are flattened: each op's results are
// variables, which have no name if the text gave none.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/graph/graph.h"
#include "support/source.h"

namespace graft {

struct NamedPattern;
struct Term;

/// Where something stands in a rule file.
struct Place {
  std::shared_ptr<const Source> source;
  size_t offset = 0;

  /// "file:line".
  std::string text() const { return source->name + ":" + std::to_string(source->line_of(offset)); }
  [[noreturn]] void fail(std::string_view message) const { source->fail(offset, message); }
};

using VariableId = uint32_t;
inline constexpr VariableId kNoVariable = UINT32_MAX;

struct Variable {
  enum class Kind : uint8_t { any, wire, immediate, list };

  std::string name;
  Kind kind = Kind::any;
  // What the ops around it say of its type. Variables of one group have one type.
  uint32_t type_group = 0;
  Sort sort = Sort::shared_any;  // shared_int, shared_float, address or shared_any
  Type type;                     // none unless it is fixed
};

/// `table NAME { "from": "to", ... }`.
struct KeywordTable {
  std::string name;
  std::vector<std::pair<Symbol, Symbol>> entries;
};

/// A side condition, or a computed immediate. Integers are signed and wrap at their type's width.
/// A literal has no type, and takes that of the other operand.
struct Expression {
  enum class Kind : uint8_t {
    // clang-format off
    literal, variable, term, table, pattern, negate, logical_not,
    add, sub, mul, div, rem, shl, shr, bit_and, bit_or, bit_xor,
    equal, not_equal, less, less_equal, greater, greater_equal, logical_and, logical_or,
    // clang-format on
  };

  Kind kind = Kind::literal;
  Immediate literal;
  VariableId variable = kNoVariable;
  const Term* term = nullptr;
  std::shared_ptr<const KeywordTable> table;
  std::shared_ptr<const NamedPattern> pattern;  // asked like a term: whether it matches there
  std::vector<Expression> inputs;
};

struct Operand {
  enum class Kind : uint8_t {
    variable,
    list,      // `xs...`
    computed,  // a literal; after `=>` any `#(...)`
  };

  Kind kind = Kind::variable;
  VariableId variable = kNoVariable;
  Expression computed;
  size_t offset = 0;
};

/// `: i32` or `: type(x)`.
struct TypeNote {
  Type type;
  VariableId like = kNoVariable;

  bool empty() const { return type.is_none() && like == kNoVariable; }
};

/// One op to match or to make.
struct OpForm {
  std::vector<Op> ops;  // several for a class
  /// Of a class such as `@pure`: the properties by which ops that are declared later join it.
  uint8_t properties = 0;
  /// For a class that was used before: the first result of that op, which this one must equal.
  VariableId same_op_as = kNoVariable;
  std::vector<VariableId> results;  // one for each result; one also for an op that has none
  std::vector<Operand> operands;
  bool unshared = false;
  TypeNote type;  // only after `=>`
  size_t offset = 0;

  size_t lists() const { return std::ranges::count(operands, Operand::Kind::list, &Operand::kind); }
};

/// What must hold beyond the ops of a pattern.
struct Condition {
  enum class Kind : uint8_t {
    holds,     // `if expression`
    binds,     // `let variable = expression`, which must have a value
    has_type,  // `variable : type`
    absent,    // `unless` these ops
  };

  Kind kind = Kind::holds;
  Expression expression;
  VariableId variable = kNoVariable;
  TypeNote type;
  std::vector<OpForm> ops;
  size_t offset = 0;
};

/// Every use of `old_value` becomes `new_value`, which is no list.
struct Replacement {
  VariableId old_value = kNoVariable;
  Operand new_value;
};

struct Rule {
  std::string name;
  Place place;
  bool shipped = false;
  bool inexact = false;  // `inexact rule`: it changes results on purpose
  /// Text that uses named patterns gives a Rule for each way to choose among their alternatives.
  /// These follow each other, have one name and place, and are numbered from 0.
  uint32_t alternative = 0;
  uint32_t alternatives = 1;
  std::vector<Variable> variables;
  std::vector<OpForm> pattern;
  std::vector<Condition> conditions;  // in text order
  std::vector<OpForm> made;           // each after those that it uses, except through `prev`
  std::vector<Replacement> replacements;
};

/// The inputs of both graphs are `input` nodes, and their `#k` are arguments.
struct Example {
  std::string name;
  Place place;
  Graph before;
  Graph after;
};

struct Forbidden {
  Op op = Op::dead;
  Place place;
};

struct Phase {
  std::string name;
  Place place;
  std::string before;  // the phase that it asks to run before, or after
  std::string after;
  std::optional<Form> on;     // it leaves graphs of other forms alone
  std::optional<Form> makes;  // the form of the graph afterwards
  bool once = false;          // one sweep in which every rule sees the graph as it came in
  bool chooses = false;       // `compile` applies each match only if the array gains by it
  std::vector<std::shared_ptr<const Rule>> rules;
  std::vector<Forbidden> forbidden;
  std::vector<std::shared_ptr<const Example>> examples;  // rewritten by this phase alone
};

inline constexpr std::string_view kUpgradePhase = "upgrade";

struct RuleSet {
  std::shared_ptr<const OpTable> ops = OpTable::shipped();
  std::vector<Phase> phases;
  std::vector<std::shared_ptr<const Example>> examples;  // outside any phase: rewritten by all
};

}  // namespace graft
