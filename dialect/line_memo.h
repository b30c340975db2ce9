// In a large graph most lines differ from an earlier one only in the names of their values and in
// their location. Such a line gives the same node with other wires, and needs no parsing.
// `graft rewrite` on 100,000 located ops takes a third longer without this.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>

#include "dialect/op_reader.h"

namespace graft::mlir {

class LineMemo {
 public:
  LineMemo(Parser& in, const ValueNames& names, const Graph& graph);
  ~LineMemo();

  /// Gives the node of the next line and moves past it. Gives nothing, and stays, if the line is
  /// of a new shape or anything about its operands is unusual.
  std::optional<Node> recall();
  /// The name that the recalled line defines, if any.
  std::string_view result() const { return line_.result; }

  /// The `loc(...)` that ends the line which `recall` last looked at, if it is a simple one.
  std::string_view location() const { return line_.location; }

  /// Neither `location` nor `remember` will concern that line any more.
  void forget_line() {
    is_new_ = false;
    line_.location = {};
  }

  /// Learns what the parser made of the line that `recall` last left to it.
  void remember(const Statement& statement, const OpReader& ops, const Node& node);

 private:
  /// `%result HEAD %a, %b TAIL loc(...)`, up to the end of a line. It need not be a statement.
  struct Line {
    std::string_view result;
    std::string_view head;
    std::array<std::string_view, Node::kInlineOperands> operands;
    size_t operand_count = 0;
    std::string_view tail;
    std::string_view location;
    Scanner::Mark next;  // the first token after the line
  };
  struct Shape;
  struct Table;

  bool cut_line();

  Parser& in_;
  const ValueNames& names_;
  const Graph& graph_;
  std::unique_ptr<Table> table_;
  Line line_;
  bool is_new_ = false;
  size_t credit_ = 1024;  // how many more new shapes than known ones it will put up with
  size_t expanded_before_ = 0;
};

}  // namespace graft::mlir
