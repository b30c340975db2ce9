#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/graph/op_table.h"
#include "prover/smt/smt.h"

namespace graft::smt {

/// The unknowns of one question, so that values can be tried before the solver is asked.
class Unknowns {
 public:
  struct Entry {
    enum class Kind : uint8_t { constant, of_round, result };

    Expr unknown;
    Type type;  // none for a truth value
    Kind kind;
    const MathFunction* function = nullptr;  // whose result it is, on these arguments
    std::vector<Expr> arguments;
  };

  explicit Unknowns(const Context& owner) : context(owner) {}

  /// One that belongs to a round has a name that ends in "@" and the round's number.
  Expr value(const std::string& name, Type type);
  /// Most samples make it true.
  Expr flag(const std::string& name) { return value(name, {}); }
  /// The result of a function of which nothing is known but that it is one. With `commutes`, the
  /// order of its two arguments does not matter.
  Expr function(const std::string& name, std::vector<Expr> arguments, Type result,
                bool commutes = false);
  /// The same for a function that formulas cannot spell, but C++ can compute.
  Expr function(const MathFunction& math, const std::vector<Expr>& arguments, Type result);

  /// They are numbered in the order in which they were made.
  const std::vector<Entry>& all() const { return all_; }
  size_t number_of(Expr unknown) const { return numbers_.at(unknown.id()); }

  /// The model with these values for the first unknowns, but the true results of math functions.
  Model model(std::span<const Word> values) const;
  std::vector<Word> words_in(const Model& found) const;
  /// That each unknown so far has its value in the model.
  Expr pinned_to(const Model& model) const;
  /// That every wide integer is below 16, which makes products easy.
  Expr are_small() const;

  const Context& context;

 private:
  struct Call {
    std::vector<Expr> arguments;
    Expr result;
  };

  std::vector<Entry> all_;
  std::map<unsigned, size_t> numbers_;  // by the ids of the unknowns
  std::map<std::string, std::pair<size_t, std::vector<Call>>> calls_;
};

}  // namespace graft::smt
