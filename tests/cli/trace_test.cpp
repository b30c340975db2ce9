#include <doctest/doctest.h>

#include <map>
#include <regex>
#include <sstream>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

TEST_CASE("in a trace each value keeps its name from step to step") {
  const Shell sh;
  const std::regex definition(R"(^(v\d+)[v\d, ]* = (\w+)\()");
  for (const std::string flags : {"fir/rotated.cfg.mlir", "fir/top_tested.cfg.mlir --arch plain",
                                  "relu/rotated.cfg.mlir --to steering"}) {
    CAPTURE(flags);
    const Reply reply = sh("graft compile --trace $CASES/" + flags);
    REQUIRE(reply.code == 0);
    std::map<std::string, std::string> op_of;
    std::istringstream lines(reply.err);
    bool is_after = false;
    int met_again = 0;
    for (std::string line; std::getline(lines, line);) {
      if (line == "=>" || line.empty()) is_after = !line.empty();
      std::smatch found;
      if (!std::regex_search(line, found, definition)) continue;
      if (!is_after && op_of.contains(found[1])) {
        ++met_again;
        CHECK_MESSAGE(op_of[found[1]] == found[2].str(), line);
      }
      op_of[found[1]] = found[2];
    }
    CHECK(met_again >= 2);
  }
}

TEST_CASE("the page of rewrites draws an op as going only with its last user") {
  const Shell sh;
  sh.write("k.c", "int f(int a, int b, int c, int d) { int s = a - b; return s * c ^ s * d; }");
  sh.write("k.rules",
           "phase p { rule spread { r = mul(sub(a, b), c) => r = sub(mul(a, c), mul(b, c)) } }");
  // Of each step, the grey boxes.
  const Reply greys =
      sh(R"(graft view k.c --rewrites --rules k.rules -o k.html && tr -d '\n' <k.html |
      sed 's/<div class="step"/\n/g' | grep '. spread"' | awk -F 'fill="#eceff4"' '{ print NF - 1 }')");
  CHECK_MESSAGE(greys.out == "2\n0\n", greys.err);
}

}  // namespace
}  // namespace graft::test
