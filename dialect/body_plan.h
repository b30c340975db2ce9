// What the writer works out about a whole graph, so that any part of it can be written alone.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dialect/module.h"

namespace graft::mlir {

class BodyPlan {
 public:
  struct CtrlMov {
    NodeId after;  // the node that it follows in the text
    NodeId prev;
    uint32_t feed;
    uint32_t reserve;  // its number
    const Route* route;
  };

  /// Throws if the dialect cannot spell the graph. The arguments must outlive the plan.
  BodyPlan(const Graph& graph, const Mapping* mapping, const KeptHeader& kept);

  const Graph& graph;
  const Mapping* const mapping;
  const KeptHeader& header;
  /// The N of each node's %N, or of a block's ^bbN. In mapped form the moves and reserves of an
  /// op's wires have the numbers just before its own.
  std::vector<uint32_t> numbers;
  std::vector<CtrlMov> ctrl_movs;         // sorted by `after`
  std::vector<std::string> immediates;    // the text of each, as an attribute
  std::vector<const Global*> own_arrays;  // those that are no globals of the file

  /// Such a token needs no line of its own.
  bool is_on_every_tile(NodeId id) const {
    return mapping != nullptr && mapping->is_on_every_tile(graph, id);
  }
  /// The name by which a move takes the node's value.
  std::string source_name(NodeId id) const;
  size_t printed_results(NodeId id) const;
  const Route& route(NodeId user, uint32_t operand, uint32_t feed) const;
  const std::string& plain_text(Type type) const { return text_of(type).plain; }
  /// With !neura.data around it, if the form has that.
  const std::string& wire_text(Type type) const { return text_of(type).wire; }

 private:
  struct TypeText {
    std::string plain;
    std::string wire;
  };
  static constexpr size_t kSimpleTypes = 65 << 3;  // Type::bits of every number is below this

  const TypeText& text_of(Type type) const {
    return type.bits() < kSimpleTypes ? *simple_types_[type.bits()] : types_.at(type.bits());
  }
  void note_type(Type type);
  void check(NodeId id) const;
  void check_wire(NodeId id, Value wire) const;
  void number_nodes();
  void plan_moves(NodeId id, uint32_t& next);
  [[noreturn]] void refuse(NodeId id, std::string_view why) const;

  std::vector<bool> is_used_;  // only in steering form, where a store can be
  std::unordered_map<uint32_t, TypeText> types_;
  std::array<const TypeText*, kSimpleTypes> simple_types_{};
};

/// Replaces `text` by the lines of the nodes in [begin, end). `indent` is that of the function.
/// A mapped graph must be written in one piece, because its lines are numbered.
void write_nodes(const BodyPlan& plan, NodeId begin, NodeId end, std::string_view indent,
                 std::string& text);

}  // namespace graft::mlir
