// Formulas compiled for computing, on many sets of values at once. That is thousands of times as
// quick as asking a Model, and it computes with the interpreter's own arithmetic.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "prover/smt/unknowns.h"

namespace graft::smt {

class Circuit {
 public:
  /// Values for some of the unknowns, by their numbers.
  using Known = std::map<size_t, Word>;

  /// The formulas must be as smt.h builds them, without `simplify`. A lane is one set of values.
  Circuit(const Unknowns& unknowns, std::span<const Expr> outputs, size_t lanes,
          const Known& known = {});

  /// The numbers of the unknowns on which the outputs depend.
  const std::vector<size_t>& inputs() const { return inputs_; }
  /// The numbers in the formulas.
  const std::vector<Immediate>& literals() const { return literals_; }
  /// About the time of one lane, in additions.
  uint64_t cost() const;

  /// Values are as engine/graph/value.h says, and a truth is an i1.
  std::span<Word> unknown(size_t number) { return {&values_[number * lanes_], lanes_}; }
  std::span<const Word> output(size_t index) { return unknown(outputs_[index]); }
  bool is_ever_true(size_t index) const;
  /// Gives the unknown `width` bits, from `place` up, of the numbers from `first` on.
  void count_in(size_t number, uint64_t first, unsigned place, unsigned width);
  /// Computes the outputs from the unknowns. It does not use Z3, so copies can run in any thread.
  void run();

  struct Gate;
  Circuit(const Circuit& other);
  Circuit& operator=(const Circuit&) = delete;
  ~Circuit();

 private:
  class Compiler;

  size_t lanes_;
  std::vector<Gate> gates_;
  std::vector<size_t> inputs_;
  std::vector<size_t> outputs_;  // as slots. The first slots are those of the unknowns
  std::vector<Immediate> literals_;
  std::vector<Word> values_;  // for each slot, its lanes
};

}  // namespace graft::smt
