// One op as it is written, before it has any meaning, and the parts that all dialects spell alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dialect/parser.h"

namespace graft::mlir {

/// Stands for each operand in the kept text of an unknown op in custom form.
inline constexpr char kOperandMark = '\x01';

struct Use {
  std::string_view name;
  uint32_t result = 0;  // the N of `%name#N`
  Type type;            // as stated; none if the syntax does not say
};

struct Definition {
  std::string_view name;
  uint32_t count = 1;  // the N of `%name:N`
};

struct Successor {
  std::string_view label;
  size_t first_operand = 0;  // it is passed the operands from here to those of the next
};

/// Reused from op to op, so that reading allocates nothing.
struct Statement {
  std::string_view name;
  uint32_t line = 0;
  bool is_generic = false;
  std::vector<Definition> results;
  std::vector<Use> operands;
  std::vector<Successor> successors;
  Attributes attributes;
  std::vector<Type> result_types;
  std::string_view location;

  size_t result_count() const;
};

/// Throws an Error at the op's name, with that name and then the message.
[[noreturn]] void fail_op(const Parser& in, const Statement& statement, std::string_view message);

/// Starts a statement: reads the names of its results, and its own.
void read_head(Parser& in, Statement& statement);
/// Reads the rest of an op in generic form, but for its location. With `region` the op must have
/// one, which is skipped.
void read_generic(Parser& in, Statement& statement, Scanner::Mark* region = nullptr);
/// Reads `{...} :`.
void read_up_to_types(Parser& in, Statement& statement);
/// Reads `{...} : (A, B) -> R`, after the operands.
void read_function_type(Parser& in, Statement& statement);

/// Reads the rest of an op in a custom form that graft does not know, and returns its text with
/// kOperandMark for the operands. Only the start of the next op shows where it ends.
std::string read_unknown_custom(Parser& in, Statement& statement);

Use read_use(Parser& in);
/// Appends `%a, %b`, if a value comes next.
void read_uses(Parser& in, Statement& statement);
/// Reads a type for each operand from `first` on.
void read_use_types(Parser& in, Statement& statement, size_t first);
/// Appends `%a, %b : A, B`, if a value comes next.
void read_typed_uses(Parser& in, Statement& statement);

/// `^name(%a: A, %b: B):`
struct Label {
  std::string_view name;
  uint32_t line = 0;
  std::vector<Use> arguments;
};

Label read_label(Parser& in);

}  // namespace graft::mlir
