#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

TEST_CASE("the testbench loads in Icarus, and in slang where that is installed") {
  const Shell sh;
  REQUIRE(sh("graft rtl --arch staged -o out").code == 0);
  const std::string files = " -Itestbench $(cat files.txt) testbench/graft_testbench.sv";
  const Reply icarus = sh("cd out && iverilog -g2012 -s graft_testbench -t null" + files);
  CHECK_MESSAGE(icarus.code == 0, icarus.err);
  const Reply slang = sh("cd out && ! type slang || slang --top graft_testbench" + files);
  CHECK_MESSAGE(slang.code == 0, slang.err);
}

}  // namespace
}  // namespace graft::test
