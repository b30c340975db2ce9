#include "prover/smt/unknowns.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace graft::smt {
namespace {

template <typename Float>
double corner_float(Random& random) {
  using Limits = std::numeric_limits<Float>;
  static constexpr std::array<Float, 10> kCorners = {0,
                                                     0,
                                                     1,
                                                     Limits::quiet_NaN(),
                                                     Limits::infinity(),
                                                     Limits::max(),
                                                     Limits::min(),
                                                     Limits::denorm_min(),
                                                     1 + Limits::epsilon(),
                                                     2 / Limits::epsilon()};
  const double size = kCorners[random.below(kCorners.size())];
  return random.one_in(2) ? -size : size;
}

double ordinary_float(Random& random) {
  const int digits = random.between(1, 99);
  return (random.one_in(4) ? -digits : digits) / 10.0;
}

int64_t corner_integer(Random& random, unsigned width) {
  const uint64_t top = uint64_t{1} << (width - 1);
  const uint64_t power = uint64_t{1} << random.below(width);
  const std::array<uint64_t, 10> corners = {0,       1,     UINT64_MAX, top,   top - 1,
                                            top + 1, power, power - 1,  width, random.next()};
  return static_cast<int64_t>(corners[random.below(corners.size())]);
}

}  // namespace

Immediate draw_number(Random& random, Type type, bool corners) {
  const bool corner = corners && !random.one_in(3);
  if (type.is_float()) {
    return Immediate::of_float(type, !corner              ? ordinary_float(random)
                                     : type.width() == 32 ? corner_float<float>(random)
                                                          : corner_float<double>(random));
  }
  if (type.is_address()) return Immediate::of_integer(type, 100 + random.below(3));
  return Immediate::of_integer(
      type, corner ? corner_integer(random, type.width()) : random.between(-3, 9));
}

Expr Unknowns::value(const std::string& name, Type type) {
  const Expr unknown = context.unknown(name, type);
  if (ids_.insert(unknown.id()).second) all_.emplace_back(unknown, type);
  return unknown;
}

// Each call gives what the first earlier one with equal arguments gave, or else a new unknown.
Expr Unknowns::function(const std::string& name, std::vector<Expr> arguments, Type result,
                        bool commutes) {
  // Numbered functions make questions that differ only in their ops one formula.
  auto& [number, calls] =
      calls_.try_emplace(name, calls_.size(), std::vector<Call>()).first->second;
  const auto equal = [&](const Call& call, size_t swap) {
    Expr all = context.truth(true);
    for (size_t i = 0; i < arguments.size(); ++i) {
      all = all && same(arguments[i], call.arguments[i ^ swap]);
    }
    return all;
  };
  std::vector<Expr> equal_to;
  for (const Call& call : calls) {
    equal_to.push_back(commutes ? equal(call, 0) || equal(call, 1) : equal(call, 0));
    if (equal_to.back().is_true()) return call.result;
  }
  Expr answer = value(fmt::format("f{}.{}", number, calls.size()), result);
  for (size_t i = calls.size(); i-- > 0;) answer = choose(equal_to[i], calls[i].result, answer);
  calls.push_back({std::move(arguments), answer});
  return answer;
}

Expr Unknowns::function(const std::string& name, const std::vector<Expr>& arguments, Type result,
                        Code code) {
  const size_t known = all_.size();
  const Expr answer = function(name, arguments, result);
  if (all_.size() > known) computed_.push_back({known, arguments, std::move(code)});
  return answer;
}

Expr Unknowns::pinned_to(const Model& model) const {
  Expr all = context.truth(true);
  for (const auto& entry : all_) all = all && same(entry.first, model.evaluate(entry.first));
  return all;
}

Expr Unknowns::are_small() const {
  Expr all = context.truth(true);
  for (const auto& [unknown, type] : all_) {
    if (type.is_none() || type.is_float() || type.width() <= 8) continue;
    all = all && same(unknown, resize(resize(unknown, 4), type.width(), false));
  }
  return all;
}

Model Unknowns::with_true_results(Model model) const {
  if (computed_.empty()) return model;
  std::vector<std::pair<Expr, Expr>> values;
  for (const auto& entry : all_) values.emplace_back(entry.first, model.evaluate(entry.first));
  for (const Computed& call : computed_) {
    std::vector<int64_t> arguments;
    for (const Expr argument : call.arguments) {
      arguments.push_back(model.evaluate(argument).numeral().value_or(0));
    }
    auto& [unknown, value] = values[call.unknown];
    value = number_like(unknown, call.code(arguments));
    model = context.model(values);
  }
  return model;
}

Model Unknowns::sample(Random& random, bool corners) const {
  const bool all_true = random.one_in(2);
  std::vector<std::pair<Expr, Expr>> values;
  for (const auto& [unknown, type] : all_) {
    values.emplace_back(unknown, type.is_none()
                                     ? context.truth(all_true || !random.one_in(3))
                                     : context.number(draw_number(random, type, corners)));
  }
  return with_true_results(context.model(values));
}

}  // namespace graft::smt
