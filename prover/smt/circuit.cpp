#include "prover/smt/circuit.h"

#include <algorithm>
#include <cassert>

#include "engine/graph/number_domain.h"
#include "prover/smt/z3_api.h"

// The loops over lanes are several times as quick with wide vectors. A program that chooses its
// code while it is loaded cannot start under ThreadSanitizer.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define GRAFT_WIDE_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define GRAFT_WIDE_VECTORS
#endif

namespace graft::smt {

/// Z3_OP_UNINTERPRETED stands for the call of a math function.
struct Circuit::Gate {
  Z3_decl_kind kind;
  size_t out = 0;
  std::array<size_t, MathFunction::kMaxArity> in{};
  unsigned width = 0;  // of the result
  unsigned from = 0;   // of the first operand
  Conversion conversion = Conversion::sign_extend;
  const MathFunction* function = nullptr;
};

namespace {

using Gate = Circuit::Gate;
using Numbers = NumberDomain;

unsigned bits_in(Expr expr) {
  if (sort_kind(expr) == Z3_BOOL_SORT) return 1;
  if (sort_kind(expr) == Z3_BV_SORT) return expr.width();
  return Z3_fpa_get_ebits(expr.context(), sort_of(expr)) +
         Z3_fpa_get_sbits(expr.context(), sort_of(expr));
}

GRAFT_WIDE_VECTORS void fire_gates(const Gate* begin, const Gate* end, Word* values, size_t lanes) {
  for (const Gate* gate = begin; gate != end; ++gate) {
    Word* __restrict const out = values + gate->out * lanes;
    const Word* const first = values + gate->in[0] * lanes;
    const Word* const second = values + gate->in[1] * lanes;
    const Word* const third = values + gate->in[2] * lanes;
    const unsigned width = gate->width;
    const unsigned from = gate->from;
    // clang-format off
    const auto each = [=](auto compute) __attribute__((always_inline)) {
      for (size_t i = 0; i < lanes; ++i) out[i] = compute(first[i], second[i], third[i]);
    };
    const auto binary = [=](Binary kind) __attribute__((always_inline)) {
      each([=](Word a, Word b, Word) { return Numbers::binary(kind, a, b, width); });
    };
    const auto test = [=](Test kind) __attribute__((always_inline)) {
      each([=](Word a, Word b, Word) { return Numbers::test(kind, a, b, from); });
    };
    const auto shift = [=](Binary kind) __attribute__((always_inline)) {
      each([=](Word a, Word b, Word) {
        const Word past_all = kind == Binary::ashr ? a >> 63 : 0;
        return static_cast<uint64_t>(b) < width ? Numbers::binary(kind, a, b & 63, width) : past_all;
      });
    };
    // A quotient by zero is a fault or does not count, so any result will do.
    const auto divide = [=](Binary kind) __attribute__((always_inline)) {
      each([=](Word a, Word b, Word) { return b == 0 ? 0 : Numbers::binary(kind, a, b, width); });
    };
    const auto is_nan = [=](Word a) { return ~Numbers::test(Test::float_equal, a, a, from); };
    switch (gate->kind) {
      case Z3_OP_NOT: each([](Word a, Word, Word) { return ~a; }); break;
      case Z3_OP_AND: case Z3_OP_BAND: binary(Binary::bit_and); break;
      case Z3_OP_OR: case Z3_OP_BOR: binary(Binary::bit_or); break;
      case Z3_OP_BXOR: binary(Binary::bit_xor); break;
      case Z3_OP_ITE: each([](Word a, Word b, Word c) { return (a & b) | (~a & c); }); break;
      case Z3_OP_EQ: test(Test::equal); break;
      case Z3_OP_SLT: test(Test::signed_less); break;
      case Z3_OP_ULT: test(Test::unsigned_less); break;
      case Z3_OP_BNEG: each([=](Word a, Word, Word) { return Numbers::binary(Binary::sub, 0, a, width); }); break;
      case Z3_OP_BADD: binary(Binary::add); break;
      case Z3_OP_BSUB: binary(Binary::sub); break;
      case Z3_OP_BMUL: binary(Binary::mul); break;
      case Z3_OP_BSDIV: divide(Binary::sdiv); break;
      case Z3_OP_BSREM: divide(Binary::srem); break;
      case Z3_OP_BUDIV: divide(Binary::udiv); break;
      case Z3_OP_BUREM: divide(Binary::urem); break;
      case Z3_OP_BSHL: shift(Binary::shl); break;
      case Z3_OP_BASHR: shift(Binary::ashr); break;
      case Z3_OP_BLSHR: shift(Binary::lshr); break;
      case Z3_OP_EXTRACT: each([=](Word a, Word, Word) { return Numbers::resize(a, from, width, true); }); break;
      case Z3_OP_ZERO_EXT: each([=](Word a, Word, Word) { return Numbers::resize(a, from, width, false); }); break;
      case Z3_OP_FPA_NEG: each([=](Word a, Word, Word) { return a ^ wrap(uint64_t{1} << (width - 1), width); }); break;
      case Z3_OP_FPA_ADD: binary(Binary::fadd); break;
      case Z3_OP_FPA_MUL: binary(Binary::fmul); break;
      case Z3_OP_FPA_DIV: binary(Binary::fdiv); break;
      case Z3_OP_FPA_LT: test(Test::float_less); break;
      case Z3_OP_FPA_EQ: test(Test::float_equal); break;
      case Z3_OP_FPA_IS_NAN: each([=](Word a, Word, Word) { return is_nan(a); }); break;
      // `same` on floats.
      case Z3_OP_IFF: each([=](Word a, Word b, Word) { return a == b ? kTrue : is_nan(a) & is_nan(b); }); break;
      case Z3_OP_FPA_TO_FP: each([=](Word a, Word, Word) { return Numbers::convert(gate->conversion, a, from, width); }); break;
      default:
        assert(gate->function != nullptr);
        each([=](Word a, Word b, Word c) { return Numbers::call(*gate->function, std::array{a, b, c}.data(), width); });
    }
    // clang-format on
  }
}

GRAFT_WIDE_VECTORS Word any_of_lanes(const Word* values, size_t lanes) {
  Word any = 0;
  for (size_t i = 0; i < lanes; ++i) any |= values[i];
  return any;
}

GRAFT_WIDE_VECTORS void count_lanes(Word* values, size_t lanes, uint64_t first, unsigned place,
                                    unsigned width) {
  for (size_t i = 0; i < lanes; ++i) values[i] = wrap((first + i) >> place, width);
}

}  // namespace

/// Gives each formula a slot, and works out at once what does not depend on an input.
class Circuit::Compiler {
 public:
  Compiler(Circuit& circuit, const Unknowns& unknowns, const Known& known)
      : circuit_(circuit), unknowns_(unknowns) {
    for (const Unknowns::Entry& entry : unknowns.all()) {
      const auto given = known.find(words_.size());
      const size_t slot =
          add_slot(given != known.end() ? std::optional(given->second) : std::nullopt);
      if (entry.function == nullptr) slots_[entry.unknown.id()] = slot;
    }
  }

