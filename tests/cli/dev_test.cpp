// ./dev on other systems, whose tools are scripts here.
#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

void fake_tool(const Shell& sh, const std::string& name, const std::string& body) {
  sh.write(name, "#!/bin/sh\n" + body + '\n');
  REQUIRE(sh("chmod +x " + name).code == 0);
}

const std::string kOutsideConda = "unset GRAFT_CONDA GRAFT_IN_CONDA CONDA_PREFIX; PATH=$PWD:$PATH ";

TEST_CASE("dev installs the newest version of a package where apt lacks Debian 12's") {
  const Shell sh;
  fake_tool(sh, "dpkg-query", "exit 1");
  fake_tool(sh, "sudo", "exec \"$@\"");
  fake_tool(sh, "cmake", "");
  fake_tool(sh, "apt-get", "echo \"$* \"");
  fake_tool(sh, "apt-cache",
            "printf '%s\\n' libboost1.83-dev libboost1.74-dev libboost-url1.83-dev mlir-18-tools "
            "mlir-19-tools mlir-20-tools libz3-dev libz4-dev");
  const Reply reply = sh(kOutsideConda + "$ROOT/dev run --version");
  for (const char* name :
       {" libboost1.83-dev ", " libboost-url1.83-dev ", " mlir-19-tools ", " libz3-dev "}) {
    CHECK_MESSAGE(contains(reply.err, name), name);
  }
  CHECK_FALSE(contains(reply.err, "1.81"));
}

TEST_CASE("dev makes the conda environment once, and runs inside it") {
  const Shell sh;
  fake_tool(sh, "micromamba",
            R"(if [ $1 = env ]; then mkdir $6; echo made; else shift 3; exec "$@"; fi)");
  fake_tool(sh, "cmake", "echo \"cmake $*\"");
  const std::string build =
      kOutsideConda + "GRAFT_CONDA=1 GRAFT_CONDA_PREFIX=$PWD/env $ROOT/dev build";
  CHECK(sh(build).failed(0, "made"));
  const Reply again = sh(build);
  CHECK(again.failed(0, "/build-conda -j"));
  CHECK_FALSE(contains(again.err, "made"));
}

}  // namespace
}  // namespace graft::test
