#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

constexpr const char* kFir = " $CASES/fir/rotated.predicate.mlir";
constexpr const char* kCheckFir = " --check $CASES/fir/runs.json";

/// (a - b) * c, under this name.
std::string difference_times(const std::string& name) {
  return "func.func @" + name +
         R"((%arg0: i32, %arg1: i32, %arg2: i32) -> i32 attributes {accelerator = "neura"} {
  %0 = "neura.sub"(%arg0, %arg1) : (i32, i32) -> i32
  %1 = "neura.mul"(%0, %arg2) : (i32, i32) -> i32
  "neura.return"(%1) : (i32) -> ()
}
)";
}

TEST_CASE("compile reports ops, rules, II and cycles, and writes a mapping that runs") {
  const Shell sh;
  const std::string command = std::string("graft compile") + kFir + kCheckFir;
  const Reply reply = sh(command + " -o m.mlir");
  for (const char* part :
       {"kernel: mapped onto mesh_4x4\n", "  ops ", "  rules ", "(lower bound ", "without fusion",
        "  cycles ", "right on 2 runs of", "assumed not to overlap"}) {
    CHECK_MESSAGE(contains(reply.out, part), reply.out, reply.err);
  }
  const Reply json = sh(command + " --json");
  CHECK(std::stoi(json.json("ii")) < std::stoi(json.json("unfused_ii")));
  CHECK(std::stoi(json.json("ops_after")) < std::stoi(json.json("ops_before")));
  CHECK(sh(std::string("graft run m.mlir --json") + kCheckFir).json("cycles") ==
        json.json("cycles"));
  CHECK(sh(command + " --json --no-default-rules").json("ii") == json.json("unfused_ii"));
}

TEST_CASE("an output never replaces an input, but for a graph that is rewritten in place") {
  const Shell sh;
  REQUIRE(sh("cp $CASES/fir/{kernel.c,runs.json,rotated.{llvm,cfg}.mlir} $ARCH/mesh_4x4.yaml "
             "$RULES/sub_mul.rules . && ln -s kernel.c link.mlir && touch kernel.h && "
             "echo 'import \"sub_mul.rules\"' > outer.rules && md5sum * > .sums")
              .code == 0);
  for (const char* command : {"compile kernel.c -o kernel.c", "compile kernel.c -o link.mlir",
                              "compile rotated.llvm.mlir -o ./rotated.llvm.mlir",
                              "compile rotated.cfg.mlir --check runs.json -o runs.json",
                              "compile rotated.cfg.mlir --arch mesh_4x4.yaml -o mesh_4x4.yaml",
                              "rewrite rotated.cfg.mlir --rules outer.rules -o sub_mul.rules",
                              "view rotated.cfg.mlir --format dot -o rotated.cfg.mlir"}) {
    CHECK_MESSAGE(sh(std::string("graft ") + command).failed(1, "this is an input"), command);
  }
  CHECK(sh("graft compile kernel.c -o kernel.h").failed(1, "source code"));
  CHECK(
      sh("echo 7 > table.inc && printf 'int f() { return\\n#include \"table.inc\"\\n; }' > f.c && "
         "graft compile kernel.c f.c --function f -o table.inc")
          .failed(1, "this is an input"));
  CHECK(sh("md5sum -c .sums").code == 0);
  CHECK(sh("graft compile rotated.cfg.mlir -o rotated.cfg.mlir && grep -q mapping_info "
           "rotated.cfg.mlir")
            .code == 0);
}

TEST_CASE("a graph printed in rule syntax is a pattern that matches it") {
  const Shell sh;
  const std::string kernel = " $CASES/fir/top_tested.cfg.mlir";
  const Reply netlist = sh("graft explain --netlist --around 16" + kernel);
  const size_t product = netlist.out.find(" = mul(");
  REQUIRE_MESSAGE(product != std::string::npos, netlist.out, netlist.err);
  const size_t start = netlist.out.rfind('\n', product) + 1;
  const std::string name = netlist.out.substr(start, product - start);
  const size_t end = netlist.out.find(')', product);
  const std::string operands = netlist.out.substr(product + 6, end - product - 5);
  sh.write("copied.rules", "op times(a, b) = mul(a, b)\nphase mine { rule copied {\n" +
                               netlist.out + "=> " + name + " = times" + operands + " } }");
  CHECK(sh("graft explain --json --rule copied --rules copied.rules" + kernel).json("fired") ==
        "1");
  CHECK(contains(sh("graft explain --netlist --before gates" + kernel).out, "= loop_control("));
  CHECK(contains(sh("graft rewrite --rules constants --netlist" + kernel).out, "gep(#arg0, "));
  CHECK(sh("graft explain --around 999" + kernel).failed(1, ":999: no op of this line"));
}

