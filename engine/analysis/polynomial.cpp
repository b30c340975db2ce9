#include "engine/analysis/polynomial.h"

#include <iterator>

namespace graft {
namespace {

// Polynomials that only count in their low bits may overflow, so the arithmetic wraps.
using Bits = unsigned __int128;

}  // namespace

size_t Polynomial::degree() const {
  size_t highest = 0;
  for (const auto& term : terms_) highest = std::max(highest, term.first.size());
  return highest;
}

std::vector<uint32_t> Polynomial::symbols() const {
  std::vector<uint32_t> all;
  for (const auto& term : terms_) all.insert(all.end(), term.first.begin(), term.first.end());
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

std::optional<Polynomial> Polynomial::factor_of(uint32_t symbol) const {
  Polynomial factor;
  for (auto [monomial, coefficient] : terms_) {
    const auto [first, last] = std::equal_range(monomial.begin(), monomial.end(), symbol);
    if (last - first > 1) return std::nullopt;
    if (first == last) continue;
    monomial.erase(first);
    factor.add(monomial, coefficient);
  }
  return factor;
}

void Polynomial::add(const Monomial& monomial, Wide coefficient) {
  if (coefficient == 0) return;
  const auto at = std::find_if(terms_.begin(), terms_.end(),
                               [&](const Term& term) { return term.first >= monomial; });
  if (at == terms_.end() || at->first != monomial) {
    terms_.emplace(at, monomial, coefficient);
    return;
  }
  at->second = static_cast<Wide>(static_cast<Bits>(at->second) + static_cast<Bits>(coefficient));
  if (at->second == 0) terms_.erase(at);
}

void Polynomial::add_multiple(const Polynomial& other, Wide factor) {
  for (const auto& [monomial, coefficient] : other.terms_)
    add(monomial, static_cast<Wide>(static_cast<Bits>(coefficient) * static_cast<Bits>(factor)));
}

void Polynomial::wrap_to(unsigned width) {
  for (Term& term : terms_) term.second = wrap(static_cast<uint64_t>(term.second), width);
  std::erase_if(terms_, [](const Term& term) { return term.second == 0; });
}

Polynomial Polynomial::wrapped(unsigned width) const {
  Polynomial made = *this;
  made.wrap_to(width);
  return made;
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  a.add_multiple(b, 1);
  return a;
}

Polynomial operator-(Polynomial a, const Polynomial& b) {
  a.add_multiple(b, -1);
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [left, left_factor] : a.terms_) {
    for (const auto& [right, right_factor] : b.terms_) {
      Polynomial::Monomial both;
      std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(both));
      product.add(both, static_cast<Wide>(static_cast<Bits>(left_factor) *
                                          static_cast<Bits>(right_factor)));
    }
  }
  return product;
}

}  // namespace graft
