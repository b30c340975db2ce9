#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

TEST_CASE("run prints the results as a runs file has them") {
  const Shell sh;
  const Reply reply = sh("graft run - --args '[48, 18]' < $CASES/gcd/rotated.cfg.mlir");
  CHECK(reply.out == "{\"return\": 6, \"args\": [48, 18]}\n");
  CHECK(reply.err.empty());
}

TEST_CASE("run prints a result that is marked unsigned without a sign") {
  const Shell sh;
  sh.write("g.mlir", R"(func.func @f(%arg0: i8) -> (i8 {llvm.zeroext}) {
    "neura.return"(%arg0) : (i8) -> () })");
  CHECK(sh("graft run g.mlir --args [-1]").json("return") == "255");
  CHECK(sh("sed s/zeroext/signext/ g.mlir | graft run - --args [255]").json("return") == "-1");
}

TEST_CASE("run accepts a graph of each form, and rejects it once an op is changed") {
  const Shell sh;
  for (const std::string name :
       {"fir.mapped", "fir.whole_program", "gemv.generic", "histogram.steering",
        "memref_count.steering", "memref_scale.predicate", "triangular.predicate"}) {
    INFO(name);
    const std::string check = " --check $CASES/" + name.substr(0, name.find('.')) + "/runs.json";
    CHECK(sh("graft run $FORMS/" + name + ".mlir" + check).out.starts_with("run 1: right, "));
    CHECK(sh("sed 's/neura.add/neura.sub/; s/\\(step = \\)1/\\12/' $FORMS/" + name +
             ".mlir | graft run - --step-limit 100000" + check)
              .failed(1, "error: "));
  }
}

TEST_CASE("run gives the cycles and the deepest queue of a steering graph") {
  const Shell sh;
  const Reply reply =
      sh("graft run $FORMS/histogram.steering.mlir --check $CASES/histogram/runs.json --json");
  CHECK(reply.json("ok") == "true");
  CHECK(reply.json("cycles") == "148");
  CHECK(reply.json("deepest_queue") == "21");
}

TEST_CASE("run rejects a steering graph whose order op is bypassed") {
  const Shell sh;
  CHECK(sh(R"(sed 's/\[%bin /[%key /' $FORMS/histogram.steering.mlir |
              graft run - --check $CASES/histogram/runs.json)")
            .failed(1, "the result depends on the firing order"));
}

TEST_CASE("run checks that a mapping fits the array") {
  const Shell sh;
  const std::string check = " --check $CASES/fir/runs.json";
  CHECK(sh("graft run $FORMS/fir.mapped.mlir --json" + check).json("cycles") == "165");
  CHECK(sh("graft run $FORMS/fir.mapped.mlir --arch $ARCH/mesh_2x2.yaml" + check)
            .failed(1, "fir.mapped.mlir"));
  CHECK(sh(R"(sed -E 's/\{id = [0-9]+( : i32, [^}]*"link")/{id = 0\1/' $FORMS/fir.mapped.mlir |
              graft run -)" +
           check)
            .failed(1, "link 0"));
}

TEST_CASE("a failed check names the first element that differs") {
  const Shell sh;
  sh.write("r.json",
           R"([{"args": [[1, 2, 3], 3], "expect": {"return": null, "args": [[3, 9, 9], 3]}}])");
  const Reply reply = sh("graft run $CASES/reverse/rotated.cfg.mlir --check r.json --json");
  CHECK(reply.failed(1, "r.json: run 1: argument 0, element 1: got 2, expected 9"));
  CHECK(reply.json("ok") == "false");
}

TEST_CASE("a run that is too long names the flag that allows it") {
  const Shell sh;
  CHECK(sh("graft run $FORMS/fir.mapped.mlir --check $CASES/fir/runs.json --step-limit 100")
            .failed(1, "needs a higher --step-limit"));
}