  size_t slot_of(Expr expr) {
    if (const auto known = slots_.find(expr.id()); known != slots_.end()) return known->second;
    const size_t slot = compile(expr);
    return slots_[expr.id()] = slot;
  }

  /// Drops the gates that no output needs, and fills in the fixed slots.
  void finish() {
    std::vector<bool> needed(words_.size());
    for (const size_t slot : circuit_.outputs_) needed[slot] = true;
    for (auto gate = circuit_.gates_.rbegin(); gate != circuit_.gates_.rend(); ++gate) {
      for (const size_t slot : gate->in) needed[slot] = needed[slot] || needed[gate->out];
    }
    std::erase_if(circuit_.gates_, [&](const Gate& gate) { return !needed[gate.out]; });
    for (size_t slot = 0; slot < words_.size(); ++slot) {
      const bool is_input = slot < unknowns_.all().size() && !is_fixed_[slot];
      if (is_input && needed[slot]) circuit_.inputs_.push_back(slot);
      circuit_.values_.insert(circuit_.values_.end(), circuit_.lanes_, words_[slot]);
    }
  }

 private:
  size_t add_slot(std::optional<Word> value) {
    words_.push_back(value.value_or(0));
    is_fixed_.push_back(value.has_value());
    return words_.size() - 1;
  }

  bool is(size_t slot, Word value) const { return is_fixed_[slot] && words_[slot] == value; }

