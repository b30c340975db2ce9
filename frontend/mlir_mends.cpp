#include "frontend/upstream.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "dialect/parser.h"
#include "support/error.h"
#include "support/text.h"

namespace graft::frontend {
namespace {

/// `%r = "name"(%a, %b) <{properties}> : (types) -> type loc(...)`. An op with regions ends after
/// its properties.
struct GenericLine {
  std::string results;  // with the `=`
  std::string name;
  std::vector<std::string> operands;
  std::vector<int64_t> numbers;  // of its one property
  std::vector<Type> types;       // of its operands
  std::string location;
  std::string after_operands;

  explicit GenericLine(const Source& line) {
    const size_t quote = line.text.find('"');
    results = line.text.substr(0, quote);
    mlir::Parser in(line);
    in.go_to({line.text.data() + quote});
    name = in.string();
    std::string_view list = in.group();
    after_operands = in.position();
    for (const auto operand : split_at(list.substr(1, list.size() - 2), ","))
      operands.emplace_back(operand);
    mlir::Attributes properties;
    if (in.accept('<')) {
      in.attributes(properties);
      in.expect('>');
      const mlir::Attribute& only = properties.at(0);
      numbers = only.value.starts_with("array") ? in.integers_value(only)
                                                : std::vector{in.integer_value(only, 0, INT32_MAX)};
    }
    if (in.peek() == '{') in.group();
    if (!in.accept(':')) return;
    in.type_list(types);
    location = line.text.substr(line.text.rfind(" loc("));
  }

  /// These ops in its place, each at its location. They may use names that start with %graft.
  std::string replaced_by(const std::string& result_type, const std::string& ops) const {
    std::string text = fmt::format("{}scf.execute_region {} {{\n", results,
                                   result_type.empty() ? "" : "-> " + result_type);
    std::istringstream lines(ops);
    for (std::string op; std::getline(lines, op);)
      text += op + (op.ends_with('{') ? "" : location) + '\n';
    return text + '}' + location;
  }
};

/// MLIR negates the dividend, which overflows for the least number.
std::string ceiling_quotient(const GenericLine& op) {
  const std::string type = op.types.at(0).text();
  return op.replaced_by(type, fmt::format(R"(%graft.one = arith.constant {3} : {2}
%graft.floor = arith.floordivsi {0}, {1} : {2}
%graft.rest = arith.remsi {0}, {1} : {2}
%graft.more = arith.minui %graft.rest, %graft.one : {2}
%graft.ceiling = arith.addi %graft.floor, %graft.more : {2}
scf.yield %graft.ceiling : {2})",
                                          op.operands.at(0), op.operands.at(1), type,
                                          type.starts_with("vector") ? "dense<1>" : "1"));
}

/// MLIR compares only the low 32 bits, so any larger selector becomes one that no case has.
std::string clamped_switch(const GenericLine& op, size_t number, const std::string& file) {
  for (const int64_t value : op.numbers) {
    if (value > INT32_MIN && value < INT32_MAX) continue;
    throw Error(fmt::format(
        "{}: the case {} of an scf.index_switch is too large for mlir-opt, which compares 32 bits",
        file, value));
  }
  return fmt::format(R"({0}.low = arith.constant {1} : index loc(unknown)
{0}.high = arith.constant {2} : index loc(unknown)
{0}.raised = arith.maxsi {3}, {0}.low : index loc(unknown)
{0}.clamped = arith.minsi {0}.raised, {0}.high : index loc(unknown)
{4}"scf.index_switch"({0}.clamped){5})",
                     fmt::format("%graft.{}", number), INT32_MIN, INT32_MAX, op.operands.at(0),
                     op.results, op.after_operands);
}

/// MLIR takes it apart only on tensors. These are the same steps, for each row along the dimension.
std::string softmax_loops(const GenericLine& op) {
  const std::string from = op.types.at(0).text();
  const Type plain = Type::parse(from.substr(0, from.find_first_of(",>")) + '>');
  std::string ops =
      "%graft.zero = arith.constant 0 : index\n%graft.one = arith.constant 1 : index\n";
  std::vector<std::string> indices;
  std::string along;
  for (size_t d = 0; d < plain.shape().size(); ++d) {
    indices.push_back(fmt::format("%graft.i{}", d));
    ops += fmt::format(
        "%graft.d{0} = arith.constant {0} : index\n%graft.n{0} = memref.dim {1}, %graft.d{0} : "
        "{2}\n",
        d, op.operands.at(0), from);
    const std::string loop =
        fmt::format("scf.for %graft.i{0} = %graft.zero to %graft.n{0} step %graft.one", d);
    (static_cast<int64_t>(d) == op.numbers.at(0) ? along : ops) +=
        loop + (static_cast<int64_t>(d) == op.numbers[0] ? "" : " {\n");
  }
  const auto cell = [&](size_t i) {
    return fmt::format("{}[{}] : {}", op.operands.at(i), fmt::join(indices, ", "),
                       op.types.at(i).text());
  };
  ops += fmt::format(R"(%graft.least = arith.constant {4} : {3}
%graft.nothing = arith.constant 0.0 : {3}
%graft.max = {0} iter_args(%graft.old = %graft.least) -> {3} {{
%graft.x = memref.load {1}
%graft.new = arith.maxnumf %graft.x, %graft.old : {3}
scf.yield %graft.new : {3}
}}
%graft.sum = {0} iter_args(%graft.old = %graft.nothing) -> {3} {{
%graft.x = memref.load {1}
%graft.below = arith.subf %graft.x, %graft.max : {3}
%graft.power = math.exp %graft.below : {3}
memref.store %graft.power, {2}
%graft.new = arith.addf %graft.power, %graft.old : {3}
scf.yield %graft.new : {3}
}}
{0} {{
%graft.power = memref.load {2}
%graft.share = arith.divf %graft.power, %graft.sum : {3}
memref.store %graft.share, {2}
}}
)",
                     along, cell(0), cell(1), plain.element().text(),
                     plain.element().width() == 32 ? "0xFF800000" : "0xFFF0000000000000");
  for (size_t d = 1; d < indices.size(); ++d) ops += "}\n";
  return op.replaced_by("", ops + "scf.yield");
}

constexpr std::string_view kMendedOps[] = {"arith.ceildivsi", "index.ceildivs", "scf.index_switch",
                                           "linalg.softmax", "memref.copy"};

}  // namespace

bool needs_mending(std::string_view text) {
  return std::ranges::any_of(
      kMendedOps, [&](std::string_view op) { return text.find(op) != std::string_view::npos; });
}

std::string mended(const std::string& generic_text, const std::string& file) {
  std::string text;
  std::istringstream lines(generic_text);
  for (Source line{file}; std::getline(lines, line.text); text += '\n') {
    const std::string_view rest = std::string_view(line.text).substr(line.text.find('"') + 1);
    if (std::ranges::count(kMendedOps, rest.substr(0, rest.find("\"("))) == 0) {
      text += line.text;
      continue;
    }
    const GenericLine op(line);
    if (op.name == "memref.copy") {
      // mlir-opt would make a call into its own library of some copies, and makes loops of
      // linalg's.
      text +=
          fmt::format("linalg.copy ins({} : {}) outs({} : {}){}", op.operands.at(0),
                      op.types.at(0).text(), op.operands.at(1), op.types.at(1).text(), op.location);
    } else {
      text += op.name == "scf.index_switch" ? clamped_switch(op, text.size(), file)
              : op.name == "linalg.softmax" ? softmax_loops(op)
                                            : ceiling_quotient(op);
    }
  }
  return text;
}

}  // namespace graft::frontend
