// In a large graph most lines differ from an earlier one only in the names of their values and in
// their location. Such a line gives the same node with other wires, and needs no parsing.
// `graft rewrite` on 100,000 located ops takes a third longer without this.
//
// Cutting a line up and finding its shape needs nothing of the lines before it, so other threads do
// that ahead, part by part. What is left for the reader is to resolve the names, in order.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "dialect/op_reader.h"

namespace graft::mlir {

class LineMemo {
 public:
  LineMemo(Parser& in, const ValueNames& names, const Graph& graph);
  ~LineMemo();

  /// Calls `read`, which takes at least one statement, until the text comes to a `}`.
  void read_all(const std::function<void()>& read);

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
  /// What a line gave.
  struct Known {
    Node node;
    std::array<uint32_t, Node::kInlineOperands> places;  // of the line's operands in the node
    std::array<Type, Node::kInlineOperands> types;       // that the line states for them
  };
  /// `%result HEAD %a, %b TAIL loc(...)`, up to the end of a line. It need not be a statement.
  struct Line {
    std::string_view result;  // if empty, it is still where the line starts
    std::string_view head;
    std::array<std::string_view, Node::kInlineOperands> operands;
    size_t operand_count = 0;
    std::string_view tail;
    std::string_view location;
    Scanner::Mark next;            // the first token after the line, and how many lines further
    const Known* known = nullptr;  // its shape, if that was found ahead
  };
  struct Shape;
  struct Table;

  static bool cut_line(Scanner in, Line& line);
  std::vector<Line> cut_ahead(std::string_view text, const Table& table,
                              std::vector<Line> lines) const;

  Parser& in_;
  const ValueNames& names_;
  const Graph& graph_;
  std::unique_ptr<Table> table_;
  std::deque<Known> known_;
  std::span<const Line> ahead_;  // lines that are cut already, from about where the reader is
  Line line_;
  bool is_new_ = false;
  size_t credit_ = 1024;  // how many more new shapes than known ones it will put up with
  size_t expanded_before_ = 0;
};

}  // namespace graft::mlir
