#include <doctest/doctest.h>

#include "arch/legality.h"
#include "dialect/module.h"
#include "interp/mapped_banks.h"
#include "interp/runs_file.h"
#include "tests/arch/kernels.h"
#include "tests/support/fixtures.h"

using namespace graft;
using namespace graft::test;

namespace {

/// One loop with two loads and a store in every cycle.
struct ThreePasses {
  Function function =
      read_module(read_source(data_path("edge/three_passes.mapped.mlir"))).functions.front();
  Array array = shipped_array("edge");
  std::vector<Run> runs = read_runs(data_path("edge/three_passes/runs.json"));

  Outcome outcome() const {
    const Verdict verdict =
        check_runs(function.graph, &function.mapping.value(), runs, {array.latencies});
    REQUIRE(verdict.failure.value_or("") == "");
    return verdict.outcomes[0];
  }
};

}  // namespace

TEST_CASE_FIXTURE(ThreePasses, "accesses to one bank stall the array") {
  check_mapping(function.graph, function.mapping.value(), array);
  CHECK(function.graph.first_banks == std::vector{0, 2, 4, 0, 0});
  CHECK_CONTAINS(to_text(function.graph), "graft.first_banks = array<i32: 0, 2, 4, 0, 0>");
  CHECK(outcome().steps == 1040);
  CHECK(outcome().stall_cycles == 0);
  function.graph.first_banks.clear();
  CHECK(outcome().steps == 2056);
  CHECK(outcome().stall_cycles == 1016);
  array.latencies.scratchpad.reset();
  CHECK(outcome().steps == 1040);
}

TEST_CASE_FIXTURE(ThreePasses, "a run whose arrays do not fit the scratchpad is refused") {
  array.latencies.scratchpad = {.banks = 8, .kib = 8};
  CHECK_CONTAINS(error_of([&] { outcome(); }), "but the scratchpad holds 8192");
  array.latencies.scratchpad = {.banks = 4};
  CHECK_CONTAINS(error_of([&] { outcome(); }), "names bank 4, but the scratchpad has 4");
}

TEST_CASE("the busiest bank sets the stall, and an array waits for its first bank") {
  const std::vector<BankRequest> requests{{0, 1}, {1, 1}, {0, 1}, {2, 3}, {2, 3}};
  CHECK(stalls_of(requests, {}, 4) == 2);
  CHECK(stalls_of(requests, std::vector{0, 1}, 4) == 1);
  CHECK(stalls_of(requests, std::vector{0, 0, 2}, 4) == 4);
  CHECK(words_to_hold(std::vector<int64_t>{5, 0, 2}, std::vector{1, 3, 1}, 4) == 11);
}
