// Polynomials with integer coefficients, over symbols that the user numbers.
#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/graph/type.h"

namespace graft {

/// Holds any sum or product of two values of a graph.
using Wide = __int128;

class Polynomial {
 public:
  using Monomial = boost::container::small_vector<uint32_t, 2>;  // sorted; empty for the constant
  using Term = std::pair<Monomial, Wide>;

  Polynomial(Wide number = 0) { add({}, number); }
  static Polynomial of_symbol(uint32_t symbol) {
    Polynomial made;
    made.add({symbol}, 1);
    return made;
  }

  /// In the order of their monomials. No coefficient is zero.
  const std::vector<Term>& terms() const { return terms_; }
  Wide constant() const {
    return !terms_.empty() && terms_[0].first.empty() ? terms_[0].second : 0;
  }
  size_t degree() const;
  bool is_constant() const { return degree() == 0; }
  bool is_zero() const { return terms_.empty(); }
  /// Each once, in order.
  std::vector<uint32_t> symbols() const;

  /// What the symbol is multiplied by. Nothing if that has the symbol in it too.
  std::optional<Polynomial> factor_of(uint32_t symbol) const;

  void add(const Monomial& monomial, Wide coefficient);
  void add_multiple(const Polynomial& other, Wide factor);
  /// The same in the low `width` bits, with coefficients that are signed numbers of that width.
  Polynomial wrapped(unsigned width) const;
  void wrap_to(unsigned width);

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
  std::vector<Term> terms_;
};

}  // namespace graft
