#include "prover/proof/token_run.h"

#include <algorithm>
#include <utility>

namespace graft::prover {
namespace {

using smt::Expr;

enum TokenRegister : size_t { kStarted, kHeld, kForData, kForToken, kForAccess };

bool is_steer(Op op) { return op == Op::true_steer || op == Op::false_steer; }

Waits both(const Waits& a, const Waits& b) {
  return {a.for_data || b.for_data, a.for_token || b.for_token, a.for_access || b.for_access};
}

Waits decided(const Waits& data, const Waits& decider) {
  return {data.for_data, data.for_token || decider.for_token,
          data.for_access || decider.for_access};
}

/// Sets of rounds, as terms. One is unknown, the first round, or a part of its decider's clock.
class ClockTerms {
 public:
  enum class Kind : uint8_t { unknown, first, if_true, if_false, at_start };

  explicit ClockTerms(size_t slots) {
    while (terms_.size() < slots) add(Kind::unknown, 0, 0);
  }

  size_t add(Kind kind, SlotId decider, size_t whole) {
    terms_.push_back({terms_.size(), kind, decider, whole});
    return terms_.size() - 1;
  }

  void unify(size_t a, size_t b) {
    a = root(a);
    b = root(b);
    if (a == b) return;
    if (terms_[a].kind == Kind::unknown) std::swap(a, b);
    terms_[b].same_as = a;
    if (terms_[b].kind == Kind::unknown) return;
    clash_ |= terms_[a].kind != terms_[b].kind || terms_[a].decider != terms_[b].decider;
    if (!clash_ && terms_[a].kind != Kind::first) unify(terms_[a].whole, terms_[b].whole);
  }

  /// False if two different terms had to be one, or one is a part of itself.
  bool have_solution() const {
    for (size_t term = 0; term < terms_.size() && !clash_; ++term) {
      size_t depth = 0;
      for (size_t at = root(term); terms_[at].kind > Kind::first; at = root(terms_[at].whole)) {
        if (++depth > terms_.size()) return false;
      }
    }
    return !clash_;
  }

 private:
  struct Term {
    size_t same_as;
    Kind kind;
    SlotId decider;
    size_t whole;
  };

  size_t root(size_t term) const {
    while (terms_[term].same_as != term) term = terms_[term].same_as;
    return term;
  }