TEST_CASE("bad input gets a message with its place and exit 1") {
  const Shell sh;
  const auto changed = [&](const std::string& edit) {
    return sh(edit + " $FORMS/memref_scale.predicate.mlir > g.mlir; graft map g.mlir");
  };
  CHECK(sh("graft map missing.mlir").failed(1, "missing.mlir: cannot read it: No such file"));
  CHECK(sh("graft map .").failed(1, "Is a directory"));
  CHECK(sh("graft map $BUILD/graft").failed(1, "binary file"));
  CHECK(changed("head -c 0").failed(1, "g.mlir"));
  CHECK(changed("head -c 700").failed(1, "g.mlir:"));

  const auto body = [&](const std::string& ops) {
    sh.write("g.mlir", "func.func @f(%arg0: i32, %arg1: f32) -> i32 {\n" + ops +
                           "\n\"neura.return\"(%0) : (i32) -> ()\n}");
    return sh("graft run g.mlir --args '[1, 2]'");
  };
  CHECK(body(R"(%0 = "neura.add"(%arg0, %arg0) : (i32, i32) -> i32)").code == 0);
  CHECK(body(R"(%0 = "neura.add"(%arg0, %9) : (i32, i32) -> i32)").failed(1, "g.mlir:2:"));
  CHECK(body(R"(%0 = "neura.add"(%arg0) : (i32) -> i32)").failed(1, "g.mlir:2:"));
  CHECK(body(R"(%0 = "neura.add"(%arg0, %arg1) : (i32, f32) -> i32)").failed(1, "g.mlir:2:"));
  CHECK(body(R"(%0 = "neura.add"(%arg0, %0) : (i32, i32) -> i32)").failed(1, "g.mlir:2:"));
  CHECK(body(R"(%0 = "vendor.magic"(%arg0) : (i32) -> i32)")
            .failed(1, "g.mlir:2: cannot run vendor.magic"));

  const std::string gcd = "graft run $CASES/gcd/rotated.cfg.mlir ";
  CHECK(sh(gcd + "--args '[1, 2'").failed(1, "--args:1:6: bad JSON"));
  CHECK(sh(gcd + "--args '[1]'").failed(1, "takes 2 arguments, but got 1"));
  CHECK(sh("printf 'a: [1\\n' > a.yaml; " + gcd + "--args '[1, 2]' --arch a.yaml")
            .failed(1, "a.yaml:"));
}

TEST_CASE("map writes a mapping that run accepts, the same for any number of threads") {
  const Shell sh;
  const Reply reply = sh("graft map $CASES/fir/rotated.folded.mlir -j 1 -o one.mlir --json");
  CHECK(reply.json("ii") == "5");
  CHECK(reply.json("lower_bound") == "5");
  CHECK(reply.json("optimal") == "true");
  CHECK(reply.json("ops_after") == reply.json("ops_before"));
  CHECK(sh("graft run one.mlir --check $CASES/fir/runs.json").code == 0);
  const Reply piped = sh("graft map $CASES/fir/rotated.folded.mlir -j2 -o - | cmp - one.mlir");
  CHECK(piped.code == 0);
  CHECK(contains(piped.err, "II       5 (lower bound 5, optimal for this graph"));
}

TEST_CASE("map and run honour latencies") {
  const Shell sh;
  sh.write("slow.yaml", "add: 3\n");
  const std::string check = " --check $CASES/fir/runs.json --latency slow.yaml";
  CHECK(sh("graft map $CASES/fir/rotated.folded.mlir -o m.mlir --json" + check).json("ii") == "7");
  CHECK(sh("graft run m.mlir" + check).code == 0);
  CHECK(sh("graft run $FORMS/fir.mapped.mlir" + check).failed(1, "fir.mapped.mlir:"));
}

TEST_CASE("map says that it needs predicate form") {
  const Shell sh;
  CHECK(sh("graft map $FORMS/histogram.steering.mlir")
            .failed(1, "modulo mapping needs predicate form"));
  CHECK(sh("graft map $FORMS/gemv.generic.mlir").failed(1, "'graft compile' converts and maps it"));
}

TEST_CASE("a failed command leaves its output as it was") {
  const Shell sh;
  const std::string map = "graft map $CASES/fir/rotated.folded.mlir ";
  sh.write("out", "old");
  CHECK(sh(map + "-o out --check $CASES/gcd/runs.json").code == 1);
  CHECK(sh(map + "-o out > /dev/full").failed(1, "No space left"));
  CHECK(sh("ulimit -f 1; " + map + "-o out").failed(1, "out: cannot write it"));
  CHECK(sh(map + "-o nowhere/out").failed(1, "nowhere/out: cannot write it"));
  CHECK(sh("cat out; ls -A").out == "oldout\n");
}

TEST_CASE("an interrupt while writing leaves the old file and no other") {
  const Shell sh;
  sh.write("out", "old");
  // The report goes to a full pipe, which holds the program just before it replaces the file.
  const Reply reply = sh(R"(
    set -m; mkfifo ../pipe; exec 3<>../pipe
    dd if=/dev/zero of=../pipe oflag=nonblock bs=4096 2>/dev/null
    graft map $CASES/fir/rotated.folded.mlir -o out >&3 &
    while [[ $(ls -A) == out ]] && kill -0 $!; do sleep 0.01; done
    kill -INT $!; wait $!; echo -n "$? "; cat out; ls -A)");
  CHECK(reply.out == "130 oldout\n");
}

TEST_CASE("a closed pipe is an error, not a crash") {
  const Shell sh;
  CHECK(
      sh("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; graft map $CASES/fir/rotated.folded.mlir -o - >&4")
          .failed(1, "Broken pipe"));
}

}  // namespace
}  // namespace graft::test
