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

TEST_CASE("explain --ii reports the critical recurrence as text and as JSON") {
  const Shell shell;
  const std::string explain = "graft explain $CASES/fir/rotated.folded.mlir --ii";
  CHECK(contains(shell(explain).out, "II would be 3 without this recurrence."));
  const Reply reply = shell(explain + " --json");
  CHECK(reply.json("lower_bound") == "5");
  CHECK(reply.json("ii_without") == "3");
}
