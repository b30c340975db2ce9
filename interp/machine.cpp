#include "interp/machine.h"

#include <fmt/core.h>

#include <cmath>

namespace graft {
namespace {

constexpr Word truth(bool value) { return value ? kTrue : 0; }
constexpr uint64_t bits(Word word) { return static_cast<uint64_t>(word); }

template <typename T>
unsigned relation(T a, T b) {
  return a < b ? kLess : a > b ? kGreater : a == b ? kEqual : kUnordered;
}

template <typename Float>
Float extreme(Float a, Float b, bool largest, bool passes_nan) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) == passes_nan ? a : b;
  if (a == b && passes_nan) return std::signbit(a) == largest ? b : a;  // -0 is below +0
  return (largest ? b > a : b < a) ? b : a;
}

template <typename Float>
Word float_result(const Instruction& instruction, Float a, Float b, Float c) {
  switch (instruction.op) {
    case Op::fadd:
      return to_word(a + b);
    case Op::fsub:
      return to_word(a - b);
    case Op::fmul:
      return to_word(a * b);
    case Op::fdiv:
      return to_word(a / b);
    case Op::fneg:
      return to_word(-a);
    case Op::fmul_fadd:
      return to_word(a * b + c);
    case Op::fadd_fadd:
      return to_word(a + b + c);
    case Op::fcmp:
      return truth((relation(a, b) & instruction.variant) != 0);
    default:
      return to_word(extreme(a, b, instruction.op == Op::fmax, instruction.variant != 0));
  }
}

Word float_op(const Instruction& instruction, const Word* in) {
  const Word b = instruction.count > 1 ? in[1] : 0;
  const Word c = instruction.count > 2 ? in[2] : 0;
  return instruction.input_width == 32
             ? float_result(instruction, as_single(in[0]), as_single(b), as_single(c))
             : float_result(instruction, as_double(in[0]), as_double(b), as_double(c));
}

/// Rounds once, which going through a double would not.
template <typename Integer>
Word integer_to_float(Integer value, unsigned width) {
  return width == 32 ? to_word(static_cast<float>(value)) : to_word(static_cast<double>(value));
}

Word saturate_signed(double value, unsigned width) {
  const Word lowest = wrap(uint64_t{1} << (width - 1), width);
  if (std::isnan(value)) return 0;
  if (value >= -static_cast<double>(lowest)) return ~lowest;
  return value <= static_cast<double>(lowest) ? lowest : static_cast<Word>(value);
}

Word saturate_unsigned(double value, unsigned width) {
  if (!(value > 0)) return 0;
  if (value >= std::ldexp(1.0, static_cast<int>(width))) return -1;
  return wrap(static_cast<uint64_t>(value), width);
}

Word convert(const Instruction& instruction, Word value) {
  const unsigned from = instruction.input_width;
  const unsigned to = instruction.width;
  switch (static_cast<Conversion>(instruction.variant)) {
    case Conversion::sign_extend:
      return wrap(bits(value), to);
    case Conversion::zero_extend:
      return wrap(zero_extend(bits(value), from), to);
    case Conversion::nonzero:
      return wrap(value != 0 ? 1 : 0, to);
    case Conversion::float_nonzero:
      return wrap(as_double(value, from) != 0 ? 1 : 0, to);
    case Conversion::float_to_float:
      return float_word(as_double(value, from), to);
    case Conversion::signed_to_float:
      return integer_to_float(value, to);
    case Conversion::unsigned_to_float:
      return integer_to_float(zero_extend(bits(value), from), to);
    case Conversion::float_to_signed:
      return saturate_signed(as_double(value, from), to);
    default:
      return saturate_unsigned(as_double(value, from), to);
  }
}

Word shift(Op op, Word value, Word amount, unsigned width) {
  const Word signed_width = width;
  const Word by = (amount % signed_width + signed_width) % signed_width;
  if (op == Op::ashr) return value >> by;
  return wrap(op == Op::shl ? bits(value) << by : zero_extend(bits(value), width) >> by, width);
}

}  // namespace

std::vector<Word> Machine::initial_slots() const {
  std::vector<Word> slots;
  slots.reserve(program.slot_count());
  slots.resize(program.size());
  for (const Immediate& immediate : program.immediates) slots.push_back(memory.value_of(immediate));
  return slots;
}

