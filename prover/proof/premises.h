// What a match tells us: the side conditions of a rule as formulas, and the values that it
// computes. Whatever is not modelled is left free, which can only make a proof fail.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "prover/instance.h"
#include "prover/proof/symbolic_run.h"

namespace graft::prover {

class Premises {
 public:
  /// The signal of an item in one round of the matched graph.
  using Signals = std::function<Signal(ItemId)>;
  /// Stands for a signal that is valid in the first round only.
  static constexpr ItemId kFirstRound = kNoVariable - 1;

  Premises(const Instance& instance, smt::Unknowns& unknowns, Arithmetic& arithmetic);

  /// Whether the item is an immediate, or an op that only passes one on.
  smt::Expr is_constant(ItemId item);
  /// Of a matched loop_control.
  smt::Expr runs_once(ItemId item);
  /// Whether an op outside the pattern uses this result of a matched op.
  smt::Expr is_seen(ItemId item);

  /// The signal of an item that no op gives.
  Signal input(ItemId item, int round);
  /// What holds once and for all. Ask this after the three above.
  smt::Expr fixed() const { return fixed_; }
  smt::Expr in_round(const Signals& signals);
  bool needs_first_round() const { return needs_first_round_; }

  /// Whether a condition may say more than the formulas do, so that a difference may not be real.
  bool approximate() const { return approximate_; }
  /// Whether a condition uses an analysis of which the formulas say nothing at all.
  bool unmodelled() const { return unmodelled_; }

 private:
  /// The value of an expression.
  struct Quantity {
    smt::Expr defined;
    smt::Expr truth;
    smt::Expr is_number;
    smt::Expr value;  // may be null if `is_number` is false
    Type type;        // none for a number that takes the type of its partner
    bool is_float = false;
    ItemId item = kNoVariable;
    std::optional<Symbol> word;
    bool opaque = false;  // nothing is known of it
    smt::Expr found;      // for a term that may give nothing, or an argument
  };
  using Fact = std::function<smt::Expr(const Signals&)>;

  void assume(const Condition& condition);
  void bind(const Condition& condition);
  smt::Expr surely_matches(const OpForm& form, const Condition& condition);
  smt::Expr surely_is(const Operand& operand, ItemId item, const Condition& condition);
  smt::Expr is_immediate(ItemId item);
  smt::Expr is_made_by(Op op, ItemId input);
  smt::Expr outside_uses(ItemId item);
  int64_t inside_uses(ItemId item) const;
  smt::Expr uses(ItemId item);
  smt::Expr flag(std::string_view what, ItemId item);
  smt::Expr free_flag();

  // In expressions.cpp.
  Quantity evaluate(const Expression& expression);
  Quantity of_item(ItemId id);
  Quantity number(smt::Expr value, Type type, bool is_float = false) const;
  Quantity boolean(smt::Expr truth) const;
  Quantity undefined() const;
  Quantity opaque();
  Quantity typed(Quantity quantity, Type type) const;
  Quantity binary(Expression::Kind kind, Quantity left, Quantity right);
  Quantity compute(Expression::Kind kind, const Quantity& left, const Quantity& right);
  Quantity identity(bool wanted, const Quantity& left, const Quantity& right);

  // In terms.cpp.
  Quantity term(const Expression& expression);
  std::optional<Quantity> local_term(std::string_view name, std::span<const Quantity> of);
  Fact clock_fact(std::string_view name, ItemId a, ItemId b);
  Quantity origin(ItemId item);
  Fact finding(std::string_view name, ItemId found, ItemId of);
  Fact twins(ItemId found, ItemId of);

  const Instance& instance_;
  smt::Unknowns& unknowns_;
  const smt::Context& context_;
  Arithmetic& arithmetic_;
  smt::Expr fixed_;
  std::vector<Fact> facts_;
  std::map<ItemId, smt::Expr> computed_;
  std::set<ItemId> may_be_constant_;  // the inputs of which that was asked
  std::set<ItemId> hidden_;           // the results that only the pattern uses
  std::set<ItemId> counted_;          // those whose other uses a condition counts
  unsigned free_count_ = 0;
  bool approximate_ = false;
  bool unmodelled_ = false;
  bool needs_first_round_ = false;
};

/// Whether the two are valid together, and then equal.
smt::Expr agree(const Signal& a, const Signal& b);

}  // namespace graft::prover
