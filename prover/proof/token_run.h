// Runs a graph in steering form on formulas.
//
// Each op is a function from streams to streams, whatever the order of firing. Where every token
// that is sent is also taken, the streams can be lined up in rounds: the operands of a plain op
// have their tokens in the same rounds, a merge gets one from the side that its decider picks, and
// a carry gets its decider and its next value in the round of the token before. `prev` is only a
// wire. Streams that do not line up so are a fault, which the old ops are assumed not to have and
// the new ones must not make. `lines_up` says whether that covers all streams.
//
// The order of firing is covered by what each token waits for: see Waits.
#pragma once

#include "prover/proof/symbolic_run.h"

namespace graft::prover {

/// The graph has an op whose tokens cannot be given rounds.
class Unpaced : public Error {
 public:
  using Error::Error;
};

Signal either(smt::Expr condition, const Signal& a, const Signal& b);

/// A token is kept from round to round in registers of these types. The first is a flag that is
/// left to their owner.
std::vector<Type> token_register_types(Type type);
Signal held_token(std::span<const Register> own, smt::Expr valid);
void hold_token(std::span<Register> own, smt::Expr when, const Signal& token);

inline bool heads_loop(Op op) { return op == Op::carry || op == Op::invariant; }

class TokenRun : public SymbolicRun {
 public:
  using SymbolicRun::SymbolicRun;

  /// For each carry and invariant, whether it has a token in the next round that is run, if its
  /// loop goes on. That is up to a decider that may depend on this very token.
  std::map<NodeId, smt::Expr> goes_on;
  /// For each access, whether it is marked in that round.
  std::map<NodeId, smt::Expr> marked;

  /// The nodes that are steps of a body. One without a wire is as good as an immediate.
  std::set<NodeId> steps;

  /// May throw Unpaced.
  Round step(int number, std::span<const Signal> arguments, Registers& registers) override;

  /// Whether a loop goes on after the round that was run last.
  smt::Expr in_loop;

  /// Whether all streams on which the graph leaves no token can be lined up in rounds. This is the
  /// clock calculus of synchronous languages: it unifies the clocks that each op demands.
  bool lines_up() const;

 private:
  std::vector<Type> register_types(NodeId id) const override;
  SlotId source(SlotId slot) const;
  bool is_always_there(SlotId slot) const;
  const Signal& demand(SlotId slot, Round& round);
  Signal fire(NodeId id, Round& round);
  Signal merge(NodeId id, Round& round);
  Signal loop_head(NodeId id, Round& round);
  void close_loop(NodeId id, Round& round);
  void need_token(Round& round, NodeId id, SlotId slot, smt::Expr when) const;

  std::vector<bool> begun_;
};

}  // namespace graft::prover
