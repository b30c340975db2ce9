// Runs a graph without bodies round by round on formulas, as interp/predicate.cpp does on numbers.
// prover/proof/token_run.h says how a graph in steering form is given rounds.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "interp/program.h"
#include "prover/proof/memory.h"

namespace graft::prover {

/// Some tokens and accesses are marked. This says whether a token can only come after a marked one.
struct Waits {
  smt::Expr for_data;    // an input token from which it is made
  smt::Expr for_token;   // that, or one that only decided its way
  smt::Expr for_access;  // an access among the ops
};

struct Signal {
  smt::Expr value;
  smt::Expr valid;
  Waits waits;  // only in steering form
};

/// What the ops remember between rounds. A register without a type holds a truth value.
struct Register {
  smt::Expr value;
  Type type;
  std::string name;  // of its unknown, where it may hold anything
};
using Registers = std::vector<Register>;

/// What happened in one round. Nodes are those of the Bytecode.
struct Round {
  struct Fault {
    smt::Expr happens;
    std::string what;
    bool between_rounds = false;  // so that it cannot follow the return
  };
  struct Return {
    Signal signal;
    Type type;     // none for return_void
    size_t index;  // among the values that it returns
  };

  int64_t number = 0;
  std::vector<Signal> slots;
  std::vector<CellAccess> accesses;
  std::vector<Fault> faults;
  std::vector<Return> returns;
};

class SymbolicRun {
 public:
  SymbolicRun(const Graph& graph, smt::Unknowns& unknowns, Arithmetic& arithmetic,
              SymbolicMemory& memory);
  virtual ~SymbolicRun() = default;

  /// For each node of the graph that is a loop_control, whether it runs only once.
  std::map<NodeId, smt::Expr> runs_once;
  /// For each node of the graph that is a grant_always, whether its input is a constant.
  std::map<NodeId, smt::Expr> grants_constant;
  /// For each argument, whether it is the same in every round.
  std::vector<bool> steady;

  /// Appends those of its ops, as they start. They are named after their nodes.
  void add_registers(std::span<const std::string> names, Registers& all);
  /// Finds its registers in the places where it added them.
  virtual Round step(int number, std::span<const Signal> arguments, Registers& registers);

  Signal signal(const Round& round, std::span<const Signal> arguments, Value value) const;

  const Bytecode program;

 protected:
  /// A round in which only the immediates are known yet.
  Round begin(int number, std::span<const Signal> arguments, Registers& registers);
  std::span<Register> registers_of(NodeId id) const;
  /// For an op that acts if all these operands are valid.
  Signal act(NodeId id, Round& round, std::span<const Signal> operands);
  /// Whether the slot holds an immediate, and not an argument that stands for a wire.
  bool is_steady(SlotId slot) const;
  virtual std::vector<Type> register_types(NodeId id) const;
  void fault(Round& round, NodeId id, smt::Expr happens, std::string_view what) const;

  const smt::Context& context_;

 private:
  Signal constant(const Immediate& immediate, std::span<const Signal> arguments) const;
  Signal fire(NodeId id, Round& round, std::span<Register> own);
  Signal only_valid(NodeId id, Round& round) const;
  Signal count(NodeId id, Round& round, std::span<Register> own) const;
  Signal access(NodeId id, Round& round, std::span<const smt::Expr> in, smt::Expr acts);

  Arithmetic& arithmetic_;
  SymbolicMemory& memory_;
  std::vector<size_t> starts_;     // of the registers of each node, and then their end
  std::span<Register> registers_;  // in the round that is being run
};

}  // namespace graft::prover
