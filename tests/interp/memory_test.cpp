#include <doctest/doctest.h>

#include "tests/interp/sketch.h"

namespace graft::test {
namespace {

/// Stores its third argument at an index of its first.
Sketch poke(Type type) {
  Sketch g({ptr, i64, type});
  g.give(g(Op::store_indexed, i1, {g.argument(2), g.argument(0), g.argument(1)}));
  return g;
}

TEST_CASE("an access outside its array names the element") {
  const Sketch g = poke(i32);
  CHECK(g.answer("[[1, 2], 2, 0]") ==
        "g:1: store_indexed: element 2 is outside argument 0, which has 2 elements");
  CHECK(contains(g.answer("[[1, 2], -1, 0]"), "element -1 is outside"));
  CHECK(contains(g.answer("[[1, 2], 4611686018427387904, 0]"), "the address is outside"));
  CHECK(contains(g.answer("[[], 0, 0]"), "which has 0 elements"));
}

TEST_CASE("arguments that do not suit the graph are refused") {
  const Sketch g = poke(i8);
  CHECK(g.answer("[[1]]") == "g: kernel takes 3 arguments, but got 1");
  CHECK(contains(g.answer("[1, 0, 0]"), "!llvm.ptr, but got a number in place of an array"));
  CHECK(g.answer("[[1], [0], 0]") == "g: argument 1 of kernel has type i64, but got an array");
  CHECK(g.answer("[[1], 0, 256]") == "g: argument 2 of kernel has type i8, but got 256");
  CHECK(contains(g.answer("[[1], 0.5, 0]"), "but got 0.5"));
  CHECK(contains(g.answer("[[1, -129], 0, 0]"), "its element 1 is -129, which is no i8"));
}

TEST_CASE("untouched elements stay as given, and changed ones take the array's sign") {
  CHECK(poke(i8).memory_after("[[250, 1], 1, -56]") == "[[250, 200], 1, -56]");
  CHECK(poke(i8).memory_after("[[-6, 1], 1, 200]") == "[[-6, -56], 1, 200]");
  CHECK(poke(i32).memory_after("[[0, 0], 1, -1]") == "[[0, -1], 1, -1]");
  CHECK(poke(f32).memory_after("[[0.1, 1], 1, 0.5]") == "[[0.1, 0.5], 1, 0.5]");
  CHECK(poke(i64).memory_after("[[18446744073709551615, 0], 1, -2]") ==
        "[[18446744073709551615, 18446744073709551614], 1, -2]");
}

TEST_CASE("accesses of several widths work on bytes") {
  Sketch g({ptr});
  const Value byte = g(Op::gep_typed, ptr, {g.argument(0), g.number(5), g.keyword("i8")});
  g(Op::store, i1, {g.integer(i8, 1), byte});
  g.give(g(Op::load, i32, {g(Op::gep_typed, ptr, {g.argument(0), g.number(1), g.keyword("i32")})}));
  CHECK(g.answer("[[0, 0, 0, 0, 2, 0, 0, 0]]") == "258");
  CHECK(g.answer("[[70000, 2]]") == "258");
}

TEST_CASE("floats that are only copied as integers stay floats") {
  Sketch g({ptr, ptr});
  g.give(g(Op::store, i1, {g(Op::load, i32, {g.argument(0)}), g.argument(1)}));
  CHECK(g.memory_after("[[1.5], [0.0]]") == "[[1.5], [1.5]]");
}

TEST_CASE("addresses can be compared and selected") {
  Sketch g({ptr, ptr, i32});
  const Value moved = g(Op::gep, ptr, {g.argument(0), g.argument(2)});
  const Value before = g(Op::icmp, i1, {moved, g.argument(0), g.keyword("ult")});
  g.give(g(Op::load, i32, {g(Op::sel, ptr, {before, g.argument(1), moved})}));
  CHECK(g.answer("[[1, 2], [9], 1]") == "2");
  CHECK(g.answer("[[1, 2], [9], -1]") == "9");
}

TEST_CASE("a memref is indexed row by row") {
  Sketch g({Type::parse("memref<?x3xi32>")});
  g.give(g(Op::load_indexed, i32, {g.argument(0), g.number(1), g.number(2)}));
  CHECK(g.answer("[[[1, 2, 3], [4, 5, 6]]]") == "6");
}

TEST_CASE("globals and local arrays are memory of the run") {
  Sketch g({i32});
  g.globals.push_back({"table", i32, 3, {7, 8}});
  const Value table = g.intern({Immediate::Kind::global, ptr, 0});
  const Value local = g(Op::alloca_, ptr, {g.number(2)});
  g(Op::store_indexed, i1,
    {g(Op::load_indexed, i32, {table, g.argument(0)}), local, g.argument(0)});
  g(Op::store, i1, {g.number(1), table});
  g.give(g(Op::load_indexed, i32, {local, g.number(1)}));
  CHECK(g.answer("[1]") == "8");
  CHECK(globals_json(g.outcome("[1]").globals) == R"({"table": [1, 8, 0]})");
  CHECK(contains(g.answer("[2]"), "element 2 is outside the array of alloca on line 1"));
  CHECK(contains(g.answer("[3]"), "element 3 is outside array table"));
  g.globals[0].count = uint64_t{1} << 40;
  CHECK(g.answer("[1]") ==
        "g: cannot run kernel: its own arrays have more than 33554432 elements; table has "
        "1099511627776");
}

TEST_CASE("a global that starts as true holds the byte 1") {
  Sketch g(std::vector<Type>{});
  g.globals.push_back({"flag", i1, 1, {1}});
  g.give(g(Op::load, i8, {g.intern({Immediate::Kind::global, ptr, 0})}));
  CHECK(g.answer("[]") == "1");
}

TEST_CASE("array arguments can overlap") {
  Sketch g({ptr, ptr});
  g.aliasing.may_overlap = true;
  g(Op::store, i1, {g.number(5), g.argument(1)});
  g.give(g(Op::load_indexed, i32, {g.argument(0), g.number(2)}));
  const Outcome outcome =
      run(g, nullptr, {Argument::integers({1, 2, 3}), Argument::overlapping(0, 2)});
  CHECK(outcome.returned == Number::of_integer(5));
  CHECK(to_json(outcome.arguments) == R"([[1, 2, 5], {"into": 0, "at": 2}])");
}

TEST_CASE("the first difference is named, and neither a sign nor a NaN's bits make one") {
  const auto against = [](Type type, const std::string& given, const std::string& wanted) {
    const Outcome expected{.returned = Number::of_integer(1), .arguments = arguments_of(wanted)};
    return first_difference(poke(type).outcome(given), expected).value_or("same");
  };
  CHECK(against(i8, "[[0, 0], 1, -1]", "[[0, -1], 1, -1]") == "same");
  CHECK(against(i8, "[[0, 0], 1, -1]", "[[0, 511], 1, -1]") ==
        "argument 0, element 1: got 255, expected 511");
  CHECK(against(f32, "[[0], 0, NaN]", "[[NaN], 0, NaN]") == "same");
  CHECK(against(f32, "[[1], 0, 0.1]", "[[0.1], 0, 0.1]") == "same");
  CHECK(against(f32, "[[1], 0, -0.0]", "[[0.0], 0, -0.0]") ==
        "argument 0, element 0: got -0.0, expected 0.0");
  CHECK(against(i32, "[[0], 0, 1]", "[[1, 2], 0, 1]") ==
        "argument 0: got an array of 1, expected an array of 2");
}

}  // namespace
}  // namespace graft::test
