// The custom forms of Neura's ops.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dialect/statement.h"
#include "engine/graph/graph.h"
#include "engine/graph/op_table.h"

namespace graft::mlir {

/// What the name of an op stands for. Moves and yields become no node.
struct Meaning {
  enum class Kind : uint8_t { op, data_mov, ctrl_mov, yield, fused_op, undefined } kind = Kind::op;
  Op op = Op::unknown;
  bool is_leftover = false;  // see leftover_ops.cpp
};

class NeuraSyntax {
 public:
  NeuraSyntax(Parser& in, const OpTable& ops) : in_(in), ops_(ops) {}

  /// Reads the next op into `statement`.
  Meaning read();

  Statement statement;
  std::string custom_text;  // of an unknown op in custom form; otherwise empty
  Scanner::Mark region;     // of a fused_op: its `(`
  bool saw_older_spelling = false;
  /// Neura prints steering ops in functions that state no form. There they are only kept.
  bool knows_steering = true;
  bool knows_leftovers = false;

 private:
  Meaning meaning_of(std::string_view name);
  void read_custom(Meaning meaning);
  void read_operands_and_types();
  void read_move();
  void read_branch(Op op);
  void read_successor();
  void read_indexed(Op op);
  void read_extreme();
  void read_named_bounds();
  void read_signature();
  void split_successors(Op op);

  Parser& in_;
  const OpTable& ops_;
  std::unordered_map<std::string_view, Meaning> meanings_{
      {"neura.data_mov", {Meaning::Kind::data_mov}},
      {"neura.ctrl_mov", {Meaning::Kind::ctrl_mov}},
      {"neura.yield", {Meaning::Kind::yield}},
      {"neura.fused_op", {Meaning::Kind::fused_op}},
      {"neura.reserve", {.op = Op::prev}},
      {"func.return", {.op = Op::return_}},
      {"return", {.op = Op::return_}}};
};

// Neura's lowering leaves the scalar ops that it does not know among its own. They are read as the
// ops of patterns/llvm_ops.table, which the `llvm` rules then lower.

/// Nothing unless the name is that of such an op in the `llvm` or `arith` dialect.
std::optional<Meaning> leftover_meaning(const OpTable& ops, std::string_view name);

/// Reads the rest of such an op, in either form, but for its location.
void read_leftover(Parser& in, Statement& statement, Meaning meaning);

// Numbers as MLIR spells them, and the attribute that lists a function's own arrays.

inline constexpr std::string_view kArraysAttribute = "graft.arrays";
/// In all the arrays of one function.
inline constexpr uint64_t kMaxArrayElements = uint64_t{1} << 26;

/// A number without its type, which reads back to the same bits.
std::string number_text(const Immediate& number);
/// As the value of an attribute: `3 : i32`, or `true`.
std::string typed_number_text(const Immediate& number);

std::vector<Global> read_arrays(Parser& in, const Attribute& attribute);
std::string arrays_text(const std::vector<const Global*>& arrays);

}  // namespace graft::mlir
