#include "prover/proof/comparison.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/rules/traits.h"

namespace graft::prover {
namespace {

using smt::Expr;

Registers joined(Registers first, const Registers& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool only_has_effect(Op op, const OpInfo& info) {
  return is_return(op) || is_store(info.body.empty() ? op : info.body.back().op);
}

/// The first return of this type that fires.
Signal returned(const smt::Context& context, const Round& round, Type type) {
  Signal found{context.zero(type), context.truth(false)};
  for (const Round::Return& exit : round.returns) {
    if (exit.type != type) continue;
    if (!type.is_none()) found.value = choose(found.valid, found.value, exit.signal.value);
    found.valid = found.valid || exit.signal.valid;
  }
  return found;
}

}  // namespace

Comparison::Comparison(const Instance& compared, const Sides& both, const smt::Context& context,
                       Abstraction abstraction)
    : instance(compared),
      sides(both),
      unknowns(context),
      arithmetic_(unknowns, abstraction),
      premises_(instance, unknowns, arithmetic_),
      before_(sides.before.graph, unknowns, arithmetic_),
      after_(sides.after.graph, unknowns, arithmetic_) {
  describe_ops(sides.before, before_);
  describe_ops(sides.after, after_);
}

void Comparison::describe_ops(const Side& side, SymbolicRun& run) {
  for (const ItemId id : sides.arguments) {
    const Item& item = instance.items[id];
    run.steady.push_back(
        item.kind == Item::Kind::immediate ||
        (item.kind == Item::Kind::computed && premises_.input(id, 0).valid.is_true()));
  }
  for (NodeId node = 0; node < side.graph.size(); ++node) {
    const InstanceOp& op = side.ops[side.op_of_node[node]];
    if (op.op == Op::false_steer) run.inverted.insert(node);
    if (op.op == Op::grant_always)
      run.grants_constant[node] = premises_.is_constant(op.operands[0]);
    if (op.op != Op::loop_control) continue;
    if (instance.items[op.results[0]].matched) {
      run.runs_once[node] = premises_.runs_once(op.results[0]);
      continue;
    }
    // As the engine decides it: a constant parent, unless a matched loop with one starts again.
    Expr once = premises_.is_constant(op.operands[0]);
    for (const InstanceOp& old : instance.matched) {
      if (old.op != Op::loop_control) continue;
      once = once &&
             implies(premises_.is_constant(old.operands[0]), premises_.runs_once(old.results[0]));
    }
    run.runs_once[node] = once;
  }
}

Registers Comparison::first_registers() const {
  Registers all = joined(before_.first_registers(), after_.first_registers());
  if (premises_.needs_first_round()) all.push_back({unknowns.context.truth(true)});
  return all;
}

Registers Comparison::any_registers() {
  Registers all = before_.any_registers(sides.before.names);
  all = joined(std::move(all), after_.any_registers(sides.after.names));
  if (premises_.needs_first_round()) all.push_back({unknowns.flag("first")});
  return all;
}

bool Comparison::approximate() const {
  // The engine lets accesses cross rounds only if nothing else touches their array.
  const RuleTraits traits = traits_of(*instance.rule, *instance.ops);
  return premises_.approximate() || before_.approximate() || after_.approximate() ||
         (traits.crosses_rounds && traits.moves_memory);
}

ComparedRound Comparison::step(int number, Registers& registers) {
  ComparedRound round;
  for (const ItemId id : sides.arguments) round.arguments.push_back(premises_.input(id, number));
  Signal first_round;
  if (premises_.needs_first_round()) {
    first_round.valid = std::exchange(registers.back().value, unknowns.context.truth(false));
  }
  const auto middle = registers.begin() + static_cast<ptrdiff_t>(before_.first_registers().size());
  Registers old_ones(registers.begin(), middle);
  Registers new_ones(middle, registers.end());
  round.before = before_.step(number, round.arguments, old_ones);
  round.after = after_.step(number, round.arguments, new_ones);
  registers = joined(std::move(old_ones), new_ones);

  round.assumed = accesses_are_apart(round.before) && premises_.in_round([&](ItemId item) {
    if (item == Premises::kFirstRound) return first_round;
    return before_.signal(round.before, round.arguments, sides.before.values[item]);
  });
  for (const Round::Fault& fault : round.before.faults)
    round.assumed = round.assumed && !fault.happens;
  for (const Round::Fault& fault : round.after.faults) {
    const auto alike = [&](const Round::Fault& old) { return old.happens.is(fault.happens); };
    if (std::any_of(round.before.faults.begin(), round.before.faults.end(), alike)) continue;
    round.differences.push_back({Difference::Kind::fault, fault.happens, fault.what});
  }
  compare_signals(round);
  compare_memory(round);
  compare_returns(round);
  round.differs = unknowns.context.truth(false);
  for (const Difference& difference : round.differences) {
    round.differs = round.differs || difference.happens;
  }
  return round;
}

/// The engine refuses a match in which an access would pass a conflicting one that stays.
Expr Comparison::accesses_are_apart(const Round& round) const {
  Expr apart = unknowns.context.truth(true);
  for (const Round::Access& later : round.accesses) {
    const NodeId node = before_.program.origin(later.node);
    if (instance.is_replaced(sides.before.ops[sides.before.op_of_node[node]])) continue;
    for (const Round::Access& earlier : round.accesses) {
      if (before_.program.origin(earlier.node) < node && (earlier.writes || later.writes)) {
        apart = apart && !same(earlier.address, later.address);
      }
    }
  }
  return apart;
}

void Comparison::compare_signals(ComparedRound& round) {
  // Replaced values first, since they explain the others.
  for (const bool replaced : {true, false}) {
    for (const InstanceOp& op : instance.matched) {
      if (instance.is_replaced(op) != replaced || only_has_effect(op.op, instance.info(op)))
        continue;
      for (const ItemId id : op.results) {
        const Signal before =
            before_.signal(round.before, round.arguments, sides.before.values[id]);
        const Signal after = after_.signal(round.after, round.arguments, sides.after.values[id]);
        const std::string& name = instance.items[id].name;
        round.differences.push_back({Difference::Kind::signal,
                                     !agree(before, after) && premises_.is_seen(id),
                                     name.empty() ? "the " + instance.info(op).name : name, before,
                                     after, instance.items[id].type});
      }
    }
  }
}

void Comparison::compare_memory(ComparedRound& round) {
  const Expr yes = unknowns.context.truth(true);
  for (const Round* side : {&round.before, &round.after}) {
    for (const Round::Access& store : side->accesses) {
      if (!store.writes) continue;
      const Signal before{before_.read(round.before, store.address, store.type), yes};
      const Signal after{after_.read(round.after, store.address, store.type), yes};
      round.differences.push_back({Difference::Kind::memory, !agree(before, after), "memory",
                                   before, after, store.type, store.address});
    }
  }
}

void Comparison::compare_returns(ComparedRound& round) const {
  for (const Round* side : {&round.before, &round.after}) {
    for (const Round::Return& exit : side->returns) {
      const Signal before = returned(unknowns.context, round.before, exit.type);
      const Signal after = returned(unknowns.context, round.after, exit.type);
      round.differences.push_back({Difference::Kind::returns, !agree(before, after), "the return",
                                   before, after, exit.type});
    }
  }
}

}  // namespace graft::prover
