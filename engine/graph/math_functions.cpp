#include "engine/graph/op_table.h"

#include <algorithm>
#include <cmath>

namespace graft {
namespace {

template <float (*of_singles)(float), double (*of_doubles)(double)>
constexpr MathFunction describe(std::string_view name) {
  return {name, 1, [](const float* in) { return of_singles(in[0]); },
          [](const double* in) { return of_doubles(in[0]); }};
}

template <float (*of_singles)(float, float), double (*of_doubles)(double, double)>
constexpr MathFunction describe(std::string_view name) {
  return {name, 2, [](const float* in) { return of_singles(in[0], in[1]); },
          [](const double* in) { return of_doubles(in[0], in[1]); }};
}

template <float (*of_singles)(float, float, float), double (*of_doubles)(double, double, double)>
constexpr MathFunction describe(std::string_view name) {
  return {name, 3, [](const float* in) { return of_singles(in[0], in[1], in[2]); },
          [](const double* in) { return of_doubles(in[0], in[1], in[2]); }};
}

// lgamma writes a global, and runs go on in several threads.
float log_gamma_single(float a) {
  int sign = 0;
  return lgammaf_r(a, &sign);
}
double log_gamma_double(double a) {
  int sign = 0;
  return lgamma_r(a, &sign);
}

#define GRAFT_MATH(name) describe<::name##f, ::name>(#name)
constexpr MathFunction kFunctions[] = {GRAFT_MATH(sqrt),
                                       GRAFT_MATH(cbrt),
                                       GRAFT_MATH(hypot),
                                       GRAFT_MATH(exp),
                                       GRAFT_MATH(exp2),
                                       GRAFT_MATH(exp10),
                                       GRAFT_MATH(expm1),
                                       GRAFT_MATH(pow),
                                       GRAFT_MATH(log),
                                       GRAFT_MATH(log2),
                                       GRAFT_MATH(log10),
                                       GRAFT_MATH(log1p),
                                       GRAFT_MATH(sin),
                                       GRAFT_MATH(cos),
                                       GRAFT_MATH(tan),
                                       GRAFT_MATH(asin),
                                       GRAFT_MATH(acos),
                                       GRAFT_MATH(atan),
                                       GRAFT_MATH(atan2),
                                       GRAFT_MATH(sinh),
                                       GRAFT_MATH(cosh),
                                       GRAFT_MATH(tanh),
                                       GRAFT_MATH(asinh),
                                       GRAFT_MATH(acosh),
                                       GRAFT_MATH(atanh),
                                       GRAFT_MATH(erf),
                                       GRAFT_MATH(erfc),
                                       GRAFT_MATH(tgamma),
                                       GRAFT_MATH(floor),
                                       GRAFT_MATH(ceil),
                                       GRAFT_MATH(trunc),
                                       GRAFT_MATH(round),
                                       GRAFT_MATH(rint),
                                       GRAFT_MATH(nearbyint),
                                       GRAFT_MATH(fmod),
                                       GRAFT_MATH(remainder),
                                       GRAFT_MATH(fdim),
                                       GRAFT_MATH(fma),
                                       describe<log_gamma_single, log_gamma_double>("lgamma")};
#undef GRAFT_MATH

}  // namespace

std::span<const MathFunction> math_functions() { return kFunctions; }

const MathFunction* find_math_function(std::string_view name) {
  const MathFunction* found = std::ranges::find(kFunctions, name, &MathFunction::name);
  return found != std::end(kFunctions) ? found : nullptr;
}

}  // namespace graft
