// Runs a predicate graph round by round on formulas, as interp/predicate.cpp does on numbers.
//
// An address counts elements. Each type has a memory of its own, which is unknown at the start of
// every round, since ops outside the graph may have changed it.
#pragma once

#include <string>
#include <vector>

#include "prover/proof/arithmetic.h"

namespace graft::prover {

struct Signal {
  smt::Expr value;
  smt::Expr valid;
};

/// What the ops remember between rounds. A register without a type holds a truth value.
struct Register {
  smt::Expr value;
  Type type;
};
using Registers = std::vector<Register>;

/// What happened in one round. Nodes are those of the Program.
struct Round {
  struct Access {
    NodeId node;
    bool writes;
    smt::Expr acts;
    smt::Expr address;
    smt::Expr value;
    Type type;
  };
  struct Fault {
    smt::Expr happens;
    std::string what;
  };
  struct Return {
    Signal signal;
    Type type;  // none for return_void
  };

  int number = 0;
  std::vector<Signal> slots;
  std::vector<Access> accesses;
  std::vector<Fault> faults;
  std::vector<Return> returns;
};

class SymbolicRun {
 public:
  SymbolicRun(const Graph& graph, smt::Unknowns& unknowns, Arithmetic& arithmetic);

  /// For each node of the graph that is a loop_control, whether it runs only once.
  std::map<NodeId, smt::Expr> runs_once;
  /// For each node of the graph that is a grant_always, whether its input is a constant.
  std::map<NodeId, smt::Expr> grants_constant;
  /// The gates of the graph that open on a false condition.
  std::set<NodeId> inverted;
  /// For each argument, whether it is the same in every round.
  std::vector<bool> steady;

  Registers first_registers() const;
  /// Unknown registers, named after their nodes.
  Registers any_registers(std::span<const std::string> names) const;
  Round step(int number, std::span<const Signal> arguments, Registers& registers);

  Signal signal(const Round& round, std::span<const Signal> arguments, Value value) const;
  /// What a load would give after the accesses of the round so far.
  smt::Expr read(const Round& round, smt::Expr address, Type type) const;
  /// Whether some op was given more freedom than it has, so that a difference may not be real.
  bool approximate() const { return approximate_; }

  const Program program;

 private:
  Signal constant(const Immediate& immediate, std::span<const Signal> arguments) const;
  Signal fire(NodeId id, Round& round, std::span<Register> own);
  Signal act(NodeId id, Round& round);
  Signal only_valid(NodeId id, Round& round) const;
  Signal count(NodeId id, Round& round, std::span<Register> own) const;
  Signal access(NodeId id, Round& round, std::span<const smt::Expr> in, smt::Expr acts);
  std::vector<Type> register_types(NodeId id) const;
  bool is_steady(SlotId slot) const;
  void fault(Round& round, NodeId id, smt::Expr happens, std::string_view what) const;

  smt::Unknowns& unknowns_;
  const smt::Context& context_;
  Arithmetic& arithmetic_;
  std::vector<NodeId> last_step_;  // for each node of the graph, the instruction that gives it
  bool approximate_ = false;
};

}  // namespace graft::prover
