#include "prover/smt/smt.h"

#include <fmt/core.h>

#include <mutex>
#include <utility>

#include "engine/graph/number_domain.h"
#include "prover/smt/any_width.h"
#include "prover/smt/z3_api.h"
#include "support/error.h"

namespace graft::smt {

Expr made(Z3_context context, Z3_ast ast) {
  if (ast != nullptr) return {context, ast};
  throw Error(fmt::format("Z3 refuses a formula: {}",
                          Z3_get_error_msg(context, Z3_get_error_code(context))));
}

namespace {

Z3_sort float_sort(Z3_context context, unsigned width) {
  return width == 32 ? Z3_mk_fpa_sort_32(context) : Z3_mk_fpa_sort_64(context);
}

Expr bits(Z3_context context, uint64_t value, unsigned width) {
  return made(context, Z3_mk_unsigned_int64(context, zero_extend(value, width),
                                            Z3_mk_bv_sort(context, width)));
}

Expr truth_in(Z3_context context, bool value) {
  return {context, value ? Z3_mk_true(context) : Z3_mk_false(context)};
}

class Parameters {
 public:
  explicit Parameters(Z3_context context) : context_(context), all_(Z3_mk_params(context)) {
    Z3_params_inc_ref(context_, all_);
  }
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;
  ~Parameters() { Z3_params_dec_ref(context_, all_); }

  void enable(const char* name, bool on = true) {
    Z3_params_set_bool(context_, all_, symbol(name), on);
  }
  void set(const char* name, unsigned value) {
    Z3_params_set_uint(context_, all_, symbol(name), value);
  }
  Z3_params all() const { return all_; }

 private:
  Z3_symbol symbol(const char* name) const { return Z3_mk_string_symbol(context_, name); }