  std::vector<Term> terms_;
  bool clash_ = false;
};

}  // namespace

Signal either(Expr condition, const Signal& a, const Signal& b) {
  return {choose(condition, a.value, b.value),
          choose(condition, a.valid, b.valid),
          {choose(condition, a.waits.for_data, b.waits.for_data),
           choose(condition, a.waits.for_token, b.waits.for_token),
           choose(condition, a.waits.for_access, b.waits.for_access)}};
}

std::vector<Type> token_register_types(Type type) { return {Type(), type, Type(), Type(), Type()}; }

Signal held_token(std::span<const Register> own, Expr valid) {
  return {
      own[kHeld].value, valid, {own[kForData].value, own[kForToken].value, own[kForAccess].value}};
}

void hold_token(std::span<Register> own, Expr when, const Signal& token) {
  const Signal kept = either(when, token, held_token(own, token.valid));
  own[kHeld].value = kept.value;
  own[kForData].value = kept.waits.for_data;
  own[kForToken].value = kept.waits.for_token;
  own[kForAccess].value = kept.waits.for_access;
}

std::vector<Type> TokenRun::register_types(NodeId id) const {
  if (program.code[id].op == Op::initial) return {Type()};
  return heads_loop(program.code[id].op) ? token_register_types(program.type(id))
                                         : std::vector<Type>();
}

SlotId TokenRun::source(SlotId slot) const {
  for (NodeId hops = 0; !program.is_immediate(slot) && program.code[slot].op == Op::prev; ++hops) {
    if (program.inputs(slot).size() != 1) throw Unpaced("it has a prev without exactly one feed");
    if (hops > program.size()) throw Unpaced("it has a wire that feeds itself");
    slot = program.inputs(slot)[0];
  }
  return slot;
}

bool TokenRun::is_always_there(SlotId slot) const {
  slot = source(slot);
  return is_steady(slot) ||
         (steps.contains(slot) && std::ranges::all_of(program.inputs(slot), [&](SlotId operand) {
            return (operand < slot || program.is_immediate(operand)) && is_always_there(operand);
          }));
}

Round TokenRun::step(int number, std::span<const Signal> arguments, Registers& registers) {
  Round round = begin(number, arguments, registers);
  begun_.assign(program.size(), false);
  for (NodeId id = 0; id < program.size(); ++id) round.slots[id] = demand(id, round);
  in_loop = context_.truth(false);
  for (NodeId id = 0; id < program.size(); ++id) {
    if (!heads_loop(program.code[id].op)) continue;
    close_loop(id, round);
    in_loop = in_loop || registers_of(id)[kStarted].value;
  }
  return round;
}

const Signal& TokenRun::demand(SlotId slot, Round& round) {
  slot = source(slot);
  if (!round.slots[slot].valid.exists()) {
    if (begun_[slot]) throw Unpaced("it has an op that waits for itself");
    begun_[slot] = true;
    round.slots[slot] = fire(slot, round);
  }
  return round.slots[slot];
}

/// An immediate is always there, so it is in step with anything.
void TokenRun::need_token(Round& round, NodeId id, SlotId slot, Expr when) const {
  slot = source(slot);
  if (is_always_there(slot)) return;
  fault(round, id, !same(round.slots[slot].valid, when),
        "gets more tokens on one operand than it takes, or fewer");
}

Signal TokenRun::fire(NodeId id, Round& round) {
  const Op op = program.code[id].op;
  if (heads_loop(op)) return loop_head(id, round);
  const auto slots = program.inputs(id);
  const auto is_wire = [&](SlotId slot) { return !is_always_there(slot); };
  const auto wire = std::ranges::find_if(slots, is_wire);
  std::vector<Signal> in;
  for (const SlotId slot : slots) in.push_back(demand(slot, round));
  if (op == Op::initial && wire == slots.end()) {
    return {in[0].value, !std::exchange(registers_of(id)[0].value, context_.truth(true)),
            in[0].waits};
  }
  if (is_always_there(id)) return {act(id, round, in).value, in[0].valid, in[0].waits};
  if (op == Op::initial || wire == slots.end()) throw Unpaced("it has an op that no wire paces");
  if (op == Op::merge) return merge(id, round);
  const Expr pace = demand(*wire, round).valid;
  for (const SlotId slot : slots) need_token(round, id, slot, pace);
  if (is_steer(op)) {
    const Expr is_true = nonzero(in[1].value);
    return {in[0].value, pace && (op == Op::true_steer ? is_true : !is_true),
            decided(in[0].waits, in[1].waits)};
  }
  Signal made = act(id, round, in);
  made.waits = in[0].waits;
  for (const Signal& operand : in) made.waits = both(made.waits, operand.waits);
  if (marked.contains(id)) made.waits.for_access = made.waits.for_access || marked.at(id);
  return made;
}

Signal TokenRun::merge(NodeId id, Round& round) {
  const auto slots = program.inputs(id);
  const Signal decider = demand(slots[0], round);
  const Expr is_true = nonzero(decider.value);
  const Signal taken = either(is_true, demand(slots[1], round), demand(slots[2], round));
  // A decider that is always there leaves the pace to the side that it picks.
  const Expr pace = is_always_there(slots[0]) ? taken.valid : decider.valid;
  need_token(round, id, slots[1], pace && is_true);
  need_token(round, id, slots[2], pace && !is_true);
  return {taken.value, pace, decided(taken.waits, decider.waits)};
}

Signal TokenRun::loop_head(NodeId id, Round& round) {
  const auto slots = program.inputs(id);
  if (is_always_there(slots[0]) || is_always_there(slots[1])) {
    throw Unpaced("it has a loop that no wire paces");
  }
  const std::span<Register> own = registers_of(id);
  return either(own[kStarted].value, held_token(own, goes_on.at(id)), demand(slots[0], round));
}

void TokenRun::close_loop(NodeId id, Round& round) {
  const auto slots = program.inputs(id);
  const std::span<Register> own = registers_of(id);
  const Signal given = round.slots[id];
  const Signal decider = demand(slots[1], round);
  const Expr again = given.valid && nonzero(decider.value);
  need_token(round, id, slots[0], given.valid && !own[kStarted].value);
  need_token(round, id, slots[1], given.valid);
  if (slots.size() > 2) need_token(round, id, slots[2], again);
  const Signal next = slots.size() > 2 ? demand(slots[2], round) : given;
  own[kStarted].value = choose(given.valid, again, own[kStarted].value);
  hold_token(own, again, {next.value, again, decided(next.waits, decider.waits)});
}

bool TokenRun::lines_up() const {
  using Kind = ClockTerms::Kind;
  ClockTerms clocks(program.slot_count());
  const auto tie = [&](SlotId slot, size_t clock) {
    if (!is_always_there(slot)) clocks.unify(source(slot), clock);
  };
  const auto part = [&](SlotId decider, bool wanted, size_t whole) {
    decider = source(decider);
    for (; !program.is_immediate(decider) && program.code[decider].op == Op::not_;
         wanted = !wanted) {
      decider = source(program.inputs(decider)[0]);
    }
    return clocks.add(wanted ? Kind::if_true : Kind::if_false, decider, whole);
  };
  for (NodeId id = 0; id < program.size(); ++id) {
    const Op op = program.code[id].op;
    const auto slots = program.inputs(id);
    if (op == Op::initial) {
      tie(id, clocks.add(Kind::first, 0, 0));
    } else if (op == Op::merge) {
      tie(slots[0], id);
      tie(slots[1], part(slots[0], true, id));
      tie(slots[2], part(slots[0], false, id));
    } else if (heads_loop(op)) {
      tie(slots[0], clocks.add(Kind::at_start, source(slots[1]), id));
      tie(slots[1], id);
      if (op == Op::carry) tie(slots[2], part(slots[1], true, id));
    } else if (op != Op::prev) {
      const size_t pace = is_steer(op) ? clocks.add(Kind::unknown, 0, 0) : id;
      for (const SlotId slot : slots) tie(slot, pace);
      if (is_steer(op)) tie(id, part(slots[1], op == Op::true_steer, pace));
    }
  }
  return clocks.have_solution();
}

}  // namespace graft::prover
