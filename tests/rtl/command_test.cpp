// `graft rtl`, `run --rtl` and `config` as a user runs them.
#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

// As in hardware.h, so that the cache has their simulators.
const std::string kBare = " --arch $ROOT/tests/rtl/bare.yaml";
const std::string kBareSizes = " --width 32 --size address_bits=16";
const std::string kFirRuns = " --check $CASES/fir/runs.json";
const std::string kCompileFir = "graft compile $CASES/fir/rotated.cfg.mlir -o fir.mlir" + kBare;

// One tile with so little that Verilator and Yosys are done in a moment.
constexpr const char* kTiny = R"(
per_cgra_defaults: {rows: 1, columns: 1, ctrl_mem_items: 16}
tile_defaults: {num_registers: 16, fu_types: [logic, sel, constant, mem, return)";
const std::string kTinyFlags = " --arch tiny.yaml --width 32 --size address_bits=12";

}  // namespace

TEST_CASE("run --rtl gives the results and the cycles of run") {
  const Shell shell;
  REQUIRE(shell(kCompileFir).code == 0);
  const Reply modelled = shell("graft run fir.mlir --json" + kBare + kFirRuns);
  const Reply simulated = shell("graft run fir.mlir --json --rtl" + kBare + kBareSizes + kFirRuns);
  CHECK(simulated.code == 0);
  CHECK(simulated.out == modelled.out);

  CHECK(shell("graft run $CASES/fir/rotated.cfg.mlir --rtl" + kFirRuns)
            .failed(1, "neither mapped nor staged"));
  CHECK(shell("graft run fir.mlir --waveform w.vcd" + kBare + kFirRuns).failed(2, "need --rtl"));
  CHECK(shell("graft run fir.mlir --rtl --size width=48" + kBare + kFirRuns).failed(2, "32 or 64"));
  CHECK(shell("graft run fir.mlir --rtl --size constants=1" + kBare + kFirRuns)
            .failed(1, "--size constants="));
}

TEST_CASE("a missing tool is named with its package") {
  const Shell shell;
  REQUIRE(shell(kCompileFir).code == 0);
  const std::string without = "G=$(type -P graft); XDG_CACHE_HOME=$PWD/empty PATH=/nowhere $G ";
  CHECK(
      shell(without + "run fir.mlir --rtl" + kBare + kFirRuns).failed(1, "apt install verilator"));
  CHECK(shell(without + "rtl --area").failed(1, "apt install yosys"));
}

TEST_CASE("the folder runs a kernel without graft, and can write its waveform") {
  const Shell shell;
  shell.write("flip.mlir", R"(func.func @flip(%p: !llvm.ptr) -> i32 {
    %a = "neura.load"(%p) : (!llvm.ptr) -> i32
    %k = "neura.constant"() <{value = 5 : i32}> : () -> i32
    %b = "neura.xor"(%a, %k) : (i32, i32) -> i32
    "neura.store"(%b, %p) : (i32, !llvm.ptr) -> ()
    "neura.return"(%b) : (i32) -> ()
  })");
  shell.write("tiny.yaml", kTiny + std::string(", grant]}"));
  REQUIRE(shell("graft compile flip.mlir --arch tiny.yaml -o k.mlir").code == 0);
  REQUIRE(shell("graft rtl k.mlir --args '[[3]]' -o out" + kTinyFlags).code == 0);
  CHECK(
      shell("graft config k.mlir -o k.bits" + kTinyFlags + " && cmp k.bits out/kernel.bits").code ==
      0);

  const Reply made = shell("make -C out check TRACE=1");
  INFO(made.err);
  CHECK(made.code == 0);
  CHECK(contains(made.out, "result 0000000000000006"));
  CHECK(shell("grep -q tile_0_0 out/waveform.vcd").code == 0);
  CHECK(shell("sed -i s/3$/4/ out/memory.hex && make -C out check").code != 0);
  CHECK(contains(shell("sed -i '1s/ .*/ 1/' out/kernel.bits && make -C out run").out,
                 "for another array"));
}

TEST_CASE("the Verilog passes Verilator's lint") {
  const Shell shell;
  const std::string full =
      " --arch $ROOT/tests/rtl/full.yaml --rules $ROOT/tests/rtl/units.rules --latency "
      "$ROOT/tests/rtl/slow.yaml";
  for (const std::string& flags : {full, kBare + kBareSizes}) {
    const Reply reply =
        shell("graft rtl" + flags + " > array.sv && verilator --lint-only -Wall array.sv");
    INFO(reply.err);
    CHECK(reply.code == 0);
  }
  CHECK(shell("graft rtl --arch spatial").failed(1, "lock step"));
}

TEST_CASE("area is given for the array, its units and its capabilities") {
  const Shell shell;
  shell.write("deep.rules", "op deep(a, b) = sub(xor(add(xor(add(a, b), a), b), a), b)");
  shell.write("tiny.yaml", kTiny + std::string("]}"));
  const Reply plain = shell("graft rtl --area --json" + kTinyFlags);
  REQUIRE(plain.code == 0);
  CHECK(std::stod(plain.json("operand_merge")) != 0);
  CHECK(plain.json("warnings") == "[]");

  shell.write("tiny.yaml", kTiny + std::string(", add, deep]}"));
  const Reply fused = shell("graft rtl --area --json --rules deep.rules" + kTinyFlags);
  // Three adders of 32 bits cannot have fewer than five gates for each bit.
  CHECK(std::stod(fused.json("area")) - std::stod(plain.json("area")) > 3 * 32 * 5);
  CHECK(contains(fused.err, "the fused unit deep"));
  shell.write("slow.yaml", "deep: 8");
  CHECK(shell("graft rtl --area --rules deep.rules --latency slow.yaml" + kTinyFlags).err.empty());
}

}  // namespace graft::test