TEST_CASE("suggest prints a fused_op of Neura's as a rule, which makes it a unit again") {
  const Shell sh;
  const std::string kernel = " $DATA/fused/two_results.mlir";
  CHECK(
      contains(sh("graft suggest -o units" + kernel).out, "op fused_mul_add(x0, x1) -> (v0, v1)"));
  CHECK(sh("graft check --require proved units/fused_mul_add.rules").failed(0, ""));
  CHECK(contains(sh("graft rewrite --rules units/fused_mul_add.rules" + kernel).out,
                 "\"neura.fused_mul_add\""));
}

TEST_CASE("an unsound rule that fired is refused, although the runs agree") {
  const Shell sh;
  sh.write("f.c", "int f(int x, int y) { return (int)((unsigned)x + 1) > y; }");
  sh.write("runs.json", R"([{"args": [3, 4]}])");
  sh.write("wrong.rules", R"(phase mine {
    rule drop_one { r = icmp(add(x, 1), y, "sgt") => r = icmp(x, y, "sge") } })");
  const std::string flags = " f.c --rules wrong.rules --check runs.json";
  const Reply refused = sh("graft compile" + flags);
  CHECK(refused.failed(1, "wrong.rules:2"));
  CHECK(contains(refused.err, "counterexample"));
  CHECK(sh("graft compile --require" + flags).failed(1, "'drop_one' is unsound"));
  CHECK(sh("graft compile --require proved" + flags).failed(1, "'drop_one' is unsound"));
  CHECK(contains(sh("graft sweep --csv" + flags).out, ",default,failed,"));
  REQUIRE(sh("sed -i 's/rule drop/inexact rule drop/' wrong.rules").code == 0);
  CHECK(sh("graft compile --json --require" + flags).json("verdict") == "\"inexact\"");
}

TEST_CASE("compile counts the ops of control flow from its predicate form, and says what paid") {
  const Shell sh;
  const std::string command = "graft compile $CASES/fir/top_tested.cfg.mlir";
  const Reply json = sh(command + " --json");
  const Reply text = sh(command);
  CHECK(contains(text.out, "  ops      " + json.json("unfused_ops") + " -> " +
                               json.json("ops_after") + " (the input has " +
                               json.json("ops_before") + " as control flow)\n"));
  CHECK(contains(text.out, "loops (II bound "));
  CHECK(contains(text.out, "arithmetic (3 ops fewer)"));
}

TEST_CASE("compile writes each form, the same for any number of threads") {
  const Shell sh;
  for (const std::string form : {"predicate", "steering", "mapped"}) {
    INFO(form);
    const std::string command = "graft compile $CASES/histogram/rotated.cfg.mlir --to " + form;
    CHECK(sh(command + " -j 1 -o g.mlir --json").json("form") == '"' + form + '"');
    CHECK(sh(command + " -j 2 -o - | cmp - g.mlir").code == 0);
    CHECK(sh("graft run g.mlir --check $CASES/histogram/runs.json").code == 0);
  }
  CHECK(sh("graft compile g.mlir --to verilog").failed(2, "--to"));
}

TEST_CASE("compile says what it ran, or that it could run nothing") {
  const Shell sh;
  CHECK(contains(sh("graft compile $ROOT/examples/fir.c").out,
                 "made-up inputs, the first fir(i32[32], i32[32])"));
  CHECK(sh("graft compile $ROOT/examples/fir.c --check $ROOT/examples/fir.runs.json").code == 0);
  sh.write("far.c", "int far(int *a) { return a[-INDEX]; }");
  CHECK(contains(sh("graft compile far.c -D INDEX=1").out, "right on"));
  CHECK(sh("graft compile far.c -D INDEX=100000000").failed(0, "no made-up input gave a full run"));
}

