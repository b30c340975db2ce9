// tests/data/released holds what users could store with the first release, commit 8c7915f. That
// release wrote its graphs and shipped its rules. None of these files may change.
#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

const std::string kInFolder = "cp -r $ROOT/tests/data/released/. . && ";

TEST_CASE("the graphs, arrays, latencies and runs of the first release still give their results") {
  const Shell shell;
  CHECK(shell(kInFolder + "graft run crc.mapped.mlir --check crc.runs.json").code == 0);
  for (const std::string rest : {"predicate.mlir", "steering.mlir",
                                 "mapped.mlir --arch array.yaml --latency latencies.yaml"}) {
    const Reply reply = shell("graft run --check histogram.runs.json histogram." + rest);
    CHECK_MESSAGE(reply.code == 0, reply.err);
  }
}

TEST_CASE("the rule files of the first release still rewrite a kernel rightly") {
  const Shell shell;
  const auto rewrites = [&](const std::string& rules) {
    const Reply reply = shell("graft rewrite $CASES/histogram/top_tested.cfg.mlir -o out.mlir " +
                              rules + " && graft run out.mlir --check histogram.runs.json");
    CHECK_MESSAGE(reply.code == 0, rules, reply.err);
  };
  REQUIRE(shell(kInFolder + "true").code == 0);
  for (const std::string name : {"arithmetic", "constants", "gates", "invariants", "loops",
                                 "speculate", "sub_mul", "tidy"}) {
    rewrites("--rules rules/" + name + ".rules");
  }
}

}  // namespace
}  // namespace graft::test
