// Runs both sides of a rule on the same unknown inputs. The rule is right if, in every round in
// which its premises hold and the matched ops do not fault, the new ops do not fault either, and
// both sides give the same signals to ops outside, leave the same memory and return alike. Among
// tokens, each must also still wait for the accesses and the data that it waited for.
#pragma once

#include "prover/proof/premises.h"
#include "prover/proof/sides.h"
#include "prover/proof/token_run.h"

namespace graft::prover {

/// One way in which the two sides can differ in a round.
struct Difference {
  enum class Kind : uint8_t {
    fault,
    signal,
    memory,
    returns,
    waits_less,
    waits_more,  // which is a deadlock only in some graphs
  };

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
  Signal bypassing;  // what takes the place of a token that leaves a loop, once that one is due
  std::vector<Difference> differences;
  smt::Expr assumed;
  smt::Expr differs;
  /// The same, unless a contract speaks of the return. Then a difference counts only once the run
  /// ends, since a graph that never returns has no results to keep.
  smt::Expr wrong;
};

class Comparison {
 public:
  /// Throws an Error if an op of either side has no meaning with these attributes or types.
  Comparison(const Instance& compared, const Sides& both, const smt::Context& context,
             Abstraction abstraction);

  /// Those of both sides and of the contracts.
  const Registers& first_registers() const { return first_; }
  Registers any_registers();
  ComparedRound step(int number, Registers& registers);

  /// What holds whatever the round.
  smt::Expr assumed() const { return premises_.fixed(); }
  /// Whether the formulas allow more than a graph can do, so that a difference may not be real.
  bool approximate() const;
  /// Whether the rounds cover all that the matched ops can meet.
  bool is_complete() const;
  const std::vector<smt::Expr>& shift_counts() const { return arithmetic_.shift_counts(); }
  const Premises& premises() const { return premises_; }
  const Bytecode& matched_program() const { return before_->program; }
  /// The inputs and accesses of which one is marked, among tokens.
  const std::vector<std::pair<ItemId, smt::Expr>>& marks() const { return marks_; }

  const Instance& instance;
  const Sides& sides;
  smt::Unknowns unknowns;

 private:
  void describe_ops(const Side& side, SymbolicRun& run);
  std::unique_ptr<SymbolicRun> run_of(const Side& side);
  void choose_marks();
  smt::Expr is_marked(ItemId item, int round);
  ItemId old_item(ItemId item) const;
  void prepare_tokens(const Side& side, TokenRun& run, int number, const ComparedRound& round);
  void hold_early_token(ComparedRound& round, std::span<Register> own);
  Signal old_signal(const ComparedRound& round, ItemId item) const;
  Signal new_signal(const ComparedRound& round, ItemId item) const;
  void lay_out_registers();
  smt::Expr accesses_are_apart(const Round& round);
  smt::Expr differ(const Signal& before, const Signal& after, Type type);
  void compare_signals(ComparedRound& round);
  void compare_waits(ComparedRound& round);
  void compare_memory(ComparedRound& round);
  void compare_returns(ComparedRound& round);

  const bool tokens_;
  Arithmetic arithmetic_;
  SymbolicMemory memory_;
  Premises premises_;
  const std::unique_ptr<SymbolicRun> before_;
  const std::unique_ptr<SymbolicRun> after_;
  std::vector<std::pair<ItemId, smt::Expr>> marks_;
  Registers first_;
  size_t first_own_ = 0;         // of those that belong to neither side
  ItemId bypass_ = kNoVariable;  // a result beside a loop, which an input replaces
  bool guessed_ = false;         // when a new loop goes on
};

}  // namespace graft::prover
