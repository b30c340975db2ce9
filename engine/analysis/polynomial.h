// Polynomials with integer coefficients, over symbols that the user numbers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "engine/graph/type.h"

namespace graft {

/// Holds any sum or product of two values of a graph.
using Wide = __int128;

class Polynomial {
 public:
  using Monomial = std::vector<uint32_t>;  // sorted; empty for the constant term

  Polynomial(Wide number = 0) { add({}, number); }
  static Polynomial of_symbol(uint32_t symbol) {
    Polynomial made;
    made.add({symbol}, 1);
    return made;
  }

  /// No coefficient is zero.
  const std::map<Monomial, Wide>& terms() const { return terms_; }
  Wide coefficient(const Monomial& monomial) const {
    const auto found = terms_.find(monomial);
    return found == terms_.end() ? 0 : found->second;
  }
  Wide constant() const { return coefficient({}); }
  size_t degree() const;
  bool is_constant() const { return degree() == 0; }
  bool is_zero() const { return terms_.empty(); }
  /// Each once, in order.
  std::vector<uint32_t> symbols() const;

  void add(const Monomial& monomial, Wide coefficient);
  /// The same in the low `width` bits, with coefficients that are signed numbers of that width.
  Polynomial wrapped(unsigned width) const;

  /// With each symbol replaced by the polynomial that `meaning` gives for it.
  template <typename Meaning>
  Polynomial substituted(Meaning meaning) const {
    Polynomial sum;
    for (const auto& [monomial, coefficient] : terms_) {
      Polynomial product(coefficient);
      for (const uint32_t symbol : monomial) product = product * meaning(symbol);
      sum = sum + product;
    }
    return sum;
  }

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator-(Polynomial a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend bool operator==(const Polynomial&, const Polynomial&) = default;

 private:
  std::map<Monomial, Wide> terms_;
};

}  // namespace graft
