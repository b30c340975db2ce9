// graft keeps its hands off users' files, and trusts its cache no further than it can check it.
#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

constexpr const char* kNotOurs = "graft did not write this, or it was changed since";

TEST_CASE("rtl replaces only the files that it wrote and nobody changed") {
  const Shell sh;
  const std::string rtl = "graft rtl --arch plain -o hw";
  CHECK(sh("mkdir hw && echo mine > hw/Makefile && " + rtl).failed(1, kNotOurs));
  CHECK(sh("ls -A hw; cat hw/Makefile").out == "Makefile\nmine\n");

  CHECK(sh("mv hw/Makefile hw/mine.mk && " + rtl + " && cp -r hw first").code == 0);
  CHECK(sh(rtl + " --width 32 && ! diff -q hw/testbench first/testbench").code == 0);
  CHECK(sh("echo '# mine' >> hw/Makefile && cp -r hw edited && " + rtl).failed(1, "hw/Makefile: "));
  CHECK(sh("diff -r hw edited && cat hw/mine.mk").out == "mine\n");
}

TEST_CASE("a second suggest keeps a rule file that was edited") {
  const Shell sh;
  const std::string suggest =
      "graft suggest -o units --top 1 --max-ops 2 $DATA/fused/two_results.mlir";
  CHECK(sh(suggest + " && " + suggest).code == 0);
  CHECK(sh("echo '// mine' >> units/fused_mul_add.rules && " + suggest).failed(1, kNotOurs));
  CHECK(sh("tail -1 units/fused_mul_add.rules").out == "// mine\n");
}

TEST_CASE("an empty rule or latency file gets a note") {
  const Shell sh;
  sh.write("none.rules", "\xEF\xBB\xBF// soon\r\n/* a\nb */\n");
  sh.write("none.yaml", "# soon");
  sh.write("one.rules", "/**/ op twice(a) = add(a, a) // one");
  const std::string kernel = " $CASES/no_loop/rotated.cfg.mlir";
  for (const std::string& command :
       {"compile" + kernel + " --rules", "rewrite" + kernel + " --rules", std::string("check")}) {
    CHECK(sh("graft " + command + " none.rules").failed(0, "note: none.rules is empty"));
    CHECK(sh("graft " + command + " one.rules").err == "");
  }
  CHECK(sh("graft compile --latency none.yaml" + kernel).failed(0, "note: none.yaml is empty"));
}

TEST_CASE(
    "an array with steering gets placed form, and one that is too short names the sequencer") {
  const Shell sh;
  const std::string kernel = " $CASES/collatz/rotated.cfg.mlir";
  CHECK(sh("graft compile --json --arch spatial" + kernel).json("form") == "\"placed\"");
  CHECK(contains(sh("graft sweep --vary ctrl_mem_items=1" + kernel).out, "with a sequencer"));
}

/// Stands in for the tools, which take minutes, and logs its calls.
constexpr const char* kMockTools = R"sh(
  mkdir -p bin; export PATH=$PWD/bin:$PATH XDG_CACHE_HOME=$PWD/cache
  cat > bin/yosys <<'END'
#!/bin/sh
[ "$1" = --version ] && { echo "version $VERSION"; exit; }
echo >> calls; echo "Estimated number of transistors: 400 (length=3)"
END
  cat > bin/make <<'END'
#!/bin/sh
echo >> calls; mkdir -p "$2/obj"; printf '#!/bin/sh\necho intact; exit\n' > "$2/obj/simulator"
END
  cp bin/yosys bin/verilator; chmod +x bin/*; : > calls
)sh";

TEST_CASE("the cache is used only where it is intact and from the same version of its tool") {
  const Shell sh;
  for (const std::string command :
       {"rtl --area --arch plain",
        "run --rtl $FORMS/fir.mapped.mlir --check $CASES/fir/runs.json"}) {
    INFO(command);
    const auto calls = [&](const std::string& before) {
      const Reply reply =
          sh(kMockTools + before + " graft " + command + " >out 2>&1; wc -l < calls");
      CHECK(sh("grep -qE 'gate equivalents|no result: intact' out").code == 0);
      return std::stoi(reply.out);
    };
    const int all = calls("VERSION=1");
    CHECK(all > 0);
    CHECK(calls("VERSION=1") == 0);
    CHECK(calls("sed -i 's/^100/900/; s/intact/broken/' cache/graft/*/*; VERSION=1") == all);
    CHECK(calls("truncate -s 3 cache/graft/*/*; VERSION=1") == all);
    CHECK(calls("chmod a-x cache/graft/*/*; VERSION=1") == 0);
    CHECK(calls("VERSION=2") == all);
  }
}

}  // namespace
}  // namespace graft::test