  Z3_context context_;
  Z3_params all_;
};

/// Turns everything into clauses. Z3's own choice of tactics has time limits in it.
Z3_solver bit_blasting_solver(Z3_context context) {
  Z3_tactic chain = nullptr;
  for (const char* name :
       {"simplify", "propagate-values", "solve-eqs", "fpa2bv", "simplify", "propagate-values",
        "ackermannize_bv", "max-bv-sharing", "bit-blast", "sat"}) {
    Z3_tactic next = Z3_mk_tactic(context, name);
    Z3_tactic_inc_ref(context, next);
    if (chain != nullptr) {
      Z3_tactic both = Z3_tactic_and_then(context, chain, next);
      Z3_tactic_inc_ref(context, both);
      Z3_tactic_dec_ref(context, chain);
      Z3_tactic_dec_ref(context, std::exchange(next, both));
    }
    chain = next;
  }
  Z3_solver solver = Z3_mk_solver_from_tactic(context, chain);
  Z3_solver_inc_ref(context, solver);
  Z3_tactic_dec_ref(context, chain);
  return solver;
}

Z3_solver plain_solver(Z3_context context) {
  Z3_solver solver = Z3_mk_simple_solver(context);
  Z3_solver_inc_ref(context, solver);
  return solver;
}

/// The context's count of steps, which only grows.
uint64_t steps_so_far(Z3_context context, Z3_solver solver) {
  Z3_stats statistics = Z3_solver_get_statistics(context, solver);
  Z3_stats_inc_ref(context, statistics);
  uint64_t steps = 0;
  for (unsigned i = 0; i < Z3_stats_size(context, statistics); ++i) {
    if (std::string_view(Z3_stats_get_key(context, statistics, i)) != "rlimit count") continue;
    steps = Z3_stats_is_uint(context, statistics, i)
                ? Z3_stats_get_uint_value(context, statistics, i)
                : static_cast<uint64_t>(Z3_stats_get_double_value(context, statistics, i));
  }
  Z3_stats_dec_ref(context, statistics);
  return steps;
}

/// Takes over the reference to the solver.
Answer ask(Z3_solver solver, Expr formula, unsigned steps, uint64_t& spent) {
  Z3_context context = formula.context();
  Parameters parameters(context);
  parameters.set("rlimit", steps);
  parameters.enable("ctrl_c", false);  // or Z3 takes Ctrl-C for itself, and only gives up
  Z3_solver_set_params(context, solver, parameters.all());
  Z3_solver_assert(context, solver, formula.ast());
  const uint64_t before = steps_so_far(context, solver);
  const Z3_lbool result = Z3_solver_check(context, solver);
  spent += steps_so_far(context, solver) - before;
  Answer answer;
  if (result == Z3_L_FALSE) answer.kind = Answer::Kind::impossible;
  if (result == Z3_L_TRUE) {
    answer = {Answer::Kind::found, Model(context, Z3_solver_get_model(context, solver))};
  }
  Z3_solver_dec_ref(context, solver);
  return answer;
}

// In the order of Fn.
constexpr std::array kUnary{Z3_mk_bvneg, Z3_mk_fpa_neg, Z3_mk_fpa_is_nan, Z3_mk_fpa_to_ieee_bv};
constexpr std::array kBinary{Z3_mk_bvadd,  Z3_mk_bvsub,  Z3_mk_bvmul,  Z3_mk_bvsdiv, Z3_mk_bvsrem,
                             Z3_mk_bvudiv, Z3_mk_bvurem, Z3_mk_bvand,  Z3_mk_bvor,   Z3_mk_bvxor,
                             Z3_mk_bvshl,  Z3_mk_bvashr, Z3_mk_bvlshr, Z3_mk_bvslt,  Z3_mk_bvult,
                             Z3_mk_fpa_lt, Z3_mk_fpa_eq};
constexpr std::array kRounded{Z3_mk_fpa_add, Z3_mk_fpa_mul, Z3_mk_fpa_div};

/// The functions that round to an integer, and their directions.
constexpr std::pair<std::string_view, Z3_ast (*)(Z3_context)> kRoundings[] = {
    {"floor", Z3_mk_fpa_rtn}, {"ceil", Z3_mk_fpa_rtp}, {"trunc", Z3_mk_fpa_rtz},
    {"round", Z3_mk_fpa_rna}, {"rint", Z3_mk_fpa_rne}, {"nearbyint", Z3_mk_fpa_rne}};

}  // namespace

bool Expr::is_true() const { return Z3_get_bool_value(context_, ast_) == Z3_L_TRUE; }
bool Expr::is_false() const { return Z3_get_bool_value(context_, ast_) == Z3_L_FALSE; }
unsigned Expr::id() const { return Z3_get_ast_id(context_, ast_); }
unsigned Expr::width() const { return Z3_get_bv_sort_size(context_, sort_of(*this)); }

std::optional<int64_t> Expr::numeral() const {
  uint64_t word = 0;
  if (Z3_get_ast_kind(context_, ast_) != Z3_NUMERAL_AST ||
      !Z3_get_numeral_uint64(context_, ast_, &word)) {
    return std::nullopt;
  }
  return wrap(word, width());
}

std::optional<std::array<Expr, 3>> Expr::branches() const {
  if (kind_of(*this) != Z3_OP_ITE) return std::nullopt;
  return std::array{argument(*this, 0), argument(*this, 1), argument(*this, 2)};
}

Expr Expr::mask_condition() const {
  const auto parts = branches();
  return parts && (*parts)[1].numeral() == -1 && (*parts)[2].numeral() == 0 ? (*parts)[0] : Expr();
}

Expr Expr::negates() const { return kind_of(*this) == Z3_OP_FPA_NEG ? argument(*this, 0) : Expr(); }

Expr operator!(Expr a) {
  if (kind_of(a) == Z3_OP_NOT) return argument(a, 0);
  if (a.is_true() || a.is_false()) return truth_in(a.context(), a.is_false());
  return made_of(Z3_mk_not, a);
}

Expr operator&&(Expr a, Expr b) {
  if (a.is_true() || b.is_false() || a.is(b)) return b;
  if (b.is_true() || a.is_false()) return a;
  return of_two(Z3_mk_and, a, b);
}

Expr operator||(Expr a, Expr b) {
  if (a.is_false() || b.is_true() || a.is(b)) return b;
  if (b.is_false() || a.is_true()) return a;
  return of_two(Z3_mk_or, a, b);
}

Expr implies(Expr a, Expr b) { return !a || b; }

Expr same(Expr a, Expr b) {
  if (a.is(b)) return truth_in(a.context(), true);
  return made_of(Z3_mk_eq, a, b);
}

Expr choose(Expr condition, Expr a, Expr b) {
  if (condition.is_true() || a.is(b)) return a;
  if (condition.is_false()) return b;
  return made_of(Z3_mk_ite, condition, a, b);
}

Expr apply(Fn function, Expr a, Expr b) {
  const auto from = [&](Fn first) {
    return static_cast<size_t>(function) - static_cast<size_t>(first);
  };
  if (function < Fn::add) return made_of(kUnary.at(from(Fn::neg)), a);
  if (function < Fn::fadd) return made_of(kBinary.at(from(Fn::add)), a, b);
  return made_of(kRounded.at(from(Fn::fadd)), Expr(a.context(), Z3_mk_fpa_rne(a.context())), a, b);
}

Expr convert(Conversion conversion, Expr a, unsigned width) {
  Z3_context context = a.context();
  if (conversion >= Conversion::float_to_signed) {
    const auto make =
        conversion == Conversion::float_to_signed ? Z3_mk_fpa_to_sbv : Z3_mk_fpa_to_ubv;
    return made(context, make(context, Z3_mk_fpa_rtz(context), a.ast(), width));
  }
  const auto make = conversion == Conversion::float_to_float    ? Z3_mk_fpa_to_fp_float
                    : conversion == Conversion::signed_to_float ? Z3_mk_fpa_to_fp_signed
                                                                : Z3_mk_fpa_to_fp_unsigned;
  return made(context, make(context, Z3_mk_fpa_rne(context), a.ast(), float_sort(context, width)));
}

Expr float_of(Expr bits) {
  Z3_context context = bits.context();
  return made(context, Z3_mk_fpa_to_fp_bv(context, bits.ast(), float_sort(context, bits.width())));
}

Expr ieee_function(std::string_view name, std::span<const Expr> in) {
  Z3_context context = in[0].context();
  const Expr nearest(context, Z3_mk_fpa_rne(context));
  if (name == "sqrt") return made_of(Z3_mk_fpa_sqrt, nearest, in[0]);
  if (name == "fma") return made_of(Z3_mk_fpa_fma, nearest, in[0], in[1], in[2]);
  for (const auto& [rounding, direction] : kRoundings) {
    if (name != rounding) continue;
    return made(context, Z3_mk_fpa_round_to_integral(context, direction(context), in[0].ast()));
  }
  return {};
}

std::string_view ieee_function_name(Expr expr) {
  const Z3_decl_kind kind = kind_of(expr);
  for (const auto& [rounding, direction] : kRoundings) {
    if (kind == Z3_OP_FPA_ROUND_TO_INTEGRAL &&
        argument(expr, 0).ast() == direction(expr.context())) {
      return rounding;
    }
  }
  return kind == Z3_OP_FPA_SQRT ? "sqrt" : kind == Z3_OP_FPA_FMA ? "fma" : "";
}

Expr resize(Expr a, unsigned width, bool is_signed) {
  const unsigned from = a.width();
  if (width == from) return a;
  if (width < from) return made(a.context(), Z3_mk_extract(a.context(), width - 1, 0, a.ast()));
  const auto extend = is_signed ? Z3_mk_sign_ext : Z3_mk_zero_ext;
  return made(a.context(), extend(a.context(), width - from, a.ast()));
}

Expr number_like(Expr model, int64_t value) {
  return bits(model.context(), static_cast<uint64_t>(value), model.width());
}

Expr nonzero(Expr a) {
  if (const auto number = a.numeral()) return truth_in(a.context(), *number != 0);
  const Expr condition = a.mask_condition();
  return condition.exists() ? condition : !same(a, number_like(a, 0));
}

Expr as_bit(Expr truth) {
  return choose(truth, bits(truth.context(), 1, 1), bits(truth.context(), 0, 1));
}

Expr substitute(Expr whole, Expr part, Expr value) {
  const std::array from_to{part.ast(), value.ast()};
  return made(whole.context(),
              Z3_substitute(whole.context(), whole.ast(), 1, &from_to[0], &from_to[1]));
}

Expr simplify(Expr a, bool with_shifts) {
  if (a.is_true() || a.is_false()) return a;
  Parameters parameters(a.context());
  parameters.enable("som");
  parameters.enable("bv_sort_ac");
  parameters.enable("mul2concat", with_shifts);
  return made(a.context(), Z3_simplify_ex(a.context(), a.ast(), parameters.all()));
}

std::string solver_version() { return Z3_get_full_version(); }

Model::Model(Z3_context context, Z3_model model)
    : model_(model, [context](Z3_model old) { Z3_model_dec_ref(context, old); }) {
  Z3_model_inc_ref(context, model);
}

Expr Model::evaluate(Expr expr, bool completely) const {
  if (translation_) expr = translation_->of(expr);
  Z3_ast value = nullptr;
  Z3_model_eval(expr.context(), model_.get(), expr.ast(), completely, &value);
  return made(expr.context(), value);
}

bool Model::holds(Expr truth) const { return evaluate(truth).is_true(); }

int64_t Model::word(Expr value) const {
  Z3_ast number = evaluate(value).ast();
  uint64_t bits = 0;
  int64_t negative = 0;  // over the integers
  if (Z3_get_numeral_uint64(value.context(), number, &bits)) return wrap(bits, value.width());
  Z3_get_numeral_int64(value.context(), number, &negative);
  return wrap(static_cast<uint64_t>(negative), value.width());
}

Immediate Model::number(Expr value, Type type) const { return immediate_of(word(value), type); }

Context::Context() {
  // Z3 sets up its global tables when the first context is made.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  Z3_config config = Z3_mk_config();
  context_ = Z3_mk_context(config);
  Z3_del_config(config);
  Z3_set_error_handler(context_, nullptr);
}

Context::~Context() { Z3_del_context(context_); }

Expr Context::truth(bool value) const { return truth_in(context_, value); }

Expr Context::number(const Immediate& number) const {
  const bool untyped_float = number.kind == Immediate::Kind::floating && number.type.is_none();
  return bits(untyped_float ? number.integer() : bits_of(number), number.type.width());
}

Expr Context::bits(int64_t value, unsigned width) const {
  return smt::bits(context_, static_cast<uint64_t>(value), width);
}

Expr Context::zero(Type type) const {
  return type.is_none() ? truth(false) : bits(0, type.width());
}

Expr Context::unknown(const std::string& name, Type type) const {
  Z3_sort sort = type.is_none() ? Z3_mk_bool_sort(context_) : Z3_mk_bv_sort(context_, type.width());
  return made(context_, Z3_mk_const(context_, Z3_mk_string_symbol(context_, name.c_str()), sort));
}

Model Context::model(std::span<const std::pair<Expr, Expr>> values) const {
  Z3_model raw = Z3_mk_model(context_);
  Model model(context_, raw);
  for (const auto& [unknown, value] : values) {
    Z3_add_const_interp(context_, raw, function_of(unknown), value.ast());
  }
  return model;
}

Answer Context::solve(Expr formula, unsigned steps, unsigned plain_steps) const {
  if (formula.is_false()) return {Answer::Kind::impossible};
  Answer answer;
  if (plain_steps > 0) {
    answer = ask(plain_solver(context_), formula, std::min(steps, plain_steps), spent_);
  }
  if (answer.kind == Answer::Kind::gave_up && steps > plain_steps) {
    answer = ask(bit_blasting_solver(context_), formula, steps, spent_);
  }
  // Z3 leaves a few float results unspecified, and its model need not agree with its search there.
  return answer.is_found() && !answer.model.holds(formula) ? Answer() : answer;
}

Answer Context::solve_over_integers(Expr formula, unsigned steps, bool any_width) const {
  if (formula.is_false()) return {Answer::Kind::impossible};
  if (steps == 0) return {};
  const auto translation = std::make_shared<AnyWidth>(*this, any_width);
  const Expr translated = translation->of(formula);
  Answer answer = ask(plain_solver(context_), translated && translation->facts(), steps, spent_);
  answer.model.translation_ = translation;
  return answer;
}

}  // namespace graft::smt
