#include "rtl/operators.h"

#include <fmt/format.h>

#include <set>

#include "rtl/wire_domain.h"

namespace graft::rtl {
namespace {

std::vector<unsigned> widths_of(Sort sort, int datapath) {
  if (sort == Sort::boolean) return {1};
  if (sort != Sort::shared_float) return {kWidths.begin(), kWidths.end()};
  return datapath == 64 ? std::vector{32U, 64U} : std::vector{32U};
}

std::set<uint8_t> variants_of(const OpInfo& info, Op op) {
  std::set<uint8_t> variants;
  if (op == Op::cast) {
    for (uint8_t i = 0; i <= static_cast<uint8_t>(Conversion::float_to_unsigned); ++i)
      variants.insert(i);
  } else if (op >= Op::first_declared && info.table.empty()) {
    variants.insert(static_cast<uint8_t>(find_math_function(info.name) - math_functions().data()));
  } else {
    for (const AttributeWord& word : attribute_words(op)) variants.insert(word.meaning);
  }
  return variants.empty() ? std::set<uint8_t>{0} : variants;
}

/// The sorts of the first operand and of the result.
std::pair<Sort, Sort> sorts_of(const OpInfo& info, Op op, uint8_t variant) {
  if (op != Op::cast) return {info.slots[0].sort, info.result};
  using enum Conversion;
  const auto conversion = static_cast<Conversion>(variant);
  const bool from_float =
      conversion == float_nonzero || conversion == float_to_float || conversion >= float_to_signed;
  const bool to_float = conversion >= float_to_float && conversion <= unsigned_to_float;
  return {from_float ? Sort::shared_float : Sort::other,
          to_float ? Sort::shared_float : Sort::other};
}

}  // namespace

bool is_primitive(const OpTable& ops, Op op) {
  return !ops[op].units.empty() &&
         Operation{.op = op, .has_body = !ops[op].body.empty()}.is_primitive();
}

std::vector<Operation> operations_of(const OpTable& ops, Op op, const OperatorShape& shape) {
  const int width = shape.width;
  const OpInfo& info = ops[op];
  const bool is_table = !info.table.empty();
  if (is_table && info.table[0].type == Type::floating(64) && width < 64) return {};
  std::vector<Operation> operations;
  for (const uint8_t variant : variants_of(info, op)) {
    const auto [from, to] = sorts_of(info, op, variant);
    if (op == Op::cast && !shape.converts_floats &&
        (from == Sort::shared_float || to == Sort::shared_float)) {
      continue;
    }
    const bool tied = is_shared(info.slots[0].sort) && is_shared(info.result);
    for (const unsigned input_width : widths_of(from, width)) {
      for (const unsigned result_width : widths_of(is_table ? Sort::other : to, width)) {
        if (tied && !is_table && input_width != result_width) continue;
        operations.push_back({op, static_cast<uint8_t>(result_width),
                              static_cast<uint8_t>(input_width), variant,
                              is_table ? &info.table : nullptr});
      }
    }
  }
  return operations;
}

bool can_pipeline(Op op) {
  return op == Op::mul || divides(op) || op == Op::fadd || op == Op::fsub || op == Op::fmul;
}

Operators generate_operators(const OpTable& ops, const std::string& unit,
                             const OperatorShape& shape) {
  const int width = shape.width;
  Operators operators;
  std::map<int, std::string> labels;
  std::vector<std::string> names;
  for (size_t index = 0; index < ops.size(); ++index) {
    const Op op = static_cast<Op>(index);
    if (!is_primitive(ops, op) || ops[op].units.back() != unit) continue;
    if (shape.stages > 1 && !can_pipeline(op)) continue;
    labels[static_cast<int>(names.size())] = "OP_" + ops[op].name;
    names.push_back(ops[op].name);
    operators.ops.push_back(op);
  }
  std::map<int, std::string> sizes;
  for (const unsigned each : kWidths) sizes[*size_of(each)] = fmt::format("BITS_{}", each);

  Datapath datapath({{{"op", index_bits(names.size())}, labels},
                     {{"size", kSizeBits}, sizes},
                     {{"variant", kVariantBits}},
                     {{"input_size", kSizeBits}, sizes}});
  WireDomain wires(datapath, shape);
  const WireDomain::Value operands[] = {{"a"}, {"b"}, {"c"}};
  for (size_t index = 0; index < operators.ops.size(); ++index) {
    for (const Operation& operation : operations_of(ops, operators.ops[index], shape)) {
      // The variant of a function of <math.h> only repeats its op.
      const int variant = operation.op < Op::first_declared ? operation.variant : 0;
      datapath.add_mode({static_cast<int>(index), *size_of(operation.width), variant,
                         *size_of(operation.input_width)});
      datapath.drive({"y", width}, wires.word(compute(wires, operation, operands)));
    }
  }
  operators.module =
      datapath.finish("graft_ops_" + unit + shape.suffix(),
                      fmt::format("The logic of {}, at every size.", fmt::join(names, ", ")),
                      {{"clk"}, {"advance"}, {"a", width}, {"b", width}, {"c", width}}, {"y"});
  return operators;
}

}  // namespace graft::rtl
