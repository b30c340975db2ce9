#include "dialect/neura_syntax.h"

#include <algorithm>
#include <string>
#include <utility>

namespace graft::mlir {
namespace {

/// The ops of `arith`, and LLVM's names for them.
constexpr std::pair<std::string_view, std::string_view> kArithOps[] = {
    {"addi", "add"},         {"subi", "sub"},
    {"muli", "mul"},         {"divsi", "sdiv"},
    {"divui", "udiv"},       {"remsi", "srem"},
    {"remui", "urem"},       {"andi", "and"},
    {"ori", "or"},           {"xori", "xor"},
    {"shli", "shl"},         {"shrsi", "ashr"},
    {"shrui", "lshr"},       {"maxsi", "smax"},
    {"minsi", "smin"},       {"maxui", "umax"},
    {"minui", "umin"},       {"addf", "fadd"},
    {"subf", "fsub"},        {"mulf", "fmul"},
    {"divf", "fdiv"},        {"negf", "fneg"},
    {"maximumf", "maximum"}, {"minimumf", "minimum"},
    {"maxnumf", "maxnum"},   {"minnumf", "minnum"},
    {"extsi", "sext"},       {"extui", "zext"},
    {"trunci", "trunc"},     {"extf", "fpext"},
    {"truncf", "fptrunc"},   {"sitofp", "sitofp"},
    {"uitofp", "uitofp"},    {"fptosi", "fptosi"},
    {"fptoui", "fptoui"},    {"bitcast", "bitcast"},
    {"select", "select"},    {"constant", "mlir.constant"}};

/// "llvm.intr.uadd.sat" is "uadd.sat", and "arith.shrui" is "lshr". Empty for other dialects.
std::string_view llvm_name(std::string_view name) {
  for (const std::string_view prefix : {"llvm.intr.", "llvm."}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  if (!name.starts_with("arith.")) return {};
  const auto* found = std::find_if(std::begin(kArithOps), std::end(kArithOps),
                                   [&](const auto& op) { return op.first == name.substr(6); });
  return found == std::end(kArithOps) ? "" : found->second;
}

/// Such as `exact` and `overflow<nsw>`. None of them changes a defined result.
void skip_flags(Parser& in) {
  while (is_letter(in.peek())) {
    in.word();
    if (in.peek() == '<') in.group();
  }
}

/// `(3 : i32) : i32`, `@table : !llvm.ptr`, or as in `arith`, `{...} 3 : i32`.
void read_constant(Parser& in, Statement& statement) {
  in.attributes(statement.attributes);
  const char* start = in.next();
  const bool is_enclosed = in.accept('(');
  if (*start == '@') {
    in.symbol();
    statement.attributes.push_back({"value", in.since(start), in.since(start)});
  } else {
    const std::string_view value = in.attribute_value();
    statement.attributes.push_back({"value", value, value});
    if (!is_enclosed) {
      const Parser::Detour detour(in, start);
      return statement.result_types.push_back(in.number().type);
    }
    in.expect(')');
  }
  read_up_to_types(in, statement);
  statement.result_types.push_back(in.type());
}

/// `(%a, %b) : (A, B) -> R`, `%a : A to R`, `%a, %b : T`, or for a choice `%c, %a, %b : [i1,] T`.
void read_arithmetic(Parser& in, Statement& statement) {
  skip_flags(in);
  const bool is_call = in.accept('(');
  read_uses(in, statement);
  if (is_call) in.expect(')');
  skip_flags(in);
  read_up_to_types(in, statement);
  if (in.accept('(')) {
    read_use_types(in, statement, 0);
    in.expect(')');
    in.expect("->");
    return in.type_list(statement.result_types);
  }
  Type type = in.type();
  if (in.accept(',')) type = in.type();
  for (Use& use : statement.operands) use.type = type;
  if (statement.name.ends_with(".select") && !statement.operands.empty()) {
    statement.operands[0].type = Type::boolean();
  }
  statement.result_types.push_back(in.accept_word("to") ? in.type() : type);
}

}  // namespace

std::optional<Meaning> leftover_meaning(const OpTable& ops, std::string_view name) {
  using Kind = Meaning::Kind;
  name = llvm_name(name);
  if (name == "mlir.constant" || name == "mlir.addressof") return {{Kind::op, Op::constant, true}};
  if (name == "mlir.undef" || name == "mlir.poison") return {{Kind::undefined, Op::constant, true}};
  if (name == "freeze") return {{Kind::data_mov, Op::unknown, true}};
  if (name == "return") return {{Kind::op, Op::return_}};
  std::string table_name = "llvm_" + std::string(name);
  std::replace(table_name.begin(), table_name.end(), '.', '_');
  const std::optional<Op> op = OpTable::shipped()->find(table_name);
  if (!op) return {};
  const OpInfo& info = ops[*op];
  const auto is_number = [](const Slot& slot) {
    return slot.sort != Sort::attribute && slot.sort != Sort::address;
  };
  if (!std::all_of(info.slots.begin(), info.slots.end(), is_number)) return {};
  return {{Kind::op, *op, true}};
}

void read_leftover(Parser& in, Statement& statement, Meaning meaning) {
  if (statement.is_generic) {
    read_generic(in, statement);
    for (Attribute& attribute : statement.attributes) {
      if (attribute.name == "global_name") attribute.name = "value";
    }
  } else if (meaning.kind == Meaning::Kind::op && meaning.op == Op::constant) {
    read_constant(in, statement);
  } else {
    read_arithmetic(in, statement);
  }
}

}  // namespace graft::mlir
