#include <doctest/doctest.h>

#include "tests/cli/shell.h"

using namespace graft::test;

TEST_CASE("view takes the format from the name of its output") {
  const Shell shell;
  const std::string view = "graft view $FORMS/fir.mapped.mlir -o ";
  CHECK(shell(view + "a.dot && cat a.dot").out.starts_with("digraph"));
  CHECK(contains(shell(view + "a.SVG && cat a.SVG").out, "<svg"));
  CHECK(contains(shell(view + "- --format html").out, "type=\"range\" min=\"0\" max=\"4\""));
  CHECK(shell(view + "a.html --json").json("ii") == "5");
  CHECK(shell(view + "a.png").failed(2, "must end in .dot, .svg or .html"));
  CHECK(shell(view + "a.html --arch $ARCH/mesh_2x2.yaml").failed(1, "there is no tile (3, 2)"));
}

TEST_CASE("without Graphviz, view names the package and still shows the array") {
  const Shell shell;
  const std::string view =
      "program=$(command -v graft); PATH=/nowhere $program view $FORMS/fir.mapped.mlir -o ";
  shell.write("a.svg", "before");
  CHECK(shell(view + "a.svg").failed(1, "install the package graphviz"));
  CHECK(shell("cat a.svg").out == "before");
  const Reply page = shell(view + "a.html && cat a.html");
  CHECK(contains(page.err, "the page shows only the array"));
  CHECK(contains(page.out, "class=\"tile\""));
}

TEST_CASE("staged and placed form are run, viewed and explained, and are not rewritten") {
  const Shell sh;
  const std::string staged = " $FORMS/light_then_heavy.staged.mlir";
  CHECK(contains(sh("graft view -o -" + staged).out, "call scramble: II "));
  CHECK(sh("graft view -o s.html" + staged + " && grep -c '<iframe' s.html").out == "2\n");
  CHECK(contains(sh("graft explain --ii" + staged).out, "add_arrays has II 1 on staged_4x4"));
  CHECK(contains(sh("graft run --args '[[1], [2], [0], 1, 0]'" + staged).out,
                 "[[1], [2], [3], 1, 0]"));
  CHECK(sh("graft compile" + staged).failed(1, "is in staged form"));

  const std::string placed = " $FORMS/histogram.placed.mlir";
  CHECK(sh("graft run --check $CASES/histogram/runs.json" + placed).failed(0, ""));
  CHECK(contains(sh("graft view -o - --format html" + placed).out, "<body class=\"placed\">"));
  CHECK(contains(sh("graft explain --ii" + placed).out, "cycles an iteration"));
  CHECK(
      sh("graft map $FORMS/histogram.steering.mlir --arch spatial --json").json("deadlock_free") ==
      "true");
}

TEST_CASE("explain --ii reports the critical recurrence as text and as JSON") {
  const Shell shell;
  const std::string explain = "graft explain $CASES/fir/rotated.folded.mlir --ii";
  CHECK(contains(shell(explain).out, "II would be 3 without this recurrence."));
  const Reply reply = shell(explain + " --json");
  CHECK(reply.json("lower_bound") == "5");
  CHECK(reply.json("ii_without") == "3");
}

TEST_CASE("view marks no op where explain finds no limit") {
  const Shell sh;
  const std::string stage =
      " $FORMS/light_then_heavy.staged.mlir --function add_arrays --arch staged";
  CHECK(contains(sh("graft explain --ii" + stage).out, "nothing limits it"));
  const Reply drawn = sh("graft view -o -" + stage);
  CHECK(contains(drawn.out, "mapped at II 1"));
  CHECK_FALSE(contains(drawn.out, "#d92d20"));
}
