#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

// As in the tutorial, so that the cache has the areas.
const std::string kSmall = " --arch $ROOT/examples/small.yaml --width 32";

TEST_CASE("suggest gives each kernel's best unit before the variants of one") {
  const Shell shell;
  const Reply reply =
      shell("graft suggest $ROOT/examples/smooth.c $CASES/gcd/rotated.cfg.mlir --top 2 -o ideas");
  CHECK(contains(reply.out, "rem saves 2 in II"));
  CHECK(contains(reply.out, "// 2. sub_mul saves 1 in II"));
  shell.write("all.rules", reply.out);
  CHECK(shell("graft check --require proved all.rules ideas/*.rules").code == 0);
  CHECK(shell("graft compile $ROOT/examples/smooth.c --rules ideas/sub_mul.rules --json "
              "--arch $ROOT/examples/sub_mul_mesh.yaml")
            .json("ii") == "1");
}

TEST_CASE("a unit may be a large cone, and compile repeats its figures from the files") {
  const Shell shell;
  shell.write("k.c", R"(void k(short *restrict out, const int *in, int n) {
    for (int i = 0; i < n; i++) {
      int x = (in[i] + 128) >> 8;
      x = (x ^ x >> 3) * 5 - 7;
      out[i] = x > 32767 ? 32767 : x < -32768 ? -32768 : x;
    }
  })");
  shell.write("two.yaml", "per_cgra_defaults: {rows: 2, columns: 2}");
  const Reply found = shell("graft suggest k.c --top 1 -o ideas --json --arch two.yaml");
  REQUIRE_MESSAGE(contains(found.json("name"), "_ops"), found.out);
  const Reply made =
      shell("graft compile k.c --json --require proved --rules ideas/*.rules --arch ideas/*.yaml");
  CHECK(made.json("ii") == found.json("ii_after"));
  CHECK(made.json("cycles") == found.json("cycles_after"));
  CHECK(made.json("ops_after") == found.json("ops_after"));
}

TEST_CASE("suggest builds on the user's rules, and its files load them") {
  const Shell shell;
  const Reply reply = shell(
      "cp $ROOT/examples/sub_mul.rules .; graft suggest $ROOT/examples/smooth.c --top 1 "
      "--rules sub_mul.rules --arch $ROOT/examples/sub_mul_mesh.yaml -o ideas");
  CHECK(contains(reply.out, "II 1 -> 1"));
  CHECK(contains(shell("cat ideas/*").out, "import \"../sub_mul.rules\""));
  CHECK(shell("cd ideas && graft check --require proved *.rules").code == 0);
}

TEST_CASE("a design keeps to its budget, and compile and rtl repeat its figures") {
  const Shell shell;
  const std::string search = "graft suggest $ROOT/examples/smooth.c --budget 10 --json" + kSmall;
  const Reply found = shell(search + " -j 2 -o two");
  REQUIRE(found.code == 0);
  CHECK(std::stod(found.json("area")) <= 1.1 * std::stod(found.json("area_before")));
  CHECK(std::stod(found.json("cycles_ratio")) < 0.75);
  const std::string design = " --arch two/array.yaml --rules two/units.rules --json";
  CHECK(shell("graft compile $ROOT/examples/smooth.c --require proved" + design).json("cycles") ==
        found.json("cycles_after"));
  CHECK(shell("graft rtl --area --width 32" + design).json("area") == found.json("area"));
  CHECK(shell(search + " -j 1 -o one && diff -r one two").out == found.out);
  CHECK(shell("head -n 1 two/front.csv").out == "step,change,area,cycles_ratio,on_front\n");
  CHECK(shell("graft suggest $ROOT/examples/smooth.c --budget 1 -o two" + design)
            .failed(1, "this is an input"));
}

TEST_CASE("units are removed only on request, and a budget must be a percentage") {
  const Shell shell;
  const std::string search = "graft suggest $ROOT/examples/sum.c --effort 0.1 --budget 0" + kSmall;
  CHECK_FALSE(contains(shell(search).out, "remove"));
  CHECK(contains(shell(search + " --remove-unused").out, "mul, "));
  CHECK(shell("graft suggest x.c --budget lots").failed(2, "a percentage"));
  CHECK(shell("graft suggest x.c --remove-unused").failed(2, "goes with --budget"));
  CHECK(shell("graft suggest x.c --max-ops 9").failed(2, "from 2 to 6"));
}

}  // namespace
}  // namespace graft::test