  size_t compile(Expr expr) {
    if (expr.is_true() || expr.is_false()) return add_slot(expr.is_true() ? kTrue : 0);
    Gate gate{.kind = kind_of(expr), .width = bits_in(expr)};
    if (gate.kind == Z3_OP_BNUM) {
      circuit_.literals_.push_back(
          Immediate::of_integer(Type::integer(gate.width), *expr.numeral()));
      return add_slot(expr.numeral());
    }
    std::vector<Expr> operands;
    for (unsigned i = 0; i < Z3_get_app_num_args(expr.context(), call_of(expr)); ++i) {
      if (sort_kind(argument(expr, i)) != Z3_ROUNDING_MODE_SORT)
        operands.push_back(argument(expr, i));
    }
    if (gate.kind == Z3_OP_UNINTERPRETED) {
      const Unknowns::Entry& call = unknowns_.all()[unknowns_.number_of(expr)];
      gate.function = call.function;
      operands = call.arguments;
    } else if (const std::string_view name = ieee_function_name(expr); !name.empty()) {
      gate.function = find_math_function(name);
    }
    assert(!operands.empty() && operands.size() <= gate.in.size());
    gate.from = bits_in(operands[0]);
    for (size_t i = 0; i < gate.in.size(); ++i) gate.in[i] = slot_of(operands[i % operands.size()]);
    if (const std::optional<size_t> operand = passed_on(expr, gate)) return *operand;
    name_conversion(gate, operands[0]);
    const bool fixed = std::ranges::all_of(gate.in, [&](size_t in) { return is_fixed_[in]; });
    gate.out = add_slot(fixed ? std::optional<Word>(0) : std::nullopt);
    if (fixed) {
      fire_gates(&gate, &gate + 1, words_.data(), 1);
    } else {
      circuit_.gates_.push_back(gate);
    }
    return gate.out;
  }

  /// The operand that is the gate's result too, if there is one.
  std::optional<size_t> passed_on(Expr expr, const Gate& gate) const {
    const auto [a, b, c] = gate.in;
    const bool takes_bits =
        gate.kind == Z3_OP_FPA_TO_FP && sort_kind(argument(expr, 0)) == Z3_BV_SORT;
    if (takes_bits || gate.kind == Z3_OP_SIGN_EXT || gate.kind == Z3_OP_FPA_TO_IEEE_BV) return a;
    if (gate.kind == Z3_OP_ITE && is(b, kTrue) && is(c, 0)) return a;
    if (gate.kind == Z3_OP_ITE && is_fixed_[a]) return is(a, 0) ? c : b;
    if (gate.kind != Z3_OP_AND && gate.kind != Z3_OP_OR) return std::nullopt;
    const Word decides = gate.kind == Z3_OP_AND ? 0 : kTrue;
    if (is(a, decides) || is(b, ~decides)) return a;
    if (is(b, decides) || is(a, ~decides)) return b;
    return std::nullopt;
  }

  static void name_conversion(Gate& gate, Expr operand) {
    using enum Conversion;
    const bool of_float = sort_kind(operand) == Z3_FLOATING_POINT_SORT;
    if (gate.kind == Z3_OP_EQ && of_float) gate.kind = Z3_OP_IFF;
    if (gate.kind == Z3_OP_FPA_TO_FP) gate.conversion = of_float ? float_to_float : signed_to_float;
    if (gate.kind == Z3_OP_FPA_TO_FP_UNSIGNED) gate.conversion = unsigned_to_float;
    if (gate.kind == Z3_OP_FPA_TO_SBV) gate.conversion = float_to_signed;
    if (gate.kind == Z3_OP_FPA_TO_UBV) gate.conversion = float_to_unsigned;
    if (gate.conversion != sign_extend) gate.kind = Z3_OP_FPA_TO_FP;
  }

  Circuit& circuit_;
  const Unknowns& unknowns_;
  std::map<unsigned, size_t> slots_;  // by the ids of the formulas
  std::vector<bool> is_fixed_;        // for each slot
  std::vector<Word> words_;           // one lane of each slot
};

Circuit::Circuit(const Unknowns& unknowns, std::span<const Expr> outputs, size_t lanes,
                 const Known& known)
    : lanes_(lanes) {
  Compiler compiler(*this, unknowns, known);
  for (const Expr output : outputs) outputs_.push_back(compiler.slot_of(output));
  compiler.finish();
}

Circuit::Circuit(const Circuit& other) = default;
Circuit::~Circuit() = default;

void Circuit::run() {
  fire_gates(gates_.data(), gates_.data() + gates_.size(), values_.data(), lanes_);
}

bool Circuit::is_ever_true(size_t index) const {
  return any_of_lanes(&values_[outputs_[index] * lanes_], lanes_) != 0;
}

void Circuit::count_in(size_t number, uint64_t first, unsigned place, unsigned width) {
  count_lanes(unknown(number).data(), lanes_, first, place, width);
}

uint64_t Circuit::cost() const {
  constexpr uint64_t kWithoutVectors = 32;
  constexpr uint64_t kCall = 56;
  uint64_t sum = 1;
  for (const Gate& gate : gates_) {
    const bool divides = gate.kind >= Z3_OP_BSDIV && gate.kind <= Z3_OP_BUREM;
    sum += gate.function != nullptr                  ? kCall
           : divides || gate.kind == Z3_OP_FPA_TO_FP ? kWithoutVectors
                                                     : 1;
  }
  return sum;
}

}  // namespace graft::smt
