// An array with a scratchpad as a chip: its stalls, its host driver and its price.
#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

const std::string kChip = " --arch $ROOT/tests/rtl/chip.yaml";

constexpr const char* kHostProgram = R"(
#include <stdio.h>
#include "add.h"
#include "count.h"

int main(void) {
  static int32_t large[2000];
  int32_t a[5] = {0, 7, 7, 7, 7}, b[4] = {0}, calls = 0;
  const int8_t text[5] = {1, 2, 1, 3, 1};
  int status = graft_run_add(b, 4, a, 4, 4);
  printf("apart %d: %d %d %d %d\n", status, b[0], b[1], b[2], b[3]);
  status = graft_run_add(a + 1, 4, a, 4, 4);
  printf("overlapping %d: %d %d %d %d %d\n", status, a[0], a[1], a[2], a[3], a[4]);
  printf("large %d\n", graft_run_add(large, 2000, a, 4, 4) == GRAFT_TOO_LARGE);
  for (int turn = 0; turn < 2; ++turn) {
    status = graft_run_count(text, 5, b, 1, 5, &calls);
    printf("count %d: %d in call %d\n", status, b[0], calls);
  }
  printf("restrict %d\n", graft_run_count((int8_t*)b, 4, b, 1, 4, &calls) == GRAFT_OVERLAP);
  status = graft_run_add(b, 1, a + 4, 1, 1);
  printf("again %d: %d\n", status, b[0]);
  return 0;
})";

}  // namespace

TEST_CASE("a chip has the interpreter's results and stalls") {
  const Shell shell;
  bool has_stalled = false;
  for (const std::string name : {"gemv", "reverse", "histogram", "safe_divide", "insertion_sort"}) {
    CAPTURE(name);
    const std::string runs = kChip + " --check $CASES/" + name + "/runs.json";
    REQUIRE(
        shell("graft compile $CASES/" + name + "/rotated.cfg.mlir --effort 0.2 -o k.mlir" + runs)
            .code == 0);
    const Reply modelled = shell("graft run k.mlir --json" + runs);
    const Reply simulated = shell("graft run k.mlir --json --rtl" + runs);
    CHECK_MESSAGE(simulated.out == modelled.out, simulated.err);
    has_stalled |= modelled.json("stall_cycles") != "0";
  }
  CHECK(has_stalled);
}

TEST_CASE("a C program runs kernels on the chip through their drivers") {
  const Shell shell;
  shell.write("add_source.c",
              "void add(int *to, const int *from, int n) { for (int i = 0; i < n; i++) to[i] = "
              "from[i] + 1; }");
  shell.write("count_source.c", R"(static int calls;
    int count(const char *restrict text, int *restrict ones, int n) {
      int seen[4] = {0, 100};
      for (int i = 0; i < n; i++) seen[text[i] & 3]++;
      *ones = seen[1];
      return ++calls;
    })");
  REQUIRE(shell("graft rtl -o chip" + kChip).code == 0);
  for (const std::string name : {"add", "count"}) {
    const Reply reply = shell("graft compile " + name + "_source.c --unroll 1 -o k.mlir" + kChip +
                              " && graft config k.mlir -o chip/" + name + ".c" + kChip);
    REQUIRE_MESSAGE(reply.code == 0, reply.err);
  }
  shell.write("chip/program.c", kHostProgram);
  const Reply reply = shell(
      "make -s -C chip lint host SOURCES='program.c add.c count.c' "
      "CFLAGS='-std=c99 -Wall -Wextra -Werror' >&2 && chip/host");
  CHECK_MESSAGE(reply.out ==
                    "apart 0: 1 8 8 8\noverlapping 0: 0 1 2 3 4\nlarge 1\ncount 0: 103 in call 1\n"
                    "count 0: 103 in call 2\nrestrict 1\nagain 0: 5\n",
                reply.err);
  CHECK(shell("graft config k.mlir -o add_source.c" + kChip).code == 1);
  CHECK(contains(shell("cat add_source.c").out, "void add("));
}

TEST_CASE("a scratchpad serves no misaligned access") {
  const Shell shell;
  shell.write(
      "odd.c",
      "struct __attribute__((packed)) s { char c; int x; }; int odd(struct s *p) { return p->x; }");
  CHECK(shell("graft compile odd.c" + kChip).failed(1, "only aligned accesses"));
}

TEST_CASE("a program that the chip cannot hold gets no time for loading") {
  const Shell shell;
  shell.write("k.c", "int k(int a, int b, int c) { return (a * 1000 + b) * 2000 + c * 3000; }");
  shell.write("small.yaml", R"(
per_cgra_defaults: {rows: 1, columns: 1, ctrl_mem_items: 16}
capabilities: {width: 32, scratchpad: {banks: 2}}
sizes: {constants: 2}
latencies: {load: 2}
tile_defaults: {num_registers: 24, fu_types: [add, mul, constant, grant, mem, return]})");
  const Reply reply = shell("graft compile k.c --json --arch small.yaml");
  CHECK(contains(reply.err, "too many constants"));
  CHECK(reply.json("configuration_cycles") == "null");
}

TEST_CASE("Liberty files give area, period, time and energy") {
  const Shell shell;
  const std::string cells = " --liberty /usr/share/qflow/tech/osu018/osu018_stdcells.lib";
  if (shell("command -v sta && test -f" + cells.substr(cells.rfind(' '))).code != 0) {
    MESSAGE("skipped: it needs Debian's opensta and qflow-tech-osu018");
    return;
  }
  shell.write("tiny.yaml", R"(
per_cgra_defaults: {rows: 1, columns: 1, ctrl_mem_items: 8}
capabilities: {width: 32, scratchpad: {banks: 2}}
latencies: {load: 2}
tile_defaults: {num_registers: 8, fu_types: [logic, constant, grant, mem, return]})");
  shell.write("sram.lib", R"lib(library(m) { time_unit : "1ns"; capacitive_load_unit(1, pf);
    cell(m) { memory() { address_width : 9; word_width : 32; } area : 1000;
      pin(q) { timing() { cell_rise(scalar) { values("20.0"); } } } } })lib");
  const std::string flags = " --json --arch tiny.yaml --liberty sram.lib" + cells;
  const Reply area = shell("graft rtl --area" + flags);
  REQUIRE_MESSAGE(area.code == 0, area.err);
  CHECK(area.json("sram_um2") == "4000");
  CHECK(std::stod(area.json("logic_um2")) > 50'000);
  const double period = std::stod(area.json("period_ns"));
  CHECK((period > 20 && period < 30));

  shell.write("k.c", "int k(int *p, int x) { return *p ^ x; }");
  const Reply timed = shell("graft compile k.c" + flags);
  CHECK(std::stod(timed.json("microseconds")) ==
        doctest::Approx(std::stod(timed.json("cycles")) * period / 1000).epsilon(0.001));
  CHECK(std::stod(timed.json("picojoules")) > 0);
  CHECK(shell("graft rtl --area --liberty k.c").failed(1, "no Liberty file"));
}

}  // namespace graft::test
