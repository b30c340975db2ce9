// What a match tells us: the side conditions of a rule as formulas, and the values that it
// computes. Whatever is not modelled is left free, which can only make a proof fail.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "engine/rules/bit_functions.h"
#include "prover/contracts/contract.h"
#include "prover/instance.h"
#include "prover/proof/symbolic_run.h"

namespace graft::prover {

class Premises {
 public:
  /// The signal of an item in one round of the matched graph.
  using Signals = std::function<Signal(ItemId)>;

  /// A value that is the same in every round.
  struct Constant {
    smt::Expr value;
    Type type;
    std::string name;  // if a term gives it
    smt::Expr found;   // and whether it does
  };

  Premises(const Instance& instance, smt::Unknowns& unknowns, Arithmetic& arithmetic,
           SymbolicMemory& memory);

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
  /// The types of what the contracts remember. It starts as false or zero.
  std::vector<Type> register_types() const;
  /// What holds in a round, which is the return's if `ends` is true.
  smt::Expr in_round(int round, const Signals& signals, std::span<Register> registers,
                     smt::Expr ends);
  /// Whether a contract says something of the round of the return.
  bool looks_to_the_end() const;

  /// The numbers that the terms give, and those that the conditions divide by.
  const std::vector<Constant>& answers() const { return answers_; }
  const std::vector<Constant>& divisors() const { return divisors_; }
  /// For each term that promises something, whether it answers.
  std::vector<smt::Expr> answered() const;
  /// The terms whose contracts are assumed.
  std::set<std::string> contracts() const;
  /// Whether a condition may say more than the formulas do, so that a difference may not be real.
  bool approximate() const { return approximate_; }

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
    smt::Expr found;      // for a term that may give nothing

    /// The same, but undefined unless this holds.
    Quantity defined_if(smt::Expr condition) const {
      Quantity narrowed = *this;
      narrowed.defined = defined && condition;
      return narrowed;
    }
  };
  using Fact = std::function<smt::Expr(const Signals&)>;
  /// A term that is asked. It has one answer, however often the rule asks it.
  struct Question {
    const Contract* contract;
    std::vector<ItemId> names;  // for those of the contract
    smt::Expr answered;
  };
  using QuestionKey = std::pair<std::string_view, std::vector<ItemId>>;
  class RoundWorld;

  void assume(const Condition& condition);
  void assume_well_formed(const InstanceOp& op);
  void bind(const Condition& condition);
  smt::Expr surely_matches(const OpForm& form, const Condition& condition);
  smt::Expr surely_is(const Operand& operand, ItemId item, const Condition& condition);
  smt::Expr is_immediate(ItemId item);
  smt::Expr is_wire(ItemId item);
  smt::Expr is_made_by(Op op, ItemId input);
  smt::Expr outside_uses(ItemId item);
  smt::Expr uses(ItemId item);
  smt::Expr flag(std::string_view what, ItemId item);
  smt::Expr free_flag();
  /// What the item is if it is the same in every round.
  Signal as_constant(ItemId item, Type type);

  // In expressions.cpp.
  Quantity evaluate(const Expression& expression);
  Quantity of_item(ItemId id);
  Quantity number(smt::Expr value, Type type, bool is_float = false) const;
  Quantity boolean(smt::Expr truth) const;
  Quantity undefined() const;
  Quantity opaque();
  Quantity typed(Quantity quantity, Type type);
  Quantity pattern(const Expression& call);
  Quantity binary(Expression::Kind kind, Quantity left, Quantity right);
  Quantity compute(Expression::Kind kind, const Quantity& left, const Quantity& right);
  Quantity identity(bool wanted, const Quantity& left, const Quantity& right);

  // In terms.cpp.
  Quantity term(const Expression& expression);
  std::optional<Quantity> local_term(std::string_view name, std::span<const Quantity> of);
  Quantity bit_function(const BitFunction& function, std::span<const Quantity> of);
  smt::Expr width_of(Type type);
  Fact twins(ItemId found, ItemId of);

  // In questions.cpp.
  void name_answers();
  Quantity answer(const Contract& contract, std::span<const Quantity> arguments);
  Question ask(const Contract& contract, const std::vector<ItemId>& arguments);
  ItemId item_for_answer(const Contract& contract, const std::vector<ItemId>& arguments);
  smt::Expr contracts_in_round(int round, const Signals& signals, std::span<Register> registers,
                               smt::Expr ends);

  const Instance& instance_;
  smt::Unknowns& unknowns_;
  const smt::Context& context_;
  Arithmetic& arithmetic_;
  SymbolicMemory& memory_;
  smt::Expr fixed_;
  std::vector<Item> items_;  // the instance's, and then answers to which the rule gives no name
  std::map<QuestionKey, ItemId> named_answers_;
  std::vector<Question> questions_;
  std::vector<Constant> answers_;
  std::vector<Constant> divisors_;
  std::map<unsigned, smt::Expr> widths_;  // of the stand-ins
  std::vector<Fact> facts_;
  std::map<ItemId, smt::Expr> computed_;
  std::set<ItemId> may_be_constant_;  // the inputs of which that was asked
  std::set<ItemId> hidden_;           // the results that only the pattern uses
  std::set<ItemId> counted_;          // those whose other uses a condition counts
  unsigned free_count_ = 0;
  bool approximate_ = false;
};

/// Whether the two are valid together, and then equal.
smt::Expr agree(const Signal& a, const Signal& b);

}  // namespace graft::prover
