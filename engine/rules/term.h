// Terms are the analyses that rules can ask by name. docs/rule-language.md says what each means.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/graph.h"

namespace graft {

class Analyses;
class ValueNumbering;

/// The value of an expression.
struct Datum {
  enum class Kind : uint8_t {
    undefined,  // arithmetic on something that is no number: the rule does not match
    nothing,    // a term found no answer, which counts as false
    wire,
    immediate,
    list,
  };

  Kind kind = Kind::nothing;
  Value value;  // of a wire, and of an immediate that is in the graph's pool
  Immediate immediate;
  std::span<const Value> list;

  static Datum undefined() { return {Kind::undefined}; }
  static Datum of(const Immediate& immediate) { return {Kind::immediate, {}, immediate}; }
  static Datum of(bool truth) { return of(Immediate::of_boolean(truth)); }
  /// Without a type it is like a literal, and takes that of what it meets.
  static Datum of(Type type, int64_t number) { return of(Immediate::of_integer(type, number)); }
  static Datum of(const Graph& graph, Value value) {
    if (value.is_immediate()) return {Kind::immediate, value, graph.immediate(value)};
    return {value ? Kind::wire : Kind::nothing, value};
  }

  Type type_in(const Graph& graph) const { return value ? graph.type(value) : immediate.type; }
  bool is_number() const { return kind == Kind::immediate && immediate.is_number(); }
  bool is_true() const { return kind > Kind::nothing && !(is_number() && immediate.bits == 0); }
};

/// What terms read. It does not change while a round is being matched.
struct Snapshot {
  const Graph& graph;
  std::span<const uint32_t> uses;             // see UseCounts
  const ValueNumbering* numbering = nullptr;  // set in the rounds in which they are known
  Analyses* analyses = nullptr;               // set for the rules that need them

  uint32_t use_count(NodeId id) const;
};

struct Term {
  enum class Reach : uint8_t {
    local,        // it looks at its arguments and their ops
    use_counts,   // it counts uses
    twins,        // it gives an op with the same operands, which can replace this one anywhere
    whole_graph,  // it needs Analyses, and so predicate form
  };

  std::string_view name;
  unsigned arity = 0;
  Reach reach = Reach::local;
  Datum (*evaluate)(const Snapshot&, std::span<const Datum> arguments) = nullptr;
};

const Term* find_term(std::string_view name);
std::vector<std::string> term_names();

std::span<const Term> local_terms();
std::span<const Term> number_terms();
std::span<const Term> clock_terms();
std::span<const Term> loop_terms();
std::span<const Term> range_terms();
std::span<const Term> token_terms();

}  // namespace graft
