#include "dialect/neura_syntax.h"

#include <fmt/core.h>

#include "dialect/dialect.h"
#include "support/text.h"

namespace graft::mlir {

Meaning NeuraSyntax::read() {
  read_head(in_, statement);
  custom_text.clear();
  Meaning meaning = meaning_of(statement.name);
  if (!knows_steering && is_steering_op(meaning.op)) meaning.op = Op::unknown;
  if (meaning.is_leftover) {
    read_leftover(in_, statement, meaning);
  } else if (meaning.kind == Meaning::Kind::fused_op) {
    read_generic(in_, statement, &region);
  } else if (statement.is_generic) {
    read_generic(in_, statement);
    if (is_branch(meaning.op) || !statement.successors.empty()) split_successors(meaning.op);
  } else {
    read_custom(meaning);
  }
  statement.location = in_.location();
  return meaning;
}

Meaning NeuraSyntax::meaning_of(std::string_view name) {
  const auto [entry, added] = meanings_.try_emplace(name);
  Meaning& meaning = entry->second;
  if (!added) return meaning;
  if (name == "neura.loop_controller") {
    meaning.op = Op::loop_control;
    saw_older_spelling = true;
  } else if (name.find('.') == std::string_view::npos) {
    in_.fail(name.data(), fmt::format("expected an op, but found '{:.40}'", name));
  } else if (name != ops_[Op::input].spelling) {  // which only the examples of rules have
    meaning.op = ops_.find_spelled(name).value_or(Op::unknown);
    if (knows_leftovers) meaning = leftover_meaning(ops_, name).value_or(meaning);
  }
  return meaning;
}

void NeuraSyntax::read_custom(Meaning meaning) {
  if (meaning.kind == Meaning::Kind::ctrl_mov) return read_move();
  if (meaning.kind == Meaning::Kind::data_mov) return read_operands_and_types();
  if (meaning.kind == Meaning::Kind::yield && in_.accept_word("results")) {
    in_.expect('(');
    read_typed_uses(in_, statement);
    in_.expect(')');
  }
  if (meaning.kind == Meaning::Kind::yield || is_return(meaning.op)) {
    if (in_.peek() == '%') {
      read_uses(in_, statement);
      read_up_to_types(in_, statement);
      read_use_types(in_, statement, 0);
    }
    return in_.attributes(statement.attributes);
  }
  switch (meaning.op) {
    case Op::unknown:
      custom_text = read_unknown_custom(in_, statement);
      return;
    case Op::br:
    case Op::cond_br:
      return read_branch(meaning.op);
    case Op::load_indexed:
    case Op::store_indexed:
      return read_indexed(meaning.op);
    case Op::fmax:
    case Op::fmin:
      return read_extreme();
    case Op::loop_control:
      return read_named_bounds();
    case Op::alloca_:
      read_typed_uses(in_, statement);
      in_.attributes(statement.attributes);
      in_.expect("->");
      return statement.result_types.push_back(in_.type());
    default:
      return read_operands_and_types();
  }
}

/// `%a, %b {...} : A, B -> R`, or `{...} : R`.
void NeuraSyntax::read_operands_and_types() {
  read_uses(in_, statement);
  read_signature();
}

void NeuraSyntax::read_signature() {
  read_up_to_types(in_, statement);
  if (!statement.operands.empty()) {
    read_use_types(in_, statement, 0);
    if (statement.results.empty()) return;
    in_.expect("->");
  }
  do {
    statement.result_types.push_back(in_.type());
  } while (in_.accept(','));
}

/// `%value -> %reserve {...} : A A`
void NeuraSyntax::read_move() {
  statement.operands.push_back(read_use(in_));
  in_.expect("->");
  statement.operands.push_back(read_use(in_));
  read_up_to_types(in_, statement);
  for (Use& use : statement.operands) use.type = in_.type();
}

/// `%c : i1 then %a : A to ^x else to ^y`, or `%a : A to ^x`.
void NeuraSyntax::read_branch(Op op) {
  if (op == Op::cond_br) {
    statement.operands.push_back(read_use(in_));
    in_.expect(':');
    statement.operands[0].type = in_.type();
    in_.expect("then");
    read_successor();
    in_.expect("else");
  }
  read_successor();
  in_.attributes(statement.attributes);
}

void NeuraSyntax::read_successor() {
  const size_t first = statement.operands.size();
  read_typed_uses(in_, statement);
  in_.expect("to");
  statement.successors.push_back({in_.name('^', "a label such as ^bb1"), first});
}

/// `%value to %base[%i, %j : I, J] B {...} : T`; a load has no value, and the base may be folded.
void NeuraSyntax::read_indexed(Op op) {
  if (op == Op::store_indexed) {
    statement.operands.push_back(read_use(in_));
    in_.expect("to");
  }
  const size_t base = statement.operands.size();
  const bool has_base = in_.peek() == '%';
  if (has_base) statement.operands.push_back(read_use(in_));
  in_.expect('[');
  if (!in_.accept(':')) read_typed_uses(in_, statement);
  in_.expect(']');
  if (has_base) statement.operands[base].type = in_.type();
  read_up_to_types(in_, statement);
  if (op == Op::store_indexed) {
    statement.operands[0].type = in_.type();
  } else {
    statement.result_types.push_back(in_.type());
  }
}

/// `<"maxnum"> (%a, %b : B) {...} : A -> R`
void NeuraSyntax::read_extreme() {
  in_.expect('<');
  const char* start = in_.next();
  in_.string();
  statement.attributes.push_back({"nan_semantic", in_.since(start), in_.since(start)});
  in_.expect('>');
  in_.expect('(');
  statement.operands.push_back(read_use(in_));
  if (in_.accept(',')) read_typed_uses(in_, statement);
  in_.expect(')');
  read_up_to_types(in_, statement);
  statement.operands[0].type = in_.type();
  in_.expect("->");
  statement.result_types.push_back(in_.type());
}

/// `(parent_valid = %p, start = %a, end = %b, step = %c) {...} : P, A, B, C -> I, V`
void NeuraSyntax::read_named_bounds() {
  saw_older_spelling = true;
  in_.expect('(');
  in_.expect("parent_valid");
  in_.expect('=');
  statement.operands.push_back(read_use(in_));
  bool more = in_.accept(',');
  for (const std::string_view bound : {"start", "end", "step"}) {
    if (!more || !in_.accept_word(bound)) continue;
    in_.expect('=');
    statement.operands.push_back(read_use(in_));
    more = in_.accept(',');
  }
  in_.expect(')');
  read_signature();
}

/// In generic form only operandSegmentSizes says which operands go to which target.
void NeuraSyntax::split_successors(Op op) {
  const char* at = statement.name.data();
  if (!is_branch(op))
    in_.fail(at, fmt::format("graft does not know the branch {}", statement.name));
  const size_t targets = op == Op::br ? 1 : 2;
  if (statement.successors.size() != targets) {
    fail_op(in_, statement, "needs " + counted(targets, "target"));
  }
  if (op == Op::br) return;
  const Attribute* segments = find_attribute(statement.attributes, "operandSegmentSizes");
  const auto sizes =
      segments != nullptr ? in_.integers_value(*segments) : std::vector<int64_t>{1, 0, 0};
  const auto passed = static_cast<int64_t>(statement.operands.size()) - 1;
  if (sizes.size() != 3 || sizes[0] != 1 || sizes[1] < 0 || sizes[1] > passed ||
      sizes[2] != passed - sizes[1]) {
    in_.fail(at, "the operandSegmentSizes of this branch do not match its operands");
  }
  statement.successors[0].first_operand = 1;
  statement.successors[1].first_operand = 1 + static_cast<size_t>(sizes[1]);
}

}  // namespace graft::mlir
