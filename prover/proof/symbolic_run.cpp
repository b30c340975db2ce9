#include "prover/proof/symbolic_run.h"

#include <fmt/core.h>

#include <cassert>
#include <utility>

namespace graft::prover {
namespace {

using smt::Expr;
using smt::Fn;

/// The registers of a loop_control. Those for the end and the step exist only if they can change.
enum LoopRegister : size_t { kRunning, kFinished, kIndex, kFirstBound };

}  // namespace

SymbolicRun::SymbolicRun(const Graph& graph, smt::Unknowns& unknowns, Arithmetic& arithmetic,
                         SymbolicMemory& memory)
    : program(graph), context_(unknowns.context), arithmetic_(arithmetic), memory_(memory) {}

bool SymbolicRun::is_steady(SlotId slot) const {
  if (!program.is_immediate(slot)) return false;
  const Immediate& immediate = program.immediates[slot - program.size()];
  return immediate.kind != Immediate::Kind::argument || steady[immediate.bits];
}

std::vector<Type> SymbolicRun::register_types(NodeId id) const {
  const Op op = program.code[id].op;
  const Type type = program.type(id);
  if (op == Op::prev) return {Type(), type};
  if (op == Op::grant_once) return {Type()};
  if (op != Op::loop_control) return {};
  std::vector<Type> types{Type(), Type(), type};
  for (const SlotId bound : program.inputs(id).subspan(2)) {
    if (!is_steady(bound)) types.push_back(type);
  }
  return types;
}

void SymbolicRun::add_registers(std::span<const std::string> names, Registers& all) {
  starts_.clear();
  for (NodeId id = 0; id < program.size(); ++id) {
    starts_.push_back(all.size());
    for (const Type type : register_types(id)) {
      all.push_back(
          {context_.zero(type), type, fmt::format("{}.{}", names[id], all.size() - starts_[id])});
    }
  }
  starts_.push_back(all.size());
}

std::span<Register> SymbolicRun::registers_of(NodeId id) const {
  assert(starts_.size() == program.size() + 1 && starts_.back() <= registers_.size());
  return registers_.subspan(starts_[id], starts_[id + 1] - starts_[id]);
}

Signal SymbolicRun::constant(const Immediate& immediate, std::span<const Signal> arguments) const {
  if (immediate.kind == Immediate::Kind::argument) return arguments[immediate.bits];
  const Expr no = context_.truth(false);
  return {immediate.is_number() ? context_.number(immediate) : Expr(), !no, {no, no, no}};
}

Signal SymbolicRun::signal(const Round& round, std::span<const Signal> arguments,
                           Value value) const {
  return value.is_wire() ? round.slots[value.node()]
                         : constant(program.source.immediate(value), arguments);
}

Round SymbolicRun::begin(int number, std::span<const Signal> arguments, Registers& registers) {
  registers_ = registers;
  Round round{number, std::vector<Signal>(program.size())};
  for (const Immediate& immediate : program.immediates) {
    round.slots.push_back(constant(immediate, arguments));
  }
  return round;
}

Round SymbolicRun::step(int number, std::span<const Signal> arguments, Registers& registers) {
  Round round = begin(number, arguments, registers);
  for (NodeId id = 0; id < program.size(); ++id) {
    if (program.code[id].op != Op::result) round.slots[id] = fire(id, round, registers_of(id));
  }
  for (NodeId id = 0; id < program.size(); ++id) {
    if (program.code[id].op != Op::prev) continue;
    const Signal sent = only_valid(id, round);
    registers_of(id)[0].value = sent.valid;
    registers_of(id)[1].value = sent.value;
  }
  return round;
}

Signal SymbolicRun::fire(NodeId id, Round& round, std::span<Register> own) {
  const auto input = [&](size_t i) { return round.slots[program.inputs(id)[i]]; };
  switch (program.code[id].op) {
    case Op::prev:
      return {own[1].value, own[0].value};
    case Op::phi:
    case Op::phi_start:
      return only_valid(id, round);
    case Op::grant_predicate:
      return {input(0).value, input(0).valid && input(1).valid && nonzero(input(1).value)};
    case Op::grant_once: {
      const Expr fired = std::exchange(own[0].value, own[0].value || input(0).valid);
      return {input(0).value, input(0).valid && !fired};
    }
    case Op::grant_always:
      fault(round, id, !grants_constant.at(id), "has an input that is no constant");
      return input(0);
    case Op::loop_control:
      return count(id, round, own);
    default: {
      std::vector<Signal> operands;
      for (const SlotId slot : program.inputs(id)) operands.push_back(round.slots[slot]);
      return act(id, round, operands);
    }
  }
}

Signal SymbolicRun::act(NodeId id, Round& round, std::span<const Signal> operands) {
  const Instruction& instruction = program.code[id];
  const auto slots = program.inputs(id);
  std::vector<Expr> in;
  Expr acts = context_.truth(true);
  for (const Signal& operand : operands) {
    in.push_back(operand.value);
    acts = acts && operand.valid;
  }
  if (is_return(instruction.op)) {
    const bool gives = instruction.op == Op::return_value;
    for (size_t i = 0; i < in.size(); ++i) {
      round.returns.push_back({{in[i], acts}, gives ? program.type(slots[i]) : Type(), i});
    }
    return {{}, acts};
  }
  if (instruction.op == Op::order) return {in[1], acts};
  if (!instruction.is_primitive()) return access(id, round, in, acts);
  if (divides(instruction.op)) fault(round, id, acts && !nonzero(in[1]), "divides by zero");
  return {arithmetic_.result(instruction, in, program.type(slots[0]), program.type(id)), acts};
}

Signal SymbolicRun::only_valid(NodeId id, Round& round) const {
  Signal found{context_.zero(program.type(id)), context_.truth(false)};
  Expr two = context_.truth(false);
  for (const SlotId slot : program.inputs(id)) {
    const Signal& input = round.slots[slot];
    two = two || (found.valid && input.valid);
    found = {choose(found.valid, found.value, input.value), found.valid || input.valid};
  }
  fault(round, id, two, "has two valid inputs");
  return found;
}

Signal SymbolicRun::count(NodeId id, Round& round, std::span<Register> own) const {
  const auto slots = program.inputs(id);
  const Signal parent = round.slots[slots[0]];
  const Expr running = own[kRunning].value;
  const Expr steps = parent.valid && nonzero(parent.value) && !own[kFinished].value;
  Expr bounds_valid = context_.truth(true);
  std::vector<Expr> bounds;
  size_t held = kIndex;
  for (const SlotId slot : slots.subspan(1)) {
    bounds_valid = bounds_valid && round.slots[slot].valid;
    bounds.push_back(round.slots[slot].value);
    if (held >= kFirstBound && is_steady(slot)) continue;
    bounds.back() = choose(running, own[held].value, bounds.back());
    own[held++].value = bounds.back();
  }
  fault(round, id, steps && !running && !bounds_valid, "starts with an invalid bound");
  const bool rising = program.code[id].variant != 0;
  const Expr index = bounds[0];
  const Expr inside =
      apply(Fn::signed_less, rising ? index : bounds[1], rising ? bounds[1] : index);
  const Expr negative = apply(Fn::signed_less, bounds[2], number_like(index, 0));
  const Expr next = choose(rising ? negative : !negative, apply(Fn::sub, index, bounds[2]),
                           apply(Fn::add, index, bounds[2]));
  own[kRunning].value = choose(steps, inside, running);
  own[kFinished].value = own[kFinished].value || (steps && !inside && runs_once.at(id));
  own[kIndex].value = choose(steps, next, index);
  // At rest it holds zeros, so that two that act alike have equal registers.
  for (Register& bound : own.subspan(kIndex)) {
    bound.value = choose(own[kRunning].value, bound.value, number_like(index, 0));
  }
  round.slots[id + 1] = {as_bit(inside), steps};
  return {index, steps && inside};
}

Signal SymbolicRun::access(NodeId id, Round& round, std::span<const Expr> in, Expr acts) {
  const Instruction& instruction = program.code[id];
  if (instruction.op == Op::gep || instruction.op == Op::gep_typed) {
    if (in.size() == 1) return {in[0], acts};
    const auto wide = [&](Expr index) {
      return arithmetic_.resize(index, index.width(), 64, true);
    };
    Expr count = wide(in[1]);
    for (const Expr index : in.subspan(2)) count = apply(Fn::add, count, wide(index));
    return {instruction.op == Op::gep ? memory_.advance(in[0], count)
                                      : memory_.advance(in[0], count, instruction.detail),
            acts};
  }
  assert(is_load(instruction.op) || is_store(instruction.op));
  const bool writes = is_store(instruction.op);
  const Expr base = in[writes ? 1 : 0];
  const auto indices = in.subspan(writes ? 2 : 1);
  const Cell cell{memory_.element(base, indices),
                  program.type(writes ? program.inputs(id)[0] : id)};
  const Expr value = writes ? in[0] : memory_.read(round.number, cell, round.accesses);
  fault(round, id, acts && !memory_.takes_indices(base, indices.size()),
        "has more indices than its array may have dimensions");
  fault(round, id, acts && !memory_.is_inside(cell),
        "acts on an address that may be outside its array");
  round.accesses.push_back({id, writes, acts, cell, value});
  return {writes ? as_bit(context_.truth(true)) : value, acts};
}

void SymbolicRun::fault(Round& round, NodeId id, Expr happens, std::string_view what) const {
  if (happens.is_false()) return;
  round.faults.push_back({happens, fmt::format("{} {}", program.source.op_name(id), what),
                          program.code[id].op == Op::prev});
}

}  // namespace graft::prover
