// What each term promises. patterns/terms.contracts has the text, and explains its language.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/type.h"
#include "support/source.h"

namespace graft::prover {

struct Contract {
  enum class Answer : uint8_t { truth, number, constant, value, list };
  static constexpr size_t kNone = SIZE_MAX;

  /// A parameter, the answer, or the answer of another term.
  struct Name {
    std::string text;
    bool integer = false;
    bool boolean = false;
    size_t like = kNone;            // the parameter whose type it has
    std::string term;               // that is asked for it
    std::vector<size_t> arguments;  // of that term, as names
  };

  /// One operation of the facts. Its inputs are earlier steps, or for the first kinds names.
  struct Step {
    enum class Kind : uint8_t {
      // clang-format off
      bits, valid, stepped, continued, acts_without, alike, is_prev, is_operand,
      returns, truth, number,  // a number has the type of its input, which is a step
      not_, and_, or_, equal, less, add, bit_and, choose, last,
      // clang-format on
    };

    Kind kind;
    std::vector<size_t> inputs;
    int64_t literal = 0;
    size_t like = kNone;  // the name whose type it has; none for a truth value
  };

  struct Fact {
    size_t step;
    bool otherwise = false;  // it holds if the term has no answer
    std::string text;
  };

  std::string name;
  std::string sentence;
  size_t arity = 0;
  Answer answer = Answer::truth;
  std::vector<Name> names;  // the parameters, then the answer, then what it asks
  std::vector<Step> steps;
  std::vector<Fact> facts;

  /// Whether the term can have an answer for arguments of these types.
  bool takes(std::span<const Type> arguments) const;
  /// None if the contract leaves it open.
  Type answer_type(std::span<const Type> arguments) const;
};

/// Throws an Error with the place of a mistake.
std::vector<Contract> parse_contracts(const Source& source);

std::span<const Contract> shipped_contracts();
/// Null for a term that has none.
const Contract* contract_of(std::string_view term);

}  // namespace graft::prover
