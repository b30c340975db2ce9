#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "prover/smt/smt.h"
#include "support/random.h"

namespace graft::smt {

/// A seeded number of this type: a small ordinary one, or with `corners` also one at the edge of
/// the type, a NaN, an infinity or a signed zero.
Immediate draw_number(Random& random, Type type, bool corners);

/// The unknowns of one question, so that values can be tried before the solver is asked.
class Unknowns {
 public:
  explicit Unknowns(const Context& owner) : context(owner) {}

  Expr value(const std::string& name, Type type);
  /// Most samples make it true.
  Expr flag(const std::string& name) { return value(name, {}); }
  /// The result of a function of which nothing is known but that it is one. With `commutes`, the
  /// order of its two arguments does not matter.
  Expr function(const std::string& name, std::vector<Expr> arguments, Type result,
                bool commutes = false);
  /// The same for a function that formulas cannot spell, but C++ can compute.
  using Code = std::function<int64_t(std::span<const int64_t>)>;
  Expr function(const std::string& name, const std::vector<Expr>& arguments, Type result,
                Code code);

  Model sample(Random& random, bool corners) const;
  /// That each unknown so far has its value in the model.
  Expr pinned_to(const Model& model) const;
  /// That every wide integer is below 16, which makes products easy.
  Expr are_small() const;
  /// The model with the true results of the functions that have code.
  Model with_true_results(Model model) const;

  const Context& context;

 private:
  struct Call {
    std::vector<Expr> arguments;
    Expr result;
  };

  struct Computed {
    size_t unknown;  // in all_
    std::vector<Expr> arguments;
    Code code;
  };

  std::vector<std::pair<Expr, Type>> all_;
  std::vector<Computed> computed_;
  std::set<unsigned> ids_;
  std::map<std::string, std::pair<size_t, std::vector<Call>>> calls_;
};

}  // namespace graft::smt