Word Machine::apply(NodeId id, const Word* in) {
  const Instruction& instruction = program.code[id];
  const unsigned width = instruction.width;
  switch (instruction.op) {
    case Op::add:
      return wrap(bits(in[0]) + bits(in[1]), width);
    case Op::sub:
      return wrap(bits(in[0]) - bits(in[1]), width);
    case Op::mul:
      return wrap(bits(in[0]) * bits(in[1]), width);
    case Op::mul_add:
      return wrap(bits(in[0]) * bits(in[1]) + bits(in[2]), width);
    case Op::div:
    case Op::rem:
    case Op::udiv:
    case Op::urem:
      return divide(id, in[0], in[1]);
    case Op::and_:
      return in[0] & in[1];
    case Op::or_:
      return in[0] | in[1];
    case Op::xor_:
      return in[0] ^ in[1];
    case Op::not_:
      return truth(in[0] == 0);
    case Op::shl:
    case Op::ashr:
    case Op::lshr:
      return shift(instruction.op, in[0], in[1], width);
    case Op::icmp: {
      // Sign extension keeps the unsigned order too.
      const bool is_unsigned = (instruction.variant & kUnsigned) != 0;
      const unsigned found =
          is_unsigned ? relation(bits(in[0]), bits(in[1])) : relation(in[0], in[1]);
      return truth((found & instruction.variant) != 0);
    }
    case Op::sel:
      return in[0] != 0 ? in[1] : in[2];
    case Op::cast:
      return convert(instruction, in[0]);
    case Op::sext:
      return wrap(bits(in[0]), width);
    case Op::zext:
      return wrap(zero_extend(bits(in[0]), instruction.input_width), width);
    case Op::constant:
    case Op::grant_always:
    case Op::initial:
      return in[0];
    case Op::order:
      return in[1];
    default:
      return instruction.op >= Op::gep ? access(id, in) : float_op(instruction, in);
  }
}

Word Machine::divide(NodeId id, Word a, Word b) const {
  if (b == 0) throw program.error(RunError::Kind::division_by_zero, id, "division by zero");
  const Op op = program.code[id].op;
  const unsigned width = program.code[id].width;
  // The lowest integer over -1 wraps, where the processor would trap.
  if (op == Op::div) return b == -1 ? wrap(0 - bits(a), width) : a / b;
  if (op == Op::rem) return b == -1 ? 0 : a % b;
  const uint64_t x = zero_extend(bits(a), width);
  const uint64_t y = zero_extend(bits(b), width);
  return wrap(op == Op::udiv ? x / y : x % y, width);
}

Word Machine::access(NodeId id, const Word* in) {
  const Instruction& instruction = program.code[id];
  const std::span inputs(in, instruction.count);
  switch (instruction.op) {
    case Op::gep: {
      uint64_t sum = 0;
      for (const Word index : inputs.subspan(1)) sum += bits(index);
      return Memory::advance(in[0], static_cast<Word>(sum), memory.stride(in[0]));
    }
    case Op::gep_typed:
      return Memory::advance(in[0], in[1], instruction.detail);
    case Op::alloca_:
      return memory.allocate(id, inputs);
    case Op::load:
    case Op::load_indexed:
      return memory.load(id, memory.element(id, inputs));
    default:
      memory.store(id, memory.element(id, inputs.subspan(1)), in[0]);
      return kTrue;
  }
}

void Machine::set_returned(NodeId id, const Word* inputs) {
  returned_by_ = id;
  returned_ = program.code[id].count > 0 ? inputs[0] : 0;
}

Outcome Machine::finish(uint64_t steps) const {
  Outcome outcome;
  outcome.steps = steps;
  outcome.firings = firings_;
  memory.report(outcome);
  const Instruction& exit = program.code[returned_by_];
  // In a dataflow form, the plain return of a void function takes only a trigger.
  const bool trigger = exit.op == Op::return_ && program.graph.form != Form::control_flow &&
                       program.graph.result.is_none();
  if (exit.op == Op::return_void || exit.count == 0 || trigger) return outcome;
  const Type type = program.type(program.inputs(returned_by_)[0]);
  outcome.returned_type = type;
  outcome.returned = type.is_address()
                         ? Number::of_integer(offset_of(returned_) / memory.stride(returned_))
                         : decode(returned_, type);
  return outcome;
}

void Machine::fail_step_limit() const {
  throw program.error(
      RunError::Kind::step_limit, kNoNode,
      fmt::format("{} after {} op firings: an endless loop, or a long run that needs a "
                  "higher --step-limit",
                  has_returned() ? "ops still fire after the return," : "no return",
                  options.step_limit));
}

}  // namespace graft