TEST_CASE("compile names the rule that makes the result differ, and writes nothing") {
  const Shell sh;
  sh.write("g.mlir", difference_times("f"));
  sh.write("wrong.rules",
           "phase mine {\n  rule minus_is_plus { r = sub(a, b) => r = add(a, b) }\n}");
  sh.write("r.json", R"([{"args": [5, 2, 3]}])");
  const Reply reply = sh("graft compile g.mlir --rules wrong.rules --check r.json -o out");
  CHECK(reply.failed(1, "got 21, expected 9"));
  CHECK(reply.failed(1, "'minus_is_plus' (wrong.rules:2)"));
  CHECK(sh("test -e out").code == 1);
}

TEST_CASE("every kernel of a file is compiled") {
  const Shell sh;
  sh.write("g.mlir", difference_times("f") + difference_times("g"));
  CHECK(contains(sh("graft compile g.mlir -o m.mlir --json").out,
                 R"("functions": [{"function": "f")"));
  CHECK(sh("grep -c compiled_ii m.mlir").out == "2\n");
  CHECK(sh("graft run m.mlir --args '[5, 2, 3]'").failed(1, "(f, g); choose one with --function"));
  CHECK(sh("graft run m.mlir --args '[5, 2, 3]' --function g").json("return") == "9");
}

TEST_CASE("rewrite prints the graph, or with a file its report") {
  const Shell sh;
  const std::string command =
      std::string("graft rewrite --rules constants --rules arithmetic") + kFir;
  CHECK(sh(command + " | graft run -" + kCheckFir).code == 0);
  const Reply reply = sh(command + " -o g.mlir --json");
  CHECK(std::stoi(reply.json("rewrites")) > 0);
  for (const char* key : {"read", "rewrite", "write"}) CHECK(std::stod(reply.json(key)) > 0);
  CHECK(sh("graft rewrite g.mlir --rules arithmetic -o g.mlir --json").json("rewrites") == "0");
  CHECK(sh(command + " --json").failed(2, "cannot both go to stdout"));
  CHECK(sh("graft rewrite g.mlir").failed(2, "--rules is required"));
  CHECK(sh("graft rewrite g.mlir --rules constnts").failed(1, "constants"));
}

TEST_CASE("rewrite reads upstream MLIR as compile does, though the file names Neura") {
  const Shell sh;
  sh.write("k.rules", "phase p { rule k { r = mul(x, 8) => r = shl(x, 3) } }");
  sh.write("k.mlir", R"(// Not yet in neura.mul
    func.func @kernel(%a: i32) -> i32 {
      %c = arith.constant 8 : i32
      %m = arith.muli %a, %c : i32
      return %m : i32
    })");
  CHECK(sh("graft rewrite k.mlir --rules k.rules -o g.mlir --json").json("rewrites") == "1");
}

TEST_CASE("a rule file takes effect at once, and the other commands learn its ops") {
  const Shell sh;
  sh.write("g.mlir", difference_times("f"));
  const Reply reply = sh("graft rewrite g.mlir --rules $RULES/sub_mul.rules --trace -o fused.mlir");
  CHECK(contains(reply.out, "sub_mul x1"));
  CHECK(reply.err.starts_with("1. sub_mul ("));
  CHECK(contains(reply.err, ") at g.mlir:3\n"));
  CHECK(sh("graft run fused.mlir --args '[5, 2, 3]'").failed(1, "cannot run neura.sub_mul"));
  CHECK(sh("graft run fused.mlir --args '[5, 2, 3]' --rules $RULES/sub_mul.rules").json("return") ==
        "9");
}

TEST_CASE("explain --ii takes control flow too") {
  const Shell sh;
  const std::string input = " $CASES/gcd/rotated.cfg.mlir --json";
  CHECK(sh("graft explain --ii" + input).json("ii") == sh("graft compile" + input).json("ii"));
}

}  // namespace
}  // namespace graft::test
