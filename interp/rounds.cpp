#include "interp/rounds.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace graft {
namespace {

std::string describe_slot(const Bytecode& program, SlotId slot) {
  if (!program.is_immediate(slot)) return program.describe(slot);
  return program.immediates[slot - program.size()].text();
}

/// An op that one operand reached and another did not.
struct Starved {
  NodeId op = kNoNode;
  SlotId missing = 0;
};

/// The op that starved first. The others only wait for what it no longer gives.
Starved first_starved(const Bytecode& program, LastValid last_valid, uint64_t now) {
  Starved best;
  std::tuple<bool, bool, uint64_t> best_rank;
  const auto earlier = [&](SlotId a, SlotId b) { return last_valid[a] < last_valid[b]; };
  for (NodeId id = 0; id < program.size(); ++id) {
    const Op op = program.code[id].op;
    const auto slots = program.inputs(id);
    if (slots.empty() || is_wiring(op) || is_phi(op) || op == Op::loop_control) continue;
    const SlotId missing = *std::min_element(slots.begin(), slots.end(), earlier);
    uint64_t offered = 0;
    for (const SlotId slot : slots) {
      if (program.is_immediate(slot) || program.graph.is_constant(Value::wire(slot))) continue;
      offered = std::max(offered, last_valid[slot]);
    }
    if (offered <= last_valid[missing]) continue;
    const std::tuple rank(last_valid[missing] == 0, offered >= now, last_valid[missing]);
    if (best.op != kNoNode && rank >= best_rank) continue;
    best = {id, missing};
    best_rank = rank;
  }
  return best;
}

/// Follows operands that were never valid back from a return, to the op where that began.
NodeId first_never_valid(const Bytecode& program, LastValid last_valid, NodeId from) {
  for (;;) {
    const auto slots = program.inputs(from);
    const auto never = std::ranges::find_if(
        slots, [&](SlotId slot) { return slot < from && last_valid[slot] == 0; });
    if (never == slots.end()) return from;
    from = *never;
  }
}

}  // namespace

RoundOps::RoundOps(Machine& machine)
    : machine_(machine),
      program_(machine.program),
      inputs_(program_.most_operands + 1),
      state_(program_.size()) {
  for (NodeId id = 0; id < program_.size(); ++id) {
    const Op op = program_.code[id].op;
    if (op == Op::grant_always && !program_.graph.constant_behind(Value::wire(id))) {
      throw program_.error(RunError::Kind::undefined, id, "its input is not a constant");
    }
    if (op != Op::loop_control) continue;
    state_[id] = static_cast<uint32_t>(loops_.size());
    loops_.emplace_back();
  }
}

Sample RoundOps::grant_once(NodeId id) {
  if (state_[id] != 0) return {};
  state_[id] = 1;
  ++changes_;
  return {inputs_[0], true};
}

Sample RoundOps::loop_control(NodeId id, bool enabled, bool bounds_valid) {
  Loop& loop = loop_of(id);
  loop.goes_on = {};
  if (!enabled || loop.finished) return {};
  if (!loop.counter.running()) {
    if (!bounds_valid) {
      throw program_.error(RunError::Kind::undefined, id,
                           "a bound is invalid when the loop starts");
    }
    loop.counter.start(&inputs_[1]);
  }
  ++changes_;
  const std::optional<Word> index = loop.counter.step(program_.code[id]);
  loop.finished = !index && program_.graph[id].runs_once != 0;
  loop.goes_on = {index ? kTrue : 0, true};
  return {index.value_or(0), index.has_value()};
}

void RoundOps::fail_two_valid(NodeId id, SlotId first, SlotId second) const {
  throw program_.error(
      RunError::Kind::two_valid_inputs, id,
      fmt::format("two inputs are valid in one round: {} and {}", describe_slot(program_, first),
                  describe_slot(program_, second)));
}

void RoundOps::fail_starved(LastValid last_valid, uint64_t now) const {
  const auto fail = [&](NodeId id, std::string_view why) {
    return program_.error(RunError::Kind::starvation, id,
                          fmt::format("{}, so the graph never returns", why));
  };
  if (const Starved starved = first_starved(program_, last_valid, now); starved.op != kNoNode) {
    const uint64_t last = last_valid[starved.missing];
    throw fail(
        starved.op,
        fmt::format("starved: its operand from {} is {}", program_.describe(starved.missing),
                    last == 0 ? "never valid" : fmt::format("not valid after round {}", last)));
  }
  for (NodeId id = 0; id < program_.size(); ++id) {
    if (!is_return(program_.code[id].op)) continue;
    const NodeId cause = first_never_valid(program_, last_valid, id);
    throw fail(id, fmt::format("starved: {} {}", program_.describe(cause),
                               program_.code[cause].op == Op::grant_predicate
                                   ? "never has a true condition"
                                   : "never gives a value"));
  }
  throw fail(kNoNode, "there is no return op");
}

}  // namespace graft
