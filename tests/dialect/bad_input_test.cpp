#include <doctest/doctest.h>

#include "support/random.h"
#include "tests/dialect/texts.h"

using namespace graft;
using namespace graft::test;

namespace {

/// The message for one op after `%x: i32`, `%c: i1` and `%f: f32`, without its place.
std::string fault_of_op(const std::string& op) {
  const std::string message =
      fault_in(predicate(R"(%x = "neura.constant"() <{value = 1 : i32}> : () -> $i32 )"
                         R"(%c = "neura.constant"() <{value = true}> : () -> $i1 )"
                         R"(%f = "neura.constant"() <{value = 1.5 : f32}> : () -> $f32)" +
                         ('\n' + op)));
  CHECK(message.starts_with("g.mlir:3:"));
  return message.substr(message.find(' ') + 1);
}

}  // namespace

TEST_CASE("a message shows the place, the line and a caret") {
  CHECK(error_of([] { module_of(control_flow("  return %y : i32")); }) ==
        "g.mlir:2:10: %y is not defined\n    return %y : i32\n           ^");
}

TEST_CASE("wrong counts of operands and results are refused") {
  CHECK(fault_of_op(R"(%0 = "neura.add"(%x) : ($i32) -> $i32)") ==
        "neura.add takes 2 operands, but has 1");
  CHECK(fault_of_op(R"(%0 = "neura.add"(%x, %x) : ($i32) -> $i32)") ==
        "neura.add has 2 operands here, but 1 type");
  CHECK(fault_of_op(R"(%0 = "neura.phi"() : () -> $i32)") ==
        "neura.phi takes at least 1 operand, but has 0");
  CHECK(fault_of_op(R"(%0, %1 = "neura.not"(%c) : ($i1) -> ($i1, $i1))") ==
        "neura.not has 1 result, not 2");
  CHECK(fault_of_op(R"("neura.not"(%c) : ($i1) -> $i1)") ==
        "neura.not has 1 result type, but 0 results");
  CHECK(fault_of_op(R"(%0 = "neura.not"(%c#1) : ($i1) -> $i1)") == "%c has only 1 result");
  CHECK(fault_of_op(R"(%x = "neura.not"(%c) : ($i1) -> $i1)") == "%x is defined twice");
}

TEST_CASE("wrong types are refused") {
  CHECK(fault_of_op(R"(%0 = "neura.add"(%x, %f) : ($i32, $i32) -> $i32)") ==
        "%f is f32, but is used as i32");
  CHECK(fault_of_op(R"(%0 = "neura.add"(%x, %f) : ($i32, $f32) -> $i32)") ==
        "neura.add needs an integer of at most 64 bits as operand 1, not f32");
  CHECK(fault_of_op(R"(%0 = "neura.add"(%x, %x) : ($i32, $i32) -> $i64)") ==
        "neura.add works on i64 here, but operand 0 is i32");
  CHECK(fault_of_op("%0 = neura.grant_predicate %x, %x : $i32, $i32 -> $i32") ==
        "neura.grant_predicate needs i1 as operand 1, not i32");
  CHECK(fault_of_op(R"(%0 = "neura.load"(%x) : ($i32) -> $i32)") ==
        "neura.load needs a pointer or a memref as operand 0, not i32");
  CHECK(fault_of_op("neura.return_value %f : $f32") ==
        "neura.return_value gives f32, but the function returns i32");
  CHECK(fault_of_op("%0 = neura.sext %x : $i32 -> $i8") == "neura.sext cannot extend i32 to i8");
  CHECK(fault_of_op("%0 = neura.reserve : int") == "expected a type, but found 'int'");
}

TEST_CASE("an access is checked against the memref itself, whatever type its use states") {
  CHECK(fault_in(R"(func.func @f(%m: memref<4xf64>, %i: index) {
    %0 = neura.load_indexed %m[%i : index] memref<4xf32> : f32
    return
  })") == "g.mlir:2: neura.load_indexed accesses f32 in a memref<4xf64>");
}

TEST_CASE("wrong attributes are refused") {
  CHECK(fault_of_op(R"(%0 = "neura.icmp"(%x, %x) <{cmpType = "olt"}> : ($i32, $i32) -> $i1)") ==
        "cmpType must be one of: eq ne slt sle sgt sge ult ule ugt uge");
  CHECK(fault_of_op(R"(%0 = "neura.icmp"(%x, %x) : ($i32, $i32) -> $i1)") ==
        "neura.icmp needs the attribute cmpType");
  CHECK(fault_of_op(R"(%0 = "neura.add"(%x) {rhs_value = 256 : i8} : ($i32) -> $i32)") ==
        "256 is not a value of type i8");
  CHECK(fault_of_op(R"(%0 = "neura.add"(%x) {rhs_value = "%arg2"} : ($i32) -> $i32)") ==
        "there is no %arg2: the function has 2 arguments");
  CHECK(fault_of_op(R"(%0 = "neura.sel"(%c, %x) {rhs_value = 1 : i32} : ($i1, $i32) -> $i32)") ==
        "neura.sel cannot have an operand folded into rhs_value");
  CHECK(fault_of_op(R"(%0 = "neura.add"() {lhs_value = 1, rhs_value = 2} : () -> $i32)") ==
        "neura.add must keep one operand that is not folded");
}

