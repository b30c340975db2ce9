#include "rtl/wire_domain.h"

#include <fmt/core.h>

#include <algorithm>

namespace graft::rtl {
namespace {

using Value = WireDomain::Value;

std::string size_text(unsigned width) { return literal(kSizeBits, size_of(width).value()); }
std::string flag(bool value) { return literal(1, value ? 1 : 0); }
Value truth_of(std::string text) { return {std::move(text), true}; }
std::string bit(const Value& value) { return value.is_truth ? value.text : resized(1, value.text); }

}  // namespace

std::optional<int> size_of(unsigned width) {
  const auto* found = std::ranges::find(kWidths, width);
  if (found == kWidths.end()) return std::nullopt;
  return static_cast<int>(found - kWidths.begin());
}

std::string OperatorShape::suffix() const {
  return (stages > 1 ? fmt::format("_in_{}", stages) : "") +
         (factor_bits[0] != 0 ? fmt::format("_{}x{}", factor_bits[0], factor_bits[1]) : "");
}

std::string WireDomain::word(const Value& value) const {
  if (value.number) return literal(bits_, *value.number);
  return value.is_truth ? fmt::format("{{{}{{{}}}}}", bits_, value.text) : value.text;
}

Value WireDomain::constant(int64_t value, unsigned width) const {
  value = wrap(static_cast<uint64_t>(value), width);
  return {literal(width == 1 ? 1 : bits_, value), width == 1, value};
}

std::string WireDomain::use(std::string module, std::vector<Input> inputs,
                            std::vector<Port> outputs, const Connections& parameters) {
  Cell cell{std::move(module), {{"WIDTH", std::to_string(bits_)}}, {}, std::move(outputs)};
  cell.parameters.insert(cell.parameters.end(), parameters.begin(), parameters.end());
  Connections connections;
  for (Input& input : inputs) {
    cell.inputs.push_back({input.name, input.bits});
    connections.emplace_back(input.name, std::move(input.source));
  }
  return datapath_.use(cell, connections);
}

Value WireDomain::result_of(std::string module, std::vector<Input> inputs) {
  return {use(std::move(module), std::move(inputs), {{"y", bits_}}) + 'y'};
}

Value WireDomain::pipelined(std::string module, std::vector<Input> inputs) {
  inputs.insert(inputs.begin(), {{"clk", 1, "clk"}, {"advance", 1, "advance"}});
  Connections parameters{{"STAGES", std::to_string(shape_.stages)}};
  if (const auto [a, b] = shape_.factor_bits; a != 0)
    parameters.insert(parameters.end(),
                      {{"A_BITS", std::to_string(a)}, {"B_BITS", std::to_string(b)}});
  return {use(std::move(module), std::move(inputs), {{"y", bits_}}, parameters) + 'y'};
}

Value WireDomain::bitwise(char sign, const Value& a, const Value& b) const {
  if (!a.is_truth || !b.is_truth) return {fmt::format("({} {} {})", word(a), sign, word(b))};
  if (sign == '|' && a.number == 0) return b;
  if (sign == '^' && b.number == -1) {
    return truth_of(a.text[0] == '!' ? a.text.substr(1) : '!' + a.text);
  }
  return truth_of(fmt::format("({} {} {})", a.text, sign, b.text));
}

Value WireDomain::model(int number, std::span<const Value> in, unsigned width) {
  const auto operand = [&](size_t i) { return i < in.size() ? word(in[i]) : ""; };
  return result_of("graft_math_model", {{"number", 8, literal(8, number)},
                                        {"a", bits_, operand(0)},
                                        {"b", bits_, operand(1)},
                                        {"c", bits_, operand(2)},
                                        {"size", kSizeBits, size_text(width)}});
}

Value WireDomain::binary(Binary kind, const Value& a, const Value& b, unsigned width) {
  using enum Binary;
  const Input size{"size", kSizeBits, size_text(width)};
  const auto when = [&](std::string name, Binary one, Binary other) {
    return Input{std::move(name), 1, flag(kind == one || kind == other)};
  };
  switch (kind) {
    case add:
    case sub:
      return result_of("graft_adder",
                       {data("a", a), data("b", b), when("subtracts", sub, sub), size});
    case fadd:
    case fsub:
      return pipelined("graft_float_adder",
                       {data("a", a), data("b", b), when("subtracts", fsub, fsub), size});
    case mul:
    case fmul:
      return pipelined(kind == fmul ? "graft_float_multiplier" : "graft_multiplier",
                       {data("a", a), data("b", b), size});
    case bit_and:
      return bitwise('&', a, b);
    case bit_or:
      return bitwise('|', a, b);
    case bit_xor:
      return bitwise('^', a, b);
    case shl:
    case ashr:
    case lshr: {
      const int count = index_bits(static_cast<size_t>(bits_));
      return result_of("graft_shifter", {data("a", a),
                                         {"count", count, resized(count, word(b))},
                                         when("left", shl, shl),
                                         when("is_signed", ashr, ashr),
                                         size});
    }
    case fdiv:
      return model(kFloatDivision, std::array{a, b}, width);
    default:
      // The length of a table is a constant, and the remainder by one needs no divider.
      if (kind == urem && b.number) return {fmt::format("({} % {})", word(a), word(b))};
      return pipelined("graft_divider", {data("a", a), data("b", b), when("is_signed", sdiv, srem),
                                         when("gives_remainder", srem, urem), size});
  }
}

Value WireDomain::test(Test kind, const Value& a, const Value& b, unsigned width) {
  const Input size{"size", kSizeBits, size_text(width)};
  if (b.number == 0 && kind == Test::equal) return truth_of(fmt::format("({} == '0)", word(a)));
  if (b.number == 0 && kind == Test::signed_less) {
    return truth_of(fmt::format("($signed({}) < 0)", word(a)));
  }
  if (kind == Test::float_equal && (b.number == 0 || a.text == b.text)) {
    const std::string cell =
        use("graft_float_class", {data("a", a), size}, {{"is_nan"}, {"is_zero"}});
    return truth_of(b.number ? cell + "is_zero" : '!' + cell + "is_nan");
  }
  // With its operands in a fixed order, one comparator answers every test of the two.
  const bool swaps =
      std::tuple(a.number.has_value(), a.text) > std::tuple(b.number.has_value(), b.text);
  const bool is_float = kind >= Test::float_equal;
  const Input is_signed{"is_signed", 1, kind == Test::equal ? "" : flag(kind == Test::signed_less)};
  const std::string cell =
      use(is_float ? "graft_float_comparator" : "graft_comparator",
          {data("a", swaps ? b : a), data("b", swaps ? a : b), is_float ? size : is_signed},
          {{"less"}, {"equal"}, {"greater"}});
  const bool is_equal = kind == Test::equal || kind == Test::float_equal;
  return truth_of(cell + (is_equal ? "equal" : swaps ? "greater" : "less"));
}

Value WireDomain::select(const Value& truth, const Value& a, const Value& b) {
  return result_of("graft_choice", {{"takes_a", 1, bit(truth)}, data("a", a), data("b", b)});
}

Value WireDomain::resize(const Value& a, unsigned from, unsigned to, bool is_signed) {
  if (a.is_truth) return is_signed || to == 1 ? a : Value{resized(bits_, a.text)};
  return result_of("graft_resize", {data("a", a),
                                    {"from", kSizeBits, size_text(from)},
                                    {"to", kSizeBits, size_text(to)},
                                    {"is_signed", 1, flag(is_signed)}});
}

Value WireDomain::convert(Conversion conversion, const Value& a, unsigned from, unsigned to) {
  std::vector<Input> inputs{
      data("a", a), {"from", kSizeBits, size_text(from)}, {"to", kSizeBits, size_text(to)}};
  if (conversion >= Conversion::float_to_signed) return result_of("graft_to_integer", inputs);
  inputs.push_back({"is_float", 1, flag(conversion == Conversion::float_to_float)});
  inputs.push_back({"is_signed", 1, flag(conversion == Conversion::signed_to_float)});
  return result_of("graft_to_float", inputs);
}

Value WireDomain::call(const MathFunction& function, const Value* in, unsigned width) {
  const auto number = static_cast<int>(&function - math_functions().data());
  return model(kFloatDivision + 1 + number, {in, function.arity}, width);
}

Value WireDomain::lookup(std::span<const Immediate> entries, const Value& index) {
  std::vector<std::string> words;
  for (const Immediate& entry : entries) words.push_back(literal(bits_, bits_of(entry)));
  const int bits = index_bits(entries.size());
  return {datapath_.define_table({"entry", bits_}, {resized(bits, word(index)), bits}, words)};
}

}  // namespace graft::rtl
