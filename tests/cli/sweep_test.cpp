#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

constexpr const char* kKernels = " $CASES/{fir,gcd}/rotated.cfg.mlir";
constexpr const char* kArrays = " $ARCH/mesh_{2x2,4x4}.yaml";

TEST_CASE("a sweep has the figures of compile, in the order of its command line") {
  const Shell sh;
  const Reply compiled =
      sh("graft compile $CASES/fir/rotated.cfg.mlir --check $CASES/fir/runs.json --json");
  const Reply swept = sh(std::string("graft sweep") + kKernels + " --check runs.json --json");
  for (const char* key : {"ii", "lower_bound", "optimal", "cycles", "ops_before", "ops_after"}) {
    CHECK(swept.json(key) == compiled.json(key));
  }
  CHECK(sh(std::string("graft sweep") + kKernels +
           " --variant a= --variant b=loops --csv | cut -d, -f4,5")
            .out == "variant,status\na,ok\nb,ok\na,ok\nb,ok\n");
}

TEST_CASE("variants differ in their rules, and an array may list a unit of only one") {
  const Shell sh;
  const Reply reply = sh(R"(
    sed 's/"add"/"add", "sub_mul"/' $ARCH/mesh_4x4.yaml > a.yaml
    echo 'int f(int a, int b, int c) { return (a - b) * c; }' > f.c
    graft sweep f.c --arch a.yaml --variant plain= --variant new=$RULES/sub_mul.rules --csv --no-header > rows &&
      cut -d, -f4,5 rows && cut -d, -f11 rows | uniq | wc -l)");
  CHECK(reply.failed(0, ""));
  CHECK(reply.out == "plain,ok\nnew,ok\n2\n");
  CHECK(sh("graft sweep f.c --variant loops").failed(2, "--variant takes NAME=R,R"));
  CHECK(sh("graft sweep f.c --variant a= --variant a=").failed(2, "two variants are called 'a'"));
}

TEST_CASE("one failure is one row, and names stay text") {
  const Shell sh;
  const Reply reply = sh(R"(graft sweep '=a,"b' $CASES/fir/rotated.cfg.mlir --csv --no-header)");
  CHECK(reply.failed(1, "1 of 2 rows failed"));
  CHECK(reply.out.starts_with(
      R"("'=a,""b",,mesh_4x4,default,failed,,,,,,,,,,,,,"'=a,""b: cannot read it)"));
  CHECK(contains(reply.out, "rotated.cfg.mlir,kernel,mesh_4x4,default,ok,"));
}

TEST_CASE("a sweep takes staged and placed form from the array") {
  const Shell sh;
  CHECK(sh("graft sweep $ROOT/examples/sum.c --arch staged spatial --csv --no-header | cut -d, "
           "-f3,5,8")
            .out == "staged,ok,true\nspatial,ok,\n");
}

TEST_CASE("a sweep varies an array without more files") {
  const Shell sh;
  const std::string sweep = "graft sweep $CASES/fir/top_tested.cfg.mlir --csv --no-header";
  CHECK(sh(sweep + " --vary latency.add=1,3 --vary topology=torus | cut -d, -f3,6").out ==
        "mesh_4x4 latency.add=1 topology=torus,1\nmesh_4x4 latency.add=3 topology=torus,3\n");
  CHECK(sh(sweep + " --vary regsters=8").failed(1, "did you mean 'registers'"));
}

TEST_CASE("a sweep ends with means against its baseline") {
  const Shell sh;
  const std::string sweep =
      "graft sweep $CASES/fir/rotated.cfg.mlir --no-default-rules "
      "--variant none= --variant fused=constants,loops,gates";
  CHECK(contains(sh(sweep).out, "mesh_4x4/none         1  1.000   1.000  (baseline)\n"));
  const Reply reply = sh(sweep + " --baseline fused --json");
  CHECK(reply.json("baseline") == "\"mesh_4x4/fused\"");
  CHECK(std::stod(reply.json("ii_ratio")) > 1.5);
  CHECK(sh(sweep + " --baseline fuse").failed(2, "there is no design 'fuse'"));
}

TEST_CASE("a sweep fails where an II is higher than in a saved table") {
  const Shell sh;
  const std::string sweep = "graft sweep 'a,\"b.mlir'";
  REQUIRE(
      sh("cp $CASES/fir/rotated.cfg.mlir 'a,\"b.mlir' && " + sweep + " --csv > saved.csv").code ==
      0);
  CHECK(sh(sweep + " --expect saved.csv").failed(0, ""));
  CHECK(sh(sweep + " --expect saved.csv --no-default-rules").failed(1, ", and 1 in saved.csv"));
  sh.write("excel.csv",
           "\xEF\xBB\xBFii;kernel;function;arch;variant\r\n"
           "1;\"a,\"\"b.mlir\";kernel;mesh_4x4;default");
  CHECK(sh(sweep + " --expect excel.csv --no-default-rules").failed(1, ", and 1 in excel.csv"));
  CHECK(sh(sweep + " --expect saved.csv --variant other=").failed(1, "none of the sweep's rows"));
}

TEST_CASE("rows from GNU Parallel concatenate to those of one sweep") {
  const Shell sh;
  const Reply whole =
      sh(std::string("graft sweep") + kKernels + " --arch" + kArrays + " --csv --no-header");
  const Reply spread = sh(std::string("PARALLEL_HOME=. parallel --keep-order graft sweep {1} "
                                      "--arch {2} --csv --no-header -j 1 :::") +
                          kKernels + " :::" + kArrays);
  CHECK(whole.failed(0, ""));
  CHECK(contains(whole.out, "mesh_2x2.yaml,default,ok,"));
  CHECK(spread.out == whole.out);
}

}  // namespace
}  // namespace graft::test