TEST_CASE("dataflow forms define each value before its use") {
  const std::string first = "%a = \"neura.not\"(%b) : ($i1) -> $i1\n";
  CHECK(fault_in(predicate(first + R"(%b = "neura.not"(%a) : ($i1) -> $i1)"))
            .starts_with("g.mlir:2:18: %b closes a cycle without a reserve"));
  CHECK(fault_in(predicate(first + "%b = neura.reserve : $i1")) ==
        "g.mlir:2:18: %b is used before it is defined");
  CHECK(fault_of_op("neura.ctrl_mov %x -> %x : $i32 $i32") ==
        "a ctrl_mov must go to a reserve, and %x is none");
}

TEST_CASE("ops of another form are refused") {
  CHECK(fault_of_op("%0 = neura.true_steer %x, %c : $i32, $i1 -> $i32") ==
        "neura.true_steer does not belong in predicate form");
  CHECK(fault_of_op("neura.br to ^bb1") == "neura.br does not belong in predicate form");
  CHECK(fault_in(steering(R"(%0 = "neura.phi"(%arg0) : (i32) -> i32)")) ==
        "g.mlir:2:7: neura.phi does not belong in steering form");
  CHECK(contains(fault_in(function_text("lazy", "")), "dataflow_mode must be"));
  CHECK(contains(fault_of_op("%0 = scf.for %i = %x to %x step %x { scf.yield %x : i32 }"),
                 "scf.for has a region"));
}

TEST_CASE("blocks must end, exist and get what they take") {
  const std::string end = "\n^end(%x: i32):\nreturn %x : i32";
  CHECK(fault_in(control_flow("neura.br to ^end" + end)) ==
        "g.mlir:2:13: ^end takes 1 argument, but is passed 0");
  CHECK(fault_in(control_flow("neura.br %arg1 : !llvm.ptr to ^end" + end)) ==
        "g.mlir:2:31: argument 0 of ^end is i32, but is passed !llvm.ptr");
  CHECK(fault_in(control_flow("neura.br to ^gone" + end)) ==
        "g.mlir:2:13: there is no block ^gone to branch to");
  CHECK(fault_in(control_flow("%0 = \"neura.not\"(%arg0) : (i32) -> i32" + end)) ==
        "g.mlir:3:1: the block before this does not end with a branch or a return");
  CHECK(contains(fault_in(control_flow(end)), "the first block takes the function's arguments"));
  CHECK(fault_in(control_flow("return %arg0 : i32\nreturn %arg0 : i32")) ==
        "g.mlir:3:1: return comes after the end of its block");
}

TEST_CASE("a mapped function needs places that agree with themselves") {
  const std::string text = form_text("fir.mapped.mlir");
  CHECK(contains(fault_in(replaced(text, "time_step = 9", "time_step = 8")),
                 "do not give time_step 8 at II 5"));
  CHECK(contains(fault_in(replaced(text, "mapping_locs", "vendor.places")),
                 "has no tile in mapping_locs"));
  CHECK(contains(fault_in(replaced(text, "compiled_ii = 5", "compiled_ii = 0")),
                 "compiled_ii must be an integer from 1 to 65536"));
}

TEST_CASE("text that is no MLIR is refused") {
  CHECK(fault_in("") == "g.mlir:1: the file holds no function with a body");
  CHECK(fault_in("int main() {}") ==
        "g.mlir:1:1: expected MLIR text, such as 'module' or 'func.func', but found 'int'");
  CHECK(fault_in("module {\xC2\xA0}") == "g.mlir:1:9: this is a no-break space; type a plain one");
  CHECK(
      contains(fault_in("module { \xE2\x9C\x85 }"), "the byte 0xE2, which is not printable ASCII"));
  CHECK(contains(fault_in("module " + std::string(100000, '{')), "deeper than the limit of 256"));
  CHECK(contains(fault_of_op("%0 = neura.reserve {a = " + std::string(100000, '[')),
                 "deeper than the limit of 256"));
}

TEST_CASE("a long alias cannot be used without end") {
  std::string body;
  for (int i = 0; i < 400; ++i) body += "%" + std::to_string(i) + " = neura.reserve : !long\n";
  const std::string alias = "!long = !vendor.type<" + std::string(100000, 'x') + ">\n";
  CHECK(contains(fault_in(alias + predicate(body)), "aliases expand to more than the limit"));
}

TEST_CASE("a file that is cut off anywhere gets a message with a place") {
  for (const char* name : {"memref_scale.predicate.mlir", "gemv.generic.mlir"}) {
    const std::string text = form_text(name);
    for (size_t size = 0; size < text.find_last_of('}'); size += 3) {
      const std::string message = fault_in(text.substr(0, size));
      // The attributes of the outermost op come after all that graft needs.
      if (message == "no error" && text.substr(0, size).find("\n})") != std::string::npos) continue;
      CAPTURE(size);
      CHECK(message.starts_with("g.mlir:"));
    }
  }
}

TEST_CASE("a damaged file is refused, or else is written so that it reads back") {
  Random random(5);
  int accepted = 0;
  for (const char* name :
       {"triangular.predicate.mlir", "histogram.steering.mlir", "spellings.mlir"}) {
    const std::string text = form_text(name);
    for (int round = 0; round < 400; ++round) {
      std::string damaged = text;
      const std::string piece = text.substr(random.below(text.size()), random.below(4));
      damaged.replace(random.below(text.size()), random.below(4), piece);
      std::string written;
      if (error_of([&] { written = rewritten(damaged); }) != "no error") continue;
      ++accepted;
      CAPTURE(damaged);
      CHECK(fault_in(written) == "no error");
    }
  }
  CHECK(accepted > 50);
}
