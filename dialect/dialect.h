// What the reader and the writer must agree on about the Neura dialect.
#pragma once

#include <string_view>

#include "engine/graph/operation.h"
#include "support/text.h"

namespace graft::mlir {

/// How folded operands name an argument and one of the function's own arrays.
inline constexpr std::string_view kArgumentPrefix = "%arg";
inline constexpr std::string_view kArrayPrefix = "%array";

inline constexpr std::string_view kPointeesAttribute = "graft.pointees";
/// Graph::aliasing. The list has kRestrict, an access type or nothing for each argument.
inline constexpr std::string_view kMayOverlapAttribute = "graft.may_overlap";
inline constexpr std::string_view kAccessesAttribute = "graft.accessed_as";
inline constexpr std::string_view kRestrict = "restrict";
inline constexpr std::string_view kFirstBanksAttribute = "graft.first_banks";

constexpr bool is_steering_op(Op op) { return op >= Op::initial && op <= Op::order; }
constexpr bool is_branch(Op op) { return op == Op::br || op == Op::cond_br; }
constexpr bool is_terminator(Op op) { return is_branch(op) || op == Op::return_; }

/// Dataflow forms allow a plain return, because older files end with one.
constexpr bool belongs_to(Op op, Form form) {
  if (is_branch(op) || op == Op::block || op == Op::block_argument) {
    return form == Form::control_flow;
  }
  if (op >= Op::phi && op <= Op::grant_always) return form == Form::predicate;
  if (is_steering_op(op)) return form == Form::steering;
  if (op == Op::constant) return form != Form::steering;
  const bool dataflow = op == Op::prev || (op > Op::grant_always && op <= Op::return_void);
  return !dataflow || form != Form::control_flow;
}

/// The attribute that holds the only operand of a constant or a grant; empty for other ops.
constexpr std::string_view value_attribute(Op op) {
  if (op == Op::constant || op == Op::initial) return "value";
  return op == Op::grant_once || op == Op::grant_always ? "constant_value" : "";
}

/// `i32, i1`
inline std::string types_text(std::span<const Type> types) {
  return join_texts(types, &Type::text);
}

}  // namespace graft::mlir
