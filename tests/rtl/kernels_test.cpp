// Whole kernels on the Verilog: the native results, in exactly the cycles that graft reports.
//
// GRAFT_SEEDS=FIRST:COUNT tries other random programs, and GRAFT_RTL_ARRAY another array for them.
#include <doctest/doctest.h>

#include <cstdlib>
#include <set>

#include "dialect/module.h"
#include "driver/compile.h"
#include "flow/passes.h"
#include "interp/arguments.h"
#include "interp/random/random_program.h"
#include "rtl/bits.h"
#include "rtl/control_words.h"
#include "tests/rtl/hardware.h"
#include "tests/support/seeds.h"

namespace graft::test {
namespace {

void check_on(Hardware& hardware, const Program& kernel, std::span<const Run> runs) {
  const rtl::LoadedKernel loaded(hardware.design, kernel);
  for (const Run& run : runs) {
    uint64_t cycles = 0;
    const Outcome outcome = hardware.run(loaded, run.arguments, cycles);
    CHECK(first_difference(outcome, run.expected.value()).value_or("right") == "right");
    CHECK(outcome.steps == cycles);
  }
}

/// Returns the result if it is in staged form.
std::optional<Staged> check_compiled(Hardware& hardware, Graph graph, const std::vector<Run>& runs,
                                     int unroll = 1) {
  graph.ops = hardware.rules.ops();
  const Program program = compile(graph, hardware.rules, hardware.array,
                                  {.runs = runs, .unroll = unroll, .quick = true})
                              .program;
  const Staged* staged = program.sequencer();
  check_on(hardware, program, runs);
  return staged ? std::optional(*staged) : std::nullopt;
}

struct Case {
  explicit Case(const std::string& name)
      : path(data_path("cases/" + name + ".cfg.mlir")),
        graph(read_module(read_source(path), {full_hardware().rules.ops()}).functions[0].graph),
        runs(read_runs(runs_beside(path))) {}

  std::string path;
  Graph graph;
  std::vector<Run> runs;
};

}  // namespace

TEST_CASE("kernels run on an array with every capability and with latencies") {
  for (const char* name : {"float_dot/rotated", "triangular/rotated", "histogram/top_tested",
                           "memref_matmul/affine", "find_first/rotated"}) {
    INFO(name);
    const Case kernel(name);
    CHECK(!check_compiled(full_hardware(), lower_control_flow(kernel.graph), kernel.runs));
  }
}

TEST_CASE("kernels run on an array without capabilities") {
  for (const char* name : {"fir/rotated", "three_way/top_tested", "axpy/top_tested"}) {
    INFO(name);
    const Case kernel(name);
    check_compiled(bare_hardware(), kernel.graph, kernel.runs);
  }
}

TEST_CASE("the sequencer calls stages, resident or loaded, in the cycles of staged form") {
  Hardware& hardware = full_hardware();
  std::set<bool> resident;
  for (const auto& [name, unroll] :
       {std::pair("sibling_loops/rotated", 1), {"gemv/top_tested", 4}}) {
    const Case kernel(name);
    INFO(kernel.path);
    const Staged staged = check_compiled(hardware, kernel.graph, kernel.runs, unroll).value();
    resident.insert(staged.control_words() <= hardware.array.ctrl_mem_items);
  }
  CHECK(resident.size() == 2);
}

TEST_CASE("sizes grow until a kernel fits, and no further") {
  const Hardware& hardware = full_hardware();
  const Case kernel("sibling_loops/rotated");
  const Staged staged = *compile(kernel.graph, hardware.rules, hardware.array,
                                 {.runs = kernel.runs, .unroll = 1, .quick = true})
                             .program.sequencer();
  const OpTable& ops = *hardware.rules.ops();
  HardwareSizes sizes{.arguments = 1, .registers = 2, .rows = 2};
  const auto load = [&] {
    rtl::bits_text(rtl::Design(hardware.array, ops, sizes), Program(staged));
  };
  CHECK_THROWS_AS(load(), rtl::TooSmall);
  CHECK(rtl::grow_to_fit(sizes, hardware.array, ops, Program(staged)).size() == 3);
  CHECK_NOTHROW(load());
  CHECK(rtl::grow_to_fit(sizes, hardware.array, ops, Program(staged)).empty());
  sizes.registers /= 2;
  CHECK_THROWS_AS(load(), rtl::TooSmall);
}

TEST_CASE("random programs run on the Verilog") {
  const std::vector<uint64_t> seeds = chosen_seeds(8);
  std::optional<Hardware> other;
  if (const char* array = std::getenv("GRAFT_RTL_ARRAY"))
    other.emplace(array, "", HardwareSizes{.address_bits = 16});
  Hardware& hardware = other ? *other : full_hardware();
  unsigned ran = 0;
  unsigned staged = 0;
  for (const uint64_t seed : seeds) {
    INFO("seed ", seed);
    const RandomProgram program = random_program(seed, 2 + static_cast<int>(seed % 3));
    std::vector<Run> runs;
    for (const Arguments& input : program.inputs) runs.push_back({input});
    complete_runs(program.graph, runs);
    const std::string fault =
        error_of([&] { staged += check_compiled(hardware, program.graph, runs) ? 1 : 0; });
    if (contains(fault, "ctrl_mem_items")) continue;
    CHECK(fault == "no error");
    ++ran;
  }
  MESSAGE(ran, " of ", seeds.size(), " programs fit the array, ", staged,
          " of them in staged form");
  CHECK(2 * ran >= seeds.size());
}

}  // namespace graft::test
