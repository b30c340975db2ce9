// Runs both sides of a rule on the same unknown inputs. The rule is right if, in every round in
// which its premises hold and the matched ops do not fault, the new ops do not fault either, and
// both sides give the same signals to ops outside, leave the same memory and return alike.
#pragma once

#include "prover/proof/premises.h"
#include "prover/proof/sides.h"

namespace graft::prover {

/// One way in which the two sides can differ in a round.
struct Difference {
  enum class Kind : uint8_t { fault, signal, memory, returns };

  Kind kind;
  smt::Expr happens;
  std::string what;  // the fault, or the name of the value
  Signal before;
  Signal after;
  Type type;
  smt::Expr address;
};

struct ComparedRound {
  std::vector<Signal> arguments;
  Round before;
  Round after;
  std::vector<Difference> differences;
  smt::Expr assumed;
  smt::Expr differs;
};

class Comparison {
 public:
  /// Throws an Error if an op of either side has no meaning with these attributes or types.
  Comparison(const Instance& compared, const Sides& both, const smt::Context& context,
             Abstraction abstraction);

  /// Those of both sides, and if the premises ask, one that is true in the first round.
  Registers first_registers() const;
  Registers any_registers();
  ComparedRound step(int number, Registers& registers);

  /// What holds whatever the round.
  smt::Expr assumed() const { return premises_.fixed(); }
  bool approximate() const;
  bool unmodelled() const { return premises_.unmodelled(); }
  bool met_hard_op() const { return arithmetic_.met_hard_op(); }
  const Program& matched_program() const { return before_.program; }

  const Instance& instance;
  const Sides& sides;
  smt::Unknowns unknowns;

 private:
  void describe_ops(const Side& side, SymbolicRun& run);
  smt::Expr accesses_are_apart(const Round& round) const;
  void compare_signals(ComparedRound& round);
  void compare_memory(ComparedRound& round);
  void compare_returns(ComparedRound& round) const;

  Arithmetic arithmetic_;
  Premises premises_;
  SymbolicRun before_;
  SymbolicRun after_;
};

}  // namespace graft::prover
