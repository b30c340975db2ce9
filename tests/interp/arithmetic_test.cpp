#include <doctest/doctest.h>

#include "tests/interp/sketch.h"

namespace graft::test {
namespace {

std::string computed(Op op, Type in, Type out, const std::string& json,
                     const char* word = nullptr) {
  const size_t count = arguments_of(json).size();
  Sketch g(std::vector<Type>(count, in));
  std::vector<Value> operands;
  for (uint32_t n = 0; n < count; ++n) operands.push_back(g.argument(n));
  if (word != nullptr) operands.push_back(g.keyword(word));
  g.give(g.add(op, out, operands, 1));
  return g.answer(json);
}

std::string computed(Op op, Type type, const std::string& json) {
  return computed(op, type, type, json);
}

TEST_CASE("integers wrap at their width") {
  CHECK(computed(Op::add, i8, "[127, 1]") == "-128");
  CHECK(computed(Op::sub, i64, "[-9223372036854775808, 1]") == "9223372036854775807");
  CHECK(computed(Op::mul, i32, "[65536, 65537]") == "65536");
  CHECK(computed(Op::mul_add, i8, "[16, 16, 3]") == "3");
  CHECK(computed(Op::add, i1, "[true, true]") == "0");
  CHECK(computed(Op::not_, i1, "[false]") == "1");
  CHECK(computed(Op::not_, i32, "[2]") == "0");
}

TEST_CASE("division truncates, wraps at the lowest integer, and faults on zero") {
  CHECK(computed(Op::div, i32, "[-7, 2]") == "-3");
  CHECK(computed(Op::rem, i32, "[-7, 2]") == "-1");
  CHECK(computed(Op::udiv, i8, "[200, 3]") == "66");
  CHECK(computed(Op::urem, i32, "[-1, 10]") == "5");
  CHECK(computed(Op::div, i64, "[-9223372036854775808, -1]") == "-9223372036854775808");
  CHECK(computed(Op::rem, i64, "[-9223372036854775808, -1]") == "0");
  CHECK(computed(Op::urem, i32, "[1, 0]") == "g:1: urem: division by zero");
}

TEST_CASE("a shift counts modulo the width") {
  CHECK(computed(Op::shl, i32, "[1, 33]") == "2");
  CHECK(computed(Op::shl, i32, "[1, -1]") == "-2147483648");
  CHECK(computed(Op::ashr, i8, "[-128, 3]") == "-16");
  CHECK(computed(Op::lshr, i8, "[-128, 3]") == "16");
}

TEST_CASE("each predicate of a compare has LLVM's truth table") {
  const auto table = [](Op op, Type type, const char* word, std::vector<std::string> inputs) {
    std::string truths;
    for (const std::string& json : inputs) truths += computed(op, type, i1, json, word);
    return truths;
  };
  using Rows = std::vector<std::pair<const char*, std::string>>;
  for (const auto& row : Rows{{"eq", "0100"},
                              {"ne", "1011"},
                              {"slt", "1001"},
                              {"sle", "1101"},
                              {"sgt", "0010"},
                              {"sge", "0110"},
                              {"ult", "1000"},
                              {"ule", "1100"},
                              {"ugt", "0011"},
                              {"uge", "0111"}}) {
    CHECK(table(Op::icmp, i8, row.first, {"[1,2]", "[2,2]", "[3,2]", "[-1,2]"}) == row.second);
  }
  for (const auto& row : Rows{{"oeq", "0100"},
                              {"one", "1010"},
                              {"olt", "1000"},
                              {"ole", "1100"},
                              {"ogt", "0010"},
                              {"oge", "0110"},
                              {"ord", "1110"},
                              {"ueq", "0101"},
                              {"une", "1011"},
                              {"ult", "1001"},
                              {"ule", "1101"},
                              {"ugt", "0011"},
                              {"uge", "0111"},
                              {"uno", "0001"}}) {
    CHECK(table(Op::fcmp, f32, row.first, {"[1,2]", "[0.0,-0.0]", "[3,2]", "[NaN,2]"}) ==
          row.second);
  }
  CHECK(computed(Op::icmp, i8, i1, "[1, 2]", "sltt") ==
        "g:1: unknown cmpType 'sltt'; did you mean 'slt'?");
}

TEST_CASE("floats round after every operation") {
  CHECK(computed(Op::fadd_fadd, f32, "[16777216, 1, 1]") == "16777216.0");
  CHECK(computed(Op::fmul_fadd, f32, "[4097, 4097, -16785408]") == "0.0");
  CHECK(computed(Op::fmul_fadd, f64, "[4097, 4097, -16785408]") == "1.0");
  CHECK(computed(Op::fdiv, f32, "[-1, 0]") == "-Infinity");
  CHECK(computed(Op::fneg, f64, "[0]") == "-0.0");
}

TEST_CASE("nan_semantic says whether fmax and fmin pass a NaN on") {
  CHECK(computed(Op::fmax, f32, f32, "[NaN, 2]", "maxnum") == "2.0");
  CHECK(computed(Op::fmin, f32, f32, "[2, NaN]", "minnum") == "2.0");
  CHECK(computed(Op::fmax, f32, f32, "[2, NaN]", "maximum") == "NaN");
  CHECK(computed(Op::fmin, f32, f32, "[NaN, 2]", "minimum") == "NaN");
  CHECK(computed(Op::fmax, f64, f64, "[-0.0, 0.0]", "maximum") == "0.0");
  CHECK(computed(Op::fmin, f64, f64, "[0.0, -0.0]", "minimum") == "-0.0");
}

TEST_CASE("casts convert by their types and their name") {
  CHECK(computed(Op::cast, i64, i32, "[4294967298]", "i64_to_i32") == "2");
  CHECK(computed(Op::cast, i32, Type::index(), "[-2]", "int_to_index") == "-2");
  CHECK(computed(Op::cast, i8, i32, "[-2]", "extui") == "254");
  CHECK(computed(Op::cast, i1, i32, "[true]", "bool2i") == "1");
  CHECK(computed(Op::cast, i32, i1, "[4]", "i2bool") == "1");
  CHECK(computed(Op::cast, i32, f64, "[-1]", "uitofp") == "4294967295.0");
  CHECK(computed(Op::cast, f32, i32, "[1.0]", "bitcast") == "1065353216");
  CHECK(computed(Op::cast, f64, f32, "[0.1]", "truncf") == "0.10000000149011612");
  CHECK(computed(Op::sext, i1, i32, "[true]") == "-1");
  CHECK(computed(Op::zext, i8, i64, "[-1]") == "255");
}

TEST_CASE("a float becomes an integer by saturating") {
  CHECK(computed(Op::cast, f32, i8, "[-3.9]", "fptosi") == "-3");
  CHECK(computed(Op::cast, f32, i8, "[300]", "fptosi") == "127");
  CHECK(computed(Op::cast, f64, i64, "[1e300]", "fptosi") == "9223372036854775807");
  CHECK(computed(Op::cast, f64, i64, "[-Infinity]", "fptosi") == "-9223372036854775808");
  CHECK(computed(Op::cast, f64, i32, "[NaN]", "fptosi") == "0");
  CHECK(computed(Op::cast, f32, i8, "[200]", "fptoui") == "-56");
  CHECK(computed(Op::cast, f32, i8, "[-5]", "fptoui") == "0");
}

TEST_CASE("an op without a meaning is named") {
  Sketch g;
  g.kept.push_back({.op = Op::unknown, .name = "vendor.magic"});
  const Value value = g(Op::unknown, i32, {});
  g[value.node()].kept = 1;
  g.give(value);
  CHECK(g.answer() == "g:1: cannot run vendor.magic: graft knows no meaning for it");
}

}  // namespace
}  // namespace graft::test
