#include "prover/proof/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <iterator>
#include <utility>

#include "engine/rules/traits.h"

namespace graft::prover {
namespace {

using smt::Expr;

std::string name_of(const Instance& instance, const InstanceOp& op, ItemId result) {
  const std::string& name = instance.items[result].name;
  return name.empty() ? "the " + instance.info(op).name : name;
}

/// What the first return that fires gives in the place of `model`.
Signal returned(const smt::Context& context, const Round& round, const Round::Return& model) {
  const Type type = model.type;
  Signal found{context.zero(type), context.truth(false)};
  for (const Round::Return& exit : round.returns) {
    if (exit.type != type || exit.index != model.index) continue;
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
      tokens_(sides.before.graph.form == Form::steering),
      arithmetic_(unknowns, abstraction),
      memory_(unknowns, arithmetic_),
      premises_(instance, unknowns, arithmetic_, memory_),
      before_(run_of(sides.before)),
      after_(run_of(sides.after)) {
  if (tokens_) choose_marks();
  const bool loops = std::ranges::any_of(instance.matched, heads_loop, &InstanceOp::op);
  for (const auto& [from, to] : instance.replacements) {
    if (loops && instance.items[to].kind == Item::Kind::input) bypass_ = from;
  }
  lay_out_registers();
}

std::unique_ptr<SymbolicRun> Comparison::run_of(const Side& side) {
  std::unique_ptr<SymbolicRun> run =
      tokens_ ? std::make_unique<TokenRun>(side.graph, unknowns, arithmetic_, memory_)
              : std::make_unique<SymbolicRun>(side.graph, unknowns, arithmetic_, memory_);
  describe_ops(side, *run);
  return run;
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
    if (tokens_ && !instance.info(op).body.empty()) static_cast<TokenRun&>(run).steps.insert(node);
    if (side.graph[node].op == Op::grant_always) {
      run.grants_constant[node] = op.op == Op::grant_always ? premises_.is_constant(op.operands[0])
                                                            : unknowns.context.truth(true);
    }
    if (side.graph[node].op != Op::loop_control) continue;
    const auto first_step = std::ranges::find(side.op_of_node, side.op_of_node[node]);
    if (!instance.info(op).follows_parent(node - (first_step - side.op_of_node.begin()))) {
      run.runs_once[node] = unknowns.context.truth(side.graph[node].runs_once != 0);
      continue;
    }
    if (instance.items[op.results[0]].matched) {
      run.runs_once[node] = premises_.runs_once(op.results[0]);
      continue;
    }
    // As the engine decides it: a constant parent, unless a matched loop with one starts again.
    Expr once = premises_.is_constant(op.operands[*instance.info(op).parent]);
    for (const InstanceOp& old : instance.matched) {
      const std::optional<uint32_t> parent = instance.info(old).parent;
      if (!parent) continue;
      once = once && implies(premises_.is_constant(old.operands[*parent]),
                             premises_.runs_once(old.results[0]));
    }
    run.runs_once[node] = once;
  }
}

/// What holds for each single mark holds for all, so at most one is set.
void Comparison::choose_marks() {
  Expr none = unknowns.context.truth(true);
  const auto add = [&](ItemId item, Expr matters) {
    const Expr passed_over = unknowns.flag(fmt::format("unmarked{}", item));
    marks_.emplace_back(item, none && !passed_over && matters);
    none = none && passed_over;
  };
  for (const InstanceOp& op : instance.matched) {
    const OpInfo& info = instance.info(op);
    const ItemId id = op.results[0];
    const auto replaces_it = [&](const InstanceOp& made) {
      return instance.info(made).accesses_memory() && old_item(made.results[0]) == id;
    };
    // Nothing needs to wait for a load that vanishes.
    if (info.writes || (info.reads && std::ranges::any_of(instance.made, replaces_it))) {
      add(id, unknowns.context.truth(true));
    } else if (info.reads && !instance.is_replaced(op)) {
      add(id, premises_.is_seen(id));
    }
  }
  for (const ItemId id : sides.arguments) {
    if (instance.items[id].kind == Item::Kind::input) add(id, unknowns.context.truth(true));
  }
}

Expr Comparison::is_marked(ItemId item, int round) {
  for (const auto& [id, chosen] : marks_) {
    if (id == item) return chosen && unknowns.flag(fmt::format("marked@{}", round));
  }
  return unknowns.context.truth(false);
}

/// The matched item whose place this one has after the rewrite; itself if there is none.
ItemId Comparison::old_item(ItemId item) const {
  for (const auto& [from, to] : instance.replacements) {
    if (to == item && !instance.items[to].matched) return from;
  }
  return item;
}

void Comparison::prepare_tokens(const Side& side, TokenRun& run, int number,
                                const ComparedRound& round) {
  for (NodeId node = 0; node < side.graph.size(); ++node) {
    const ItemId item = old_item(side.ops[side.op_of_node[node]].results[0]);
    if (side.graph.info(node).accesses_memory()) run.marked[node] = is_marked(item, number);
    if (!heads_loop(side.graph[node].op)) continue;
    const bool follows = &side == &sides.after && instance.items[item].matched;
    guessed_ |= &side == &sides.after && !follows;
    run.goes_on[node] = follows ? old_signal(round, item).valid
                                : unknowns.flag(fmt::format("goes_on{}@{}", item, number));
  }
}

/// The stream is the same if a token that bypasses a loop comes while that loop still runs. So it
/// is held, and compared when the old one comes, or when the loop has ended.
void Comparison::hold_early_token(ComparedRound& round, std::span<Register> own) {
  const Signal old = old_signal(round, bypass_);
  const Signal sent = after_->signal(round.after, round.arguments, sides.after.values[bypass_]);
  const Expr full = own[0].value;
  round.differences.push_back({Difference::Kind::fault, full && sent.valid,
                               "token comes while the one before has not yet been due"});
  Signal& due = round.bypassing = either(full, held_token(own, full), sent);
  const Expr early = due.valid && !old.valid && static_cast<TokenRun&>(*before_).in_loop;
  own[0].value = early;
  hold_token(own, early, due);
  due.valid = due.valid && !early;
}

Signal Comparison::old_signal(const ComparedRound& round, ItemId item) const {
  return before_->signal(round.before, round.arguments, sides.before.values[item]);
}

Signal Comparison::new_signal(const ComparedRound& round, ItemId item) const {
  if (item == bypass_) return round.bypassing;
  return after_->signal(round.after, round.arguments, sides.after.values[item]);
}

/// After those of the sides come the contracts', the bypassing token's, and whether the run has
/// returned and has differed.
void Comparison::lay_out_registers() {
  before_->add_registers(sides.before.names, first_);
  after_->add_registers(sides.after.names, first_);
  first_own_ = first_.size();
  std::vector<Type> types = premises_.register_types();
  if (bypass_ != kNoVariable) {
    std::ranges::copy(token_register_types(instance.items[bypass_].type), back_inserter(types));
  }
  if (premises_.looks_to_the_end()) types.resize(types.size() + 2);
  for (const Type type : types) {
    first_.push_back({unknowns.context.zero(type), type, fmt::format("kept{}", first_.size())});
  }
}

Registers Comparison::any_registers() {
  Registers all = first_;
  for (Register& one : all) one.value = unknowns.value(one.name, one.type);
  return all;
}

bool Comparison::is_complete() const {
  return !tokens_ || static_cast<const TokenRun&>(*before_).lines_up();
}

bool Comparison::approximate() const {
  // The engine lets accesses cross rounds only if nothing else touches their array.
  const RuleTraits traits = traits_of(*instance.rule, *instance.ops);
  return guessed_ || premises_.approximate() || (traits.crosses_rounds && traits.moves_memory);
}

ComparedRound Comparison::step(int number, Registers& registers) {
  ComparedRound round;
  const Expr no = unknowns.context.truth(false);
  for (const ItemId id : sides.arguments) {
    const Expr marked = is_marked(id, number);
    round.arguments.emplace_back(premises_.input(id, number)).waits = {marked, marked, no};
  }
  assert(registers.size() == first_.size());
  const auto own = std::span(registers).subspan(first_own_);
  if (tokens_) prepare_tokens(sides.before, static_cast<TokenRun&>(*before_), number, round);
  round.before = before_->step(number, round.arguments, registers);
  if (tokens_) prepare_tokens(sides.after, static_cast<TokenRun&>(*after_), number, round);
  round.after = after_->step(number, round.arguments, registers);

  const auto in_graph = [&](ItemId item) { return old_signal(round, item); };
  const Expr ends =
      premises_.looks_to_the_end() ? unknowns.flag(fmt::format("ends@{}", number)) : no;
  round.assumed = accesses_are_apart(round.before);
  round.assumed = round.assumed && premises_.in_round(number, in_graph, own, ends);
  round.assumed = round.assumed && arithmetic_.take_laws();
  if (bypass_ != kNoVariable)
    hold_early_token(round, own.subspan(premises_.register_types().size()));
  Expr stops = no;  // the old ops fault once this round is over
  for (const Round::Fault& fault : round.before.faults) {
    if (fault.between_rounds) stops = stops || (fault.happens && !ends);
    if (!fault.between_rounds) round.assumed = round.assumed && !fault.happens;
  }
  for (const Round::Fault& fault : round.after.faults) {
    const auto alike = [&](const Round::Fault& old) {
      return old.happens.is(fault.happens) && old.between_rounds == fault.between_rounds;
    };
    if (std::ranges::any_of(round.before.faults, alike)) continue;
    const Expr happens = fault.between_rounds ? fault.happens && !ends && !stops : fault.happens;
    round.differences.push_back({Difference::Kind::fault, happens, fault.what});
  }
  compare_signals(round);
  compare_memory(round);
  compare_returns(round);
  if (tokens_) compare_waits(round);
  round.differs = no;
  for (const Difference& difference : round.differences) {
    round.differs = round.differs || difference.happens;
  }
  round.wrong = round.differs;
  if (premises_.looks_to_the_end()) {
    Expr& returned = registers[registers.size() - 2].value;
    round.assumed = round.assumed && !std::exchange(returned, ends);
    Expr& differed = registers.back().value;
    differed = differed || round.differs;
    round.wrong = ends && differed;
  }
  // No round follows such a fault, but the graph may return before it.
  round.assumed = round.assumed && implies(stops, round.wrong);
  return round;
}

Expr Comparison::differ(const Signal& before, const Signal& after, Type type) {
  const Expr together = same(before.valid, after.valid);
  if (type.is_none()) return !together;
  Expr alike = arithmetic_.replaces(before.value, after.value, type);
  // No access can use an address that has strayed, so any other may take its place.
  if (type.is_address()) alike = alike || memory_.has_strayed(before.value);
  return !(together && implies(before.valid, alike));
}

/// The engine refuses a match in which an access would pass a conflicting one that stays.
Expr Comparison::accesses_are_apart(const Round& round) {
  Expr apart = unknowns.context.truth(true);
  for (const CellAccess& later : round.accesses) {
    const NodeId node = later.node;
    if (instance.is_replaced(sides.before.ops[sides.before.op_of_node[node]])) continue;
    for (const CellAccess& earlier : round.accesses) {
      if (sides.before.op_of_node[earlier.node] < sides.before.op_of_node[node] &&
          (earlier.writes || later.writes)) {
        apart = apart && !memory_.overlap(earlier.cell, later.cell);
      }
    }
  }
  return apart;
}

void Comparison::compare_signals(ComparedRound& round) {
  // Replaced values first, since they explain the others.
  for (const bool replaced : {true, false}) {
    for (const InstanceOp& op : instance.matched) {
      // Only among tokens does anything see the result of a store.
      const bool only_acts = is_return(op.op) || (instance.ops->gives_store(op.op) && !tokens_);
      if (instance.is_replaced(op) != replaced || only_acts) continue;
      for (const ItemId id : op.results) {
        const Signal before = old_signal(round, id);
        const Signal after = new_signal(round, id);
        const Type type = instance.items[id].type;
        round.differences.push_back({Difference::Kind::signal,
                                     differ(before, after, type) && premises_.is_seen(id),
                                     name_of(instance, op, id), before, after, type});
      }
    }
  }
}

void Comparison::compare_waits(ComparedRound& round) {
  std::vector<Difference> doubts;
  for (const InstanceOp& op : instance.matched) {
    for (const ItemId id : op.results) {
      const auto takes_twin = [&](const auto& replacement) {
        return replacement.first == id && is_twin_of(*instance.rule, replacement.second, id);
      };
      // A twin is the same op on the same streams, but two accesses are two things to wait for.
      if (!instance.info(op).accesses_memory() &&
          std::ranges::any_of(instance.replacements, takes_twin)) {
        continue;
      }
      const Signal before = old_signal(round, id);
      const Waits& old = before.waits;
      const Waits now = new_signal(round, id).waits;
      const Expr counts = before.valid && (instance.info(op).pinned ? unknowns.context.truth(true)
                                                                    : premises_.is_seen(id));
      const Expr less = (old.for_data && !now.for_token) || (old.for_access && !now.for_access);
      const Expr more = (now.for_token && !old.for_token) || (now.for_access && !old.for_access);
      const std::string name = name_of(instance, op, id);
      round.differences.push_back({Difference::Kind::waits_less, counts && less, name});
      doubts.push_back({Difference::Kind::waits_more, counts && more, name});
    }
  }
  round.differences.insert(round.differences.end(), doubts.begin(), doubts.end());
}

void Comparison::compare_memory(ComparedRound& round) {
  for (const Round* side : {&round.before, &round.after}) {
    for (const CellAccess& store : side->accesses) {
      if (!store.writes) continue;
      const Cell cell = memory_.whole_bytes(store.cell);
      const auto left_by = [&](const Round& one) {
        // A stand-in may not fill its last byte. The rest is the same if both sides store there.
        Expr cleared = unknowns.context.truth(!arithmetic_.stands_in(cell.type));
        for (const CellAccess& other : one.accesses) {
          if (!other.writes || other.cell.type != cell.type) continue;
          cleared = cleared || (other.acts && same(other.cell.address, cell.address));
        }
        return Signal{memory_.read(one.number, cell, one.accesses), cleared};
      };
      const Signal before = left_by(round.before);
      const Signal after = left_by(round.after);
      round.differences.push_back({Difference::Kind::memory, differ(before, after, cell.type),
                                   "memory", before, after, cell.type, cell.address});
    }
  }
}

void Comparison::compare_returns(ComparedRound& round) {
  for (const Round* side : {&round.before, &round.after}) {
    for (const Round::Return& exit : side->returns) {
      const Signal before = returned(unknowns.context, round.before, exit);
      const Signal after = returned(unknowns.context, round.after, exit);
      round.differences.push_back({Difference::Kind::returns, differ(before, after, exit.type),
                                   "the return", before, after, exit.type});
    }
  }
}

}  // namespace graft::prover
