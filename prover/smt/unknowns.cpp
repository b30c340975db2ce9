#include "prover/smt/unknowns.h"

#include <fmt/core.h>

#include <cassert>

#include "engine/graph/number_domain.h"

namespace graft::smt {

Expr Unknowns::value(const std::string& name, Type type) {
  const Expr unknown = context.unknown(name, type);
  if (numbers_.try_emplace(unknown.id(), all_.size()).second) {
    const bool of_round = name.find('@') != std::string::npos;
    all_.push_back({unknown, type, of_round ? Entry::Kind::of_round : Entry::Kind::constant});
  }
  return unknown;
}

// Each call gives what the first earlier one with equal arguments gave, or else a new unknown.
Expr Unknowns::function(const std::string& name, std::vector<Expr> arguments, Type result,
                        bool commutes) {
  // Numbered functions make questions that differ only in their ops one formula.
  auto& [number, calls] =
      calls_.try_emplace(name, calls_.size(), std::vector<Call>()).first->second;
  const auto equal = [&](const Call& call, size_t swap) {
    assert(call.arguments.size() == arguments.size());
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
  all_.back().kind = Entry::Kind::result;
  for (size_t i = calls.size(); i-- > 0;) answer = choose(equal_to[i], calls[i].result, answer);
  calls.push_back({std::move(arguments), answer});
  return answer;
}

Expr Unknowns::function(const MathFunction& math, const std::vector<Expr>& arguments, Type result) {
  const size_t known = all_.size();
  const Expr answer = function(fmt::format("{}.{}", math.name, result.width()), arguments, result);
  if (all_.size() > known) {
    all_.back().function = &math;
    all_.back().arguments = arguments;
  }
  return answer;
}

Expr Unknowns::pinned_to(const Model& model) const {
  Expr all = context.truth(true);
  for (const Entry& entry : all_) all = all && same(entry.unknown, model.evaluate(entry.unknown));
  return all;
}

Expr Unknowns::are_small() const {
  Expr all = context.truth(true);
  for (const Entry& entry : all_) {
    if (!entry.type.is_integer() || entry.type.width() <= 8) continue;
    all = all && same(entry.unknown, resize(resize(entry.unknown, 4), entry.type.width(), false));
  }
  return all;
}

Model Unknowns::model(std::span<const Word> values) const {
  std::vector<std::pair<Expr, Expr>> pairs;
  for (size_t i = 0; i < values.size(); ++i) {
    const Entry& entry = all_[i];
    Word value = values[i];
    if (entry.function != nullptr) {
      const Model so_far = context.model(pairs);
      std::vector<Word> in;
      for (const Expr one : entry.arguments) in.push_back(so_far.word(one));
      value = NumberDomain::call(*entry.function, in.data(), entry.type.width());
    }
    pairs.emplace_back(entry.unknown, entry.type.is_none() ? context.truth(value != 0)
                                                           : number_like(entry.unknown, value));
  }
  return context.model(pairs);
}

std::vector<Word> Unknowns::words_in(const Model& found) const {
  std::vector<Word> values;
  for (const Entry& entry : all_) {
    values.push_back(found.word(entry.type.is_none() ? as_bit(entry.unknown) : entry.unknown));
  }
  return values;
}

}  // namespace graft::smt
