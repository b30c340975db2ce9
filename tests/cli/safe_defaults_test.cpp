// No result may rest on an assumption that the user did not make, or on a check that saw nothing.
#include <doctest/doctest.h>

#include <fmt/core.h>

#include "support/random.h"
#include "tests/cli/shell.h"
#include "tests/support/seeds.h"

namespace graft::test {
namespace {

constexpr const char* kShift =
    "void kernel(int *dst, int *src, int n) { for (int i = 0; i < n; i++) dst[i] = src[i] + 1; }";
const std::string kShifted = R"( --args '[{"into": 1, "at": 1}, [0, 0, 0, 0, 0], 4]')";

/// A loop or two over three pointers and a global, of which some are `restrict` or hold shorts.
std::string kernel_with_pointers(Random& random) {
  std::string text = "int g[64];\nint kernel(";
  for (const char* name : {"a", "b", "c"}) {
    const char* type = random.one_in(6) ? "short" : "int";
    text += fmt::format("{} *{}{}, ", type, random.one_in(5) ? "restrict " : "", name);
  }
  text += "int n) {\n  unsigned s = 0;\n";
  const auto element = [&] {
    const char array = "aabbcg"[random.below(6)];
    return fmt::format("{}[{}]", array,
                       std::array{"i", "i", "i + 1", "i + 2", "0"}[random.below(5)]);
  };
  for (int loops = random.between(1, 2); loops > 0; --loops) {
    text += "  for (int i = 0; i < n; i++) {\n";
    for (int statements = random.between(1, 2); statements > 0; --statements) {
      const std::string target = random.one_in(4) ? "s" : element();
      const std::string source = element();
      text += fmt::format("    {} {} {} + 1u;\n", target, random.one_in(2) ? "=" : "^=", source);
    }
    text += "  }\n";
  }
  return text + "  return s;\n}\n";
}

}  // namespace

TEST_CASE("arrays that overlap give the result of C, and the report says what that costs") {
  const Shell sh;
  sh.write("k.c", kShift);
  for (const std::string flags : {"", " --arch staged", " --arch spatial --to steering"}) {
    const Reply reply = sh("graft compile k.c --may-alias -o k.mlir >&2" + flags +
                           " && graft run k.mlir" + kShifted);
    CHECK_MESSAGE(contains(reply.out, "[0, 1, 2, 3, 4]"), flags, reply.err);
  }
  const Reply report = sh("graft compile k.c --may-alias --json");
  CHECK(contains(report.out, R"("with_restrict": {"arguments": [0], "ii": 1,)"));
  CHECK(report.json("native_runs") == report.json("runs"));
}

TEST_CASE("nothing may break what a compiled kernel assumes of its arrays") {
  const Shell sh;
  sh.write("k.c", kShift);
  CHECK(sh("graft compile k.c --no-alias --may-alias").failed(2, "only one"));
  for (const std::string arch : {" --arch staged", " --arch plain"}) {
    REQUIRE(sh("graft compile k.c --no-alias -o k.mlir" + arch).code == 0);
    CHECK(sh("graft run k.mlir" + arch + kShifted).failed(1, "overlap in this run"));
    CHECK(sh("graft rtl k.mlir -o folder" + arch + kShifted).failed(1, "overlap in this run"));
    const std::string config = "graft config k.mlir --format json --arg arg1=0 --arg arg2=4" + arch;
    CHECK(sh(config + " --arg arg0=3").failed(1, "arg0 at 3 lies within arg1"));
    CHECK(sh(config + " --arg arg0=4").code == 0);
    CHECK(sh(config + " --may-alias").failed(1, "cannot undo"));
  }
  CHECK(sh("graft map k.mlir --may-alias").failed(1, "cannot undo"));
  // Without its record it looks like a mapping of Neura's, whose schedule must then show it.
  REQUIRE(
      sh("graft compile k.c --no-alias -o - | sed -E 's/, graft\\.(may_overlap = false|pointees = "
         "[^]]*\\])//g' > bare.mlir")
          .code == 0);
  CHECK(sh("graft run bare.mlir --may-alias" + kShifted).failed(1, "does not keep"));
  CHECK(contains(
      sh("graft map bare.mlir --may-alias -o again.mlir && graft run again.mlir" + kShifted).out,
      "[0, 1, 2, 3, 4]"));
}

TEST_CASE("random C kernels agree with their native code when their arguments overlap") {
  const Shell sh;
  for (const uint64_t seed : chosen_seeds(8)) {
    Random random(seed);
    const std::string source = kernel_with_pointers(random);
    sh.write("k.c", source);
    const Reply reply = sh(std::string("graft compile k.c --may-alias --json --effort 0.2") +
                           (seed % 2 == 0 ? " --arch staged --unroll 2" : ""));
    CHECK_MESSAGE(reply.json("reference") == "\"native\"", "seed ", seed, "\n", source, reply.err);
  }
}

TEST_CASE("made-up inputs reach a planted fault") {
  const Shell sh;
  sh.write("planted.rules",
           "phase wrong { inexact rule wrong { r = xor(v, 7) => r = or(v, 1234) } }");
  for (const char* source : {
           "void kernel(int *x, int n) { for (int i = 0; i + 16 <= n; i += 16) x[i] ^= 7; }",
           "void kernel(int *y, int *x, int n) { for (int i = 0; i < n; i++) y[i] = x[i - 1] ^ 7; "
           "}",
           "void kernel(int *x, int mode) { if (mode == 4711) x[0] ^= 7; }",
       }) {
    sh.write("k.c", source);
    CHECK_MESSAGE(sh("graft compile k.c --rules planted.rules").failed(1, "rule 'wrong'"), source);
  }
}

TEST_CASE("a result is not called right while a loop or a store has not acted") {
  const Shell sh;
  sh.write("k.c", kShift);
  sh.write("runs.json", R"([{"args": [[0], [0], 0]}])");
  const Reply reply = sh("graft compile k.c --check runs.json");
  CHECK(contains(reply.out, "no run reached the loop on line 1 or the store on line 1"));
  CHECK_FALSE(contains(reply.out, "right"));
  CHECK(contains(sh("graft sweep k.c --check runs.json").err, "reaches the loop on line 1"));
}

TEST_CASE(
    "made-up values fit their types, and a loop that the optimiser dropped is not waited for") {
  const Shell sh;
  sh.write("bits.c", "unsigned kernel(const unsigned _BitInt(5) *w) { return w[0] + w[1]; }");
  const Reply bits = sh("graft compile bits.c --json");
  CHECK_MESSAGE(bits.json("reference") == "\"native\"", bits.err);
  sh.write("loop.c", "int kernel(long n) { for (long i = 0; i != n; i++) {} return 0; }");
  CHECK(contains(sh("graft compile loop.c").out, "ran far longer than the graph"));
}

TEST_CASE("a configuration keeps widths and initial values, or is refused") {
  const Shell sh;
  const auto config = [&](const std::string& source, const std::string& flags) {
    sh.write("k.c", source);
    return sh("graft compile k.c --arch plain -o k.mlir >&2 && graft config k.mlir --arch plain " +
              flags);
  };
  const std::string sum =
      " kernel(T *a) { T s = 0; for (int i = 0; i < 9; i++) s += a[i]; return s; }";
  CHECK(config("typedef unsigned char T; T" + sum, "").failed(1, "an op on i8"));
  CHECK_FALSE(contains(config("typedef unsigned T; T" + sum, "").out, "bits: 64"));
  CHECK(contains(config("typedef unsigned long T; T" + sum, "").out, "bits: 64"));
  CHECK(config("int kernel(unsigned char *a) { return a[0] + a[1]; }", "").code == 0);

  const std::string table =
      "int kernel(int x) { int h[4] = {10, 20, 30, 40}; h[x & 3] += 1; return h[(x + x) & 3]; }";
  const Reply json = config(table, "--format json");
  CHECK(json.json("reset").starts_with("true"));
  for (const std::string format : {"yaml", "asm"}) {
    const Reply reply = sh("graft config k.mlir --arch plain --format " + format + " --arg @" +
                           json.json("name") + "=64");
    CHECK_MESSAGE(contains(reply.out, "reset: true, initial: [10, 20, 30, 40]"), reply.err);
  }
}

TEST_CASE("a datapath of 32 bits takes 64-bit indices, but no value whose upper half counts") {
  const Shell sh;
  const auto bits = [&](const std::string& body) {
    sh.write("k.c", "int kernel(int *a, int n) {" + body + "}");
    return sh("graft compile k.c -o k.mlir >&2 && graft config k.mlir --format bits --width 32");
  };
  CHECK(bits("int s = 0; for (long i = 0; i < n; i++) s += a[i * 3 + 1]; return s;").code == 0);
  for (const char* body : {"return (long)a[0] * n >> 32;", "return (long)a[0] + n > 5;",
                           "return (float)((long)a[0] * n);"}) {
    CHECK_MESSAGE(bits(body).failed(1, "needs 64 bits"), body);
  }
}

TEST_CASE("a stride that is known to be positive carries no dependence to the next trip") {
  const Shell sh;
  const std::string loop = "for (int i = 0, k = 0; k < n; k++, i += step) y[i] = y[i] * 3 + 1; }";
  sh.write("known.c",
           "void k(int *y, int n, int step) { if (step < 1) return; for (int i = 0; i < n; i += "
           "step) y[i] = y[i] * 3 + 1; }");
  sh.write("any.c", "void k(int *y, int n, int step) { " + loop);
  sh.write("zero.json",
           R"([{"args": [[1], 3, 0], "expect": {"return": null, "args": [[40], 3, 0]}}])");
  CHECK(sh("graft compile known.c --json").json("ii") == "2");
  CHECK(sh("graft compile any.c --json --check zero.json").json("ii") == "3");
}

TEST_CASE("a mapping for a scratchpad keeps its stalls when no array is named") {
  const Shell sh;
  const std::string runs = " --json --check $CASES/vector_add/runs.json";
  const Reply compiled = sh(
      "graft compile $CASES/vector_add/rotated.cfg.mlir --arch edge --unroll 2 -o k.mlir" + runs);
  const Reply ran = sh("graft run k.mlir" + runs);
  CHECK(ran.json("cycles") == compiled.json("cycles"));
  CHECK(std::stoi(ran.json("stall_cycles")) == std::stoi(compiled.json("stall_cycles")));
}

TEST_CASE("the report names the ops that a source calls") {
  const Shell sh;
  sh.write("k.c", "int sub_mul(int, int, int); int k(int a) { return sub_mul(a, 2, a); }");
  CHECK(contains(sh("graft compile k.c --rules $ROOT/examples/sub_mul.rules --arch "
                    "$ROOT/examples/sub_mul_mesh.yaml")
                     .out,
                 "the ops sub_mul"));
}

TEST_CASE("a rule of the user's that is unsound is refused, unless it says that it is inexact") {
  const Shell sh;
  const std::string rule = "rule drop { r = mul(x, y); if is_wire(x) => r = add(x, y) } }";
  sh.write("wrong.rules", "phase p { " + rule);
  sh.write("meant.rules", "phase p { inexact " + rule);
  const std::string rewrite = "graft rewrite $CASES/fir/rotated.cfg.mlir -o out.mlir --rules ";
  CHECK(sh(rewrite + "wrong.rules").failed(1, "drop"));
  CHECK(sh("test -e out.mlir").code == 1);
  CHECK(sh(rewrite + "meant.rules").code == 0);
}

}  // namespace graft::test
