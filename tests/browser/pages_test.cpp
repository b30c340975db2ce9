#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>

#include "dialect/module.h"
#include "support/output.h"
#include "support/process.h"
#include "tests/support/fixtures.h"
#include "view/dot.h"
#include "view/page.h"

namespace graft::test {
namespace {

Function function_of(const std::string& relative) {
  return read_module(read_source(data_path(relative))).functions.front();
}

Array array_of(const std::string& relative, const Graph& graph) {
  return read_array(read_source(source_path(relative)), *graph.ops);
}

std::string page_of(const Graph& graph, const Mapping& mapping, const Array& array) {
  std::string warning;
  std::string page =
      view::to_html(graph, view::with_limit_marked(graph, &mapping, array), array, warning);
  CHECK(warning == "");
  return page;
}

std::string script_text(const std::string& name) {
  return read_source(source_path("tests/browser/" + name)).text;
}

/// The title that the script leaves, in headless Chromium.
std::string title_in_browser(const std::string& page, const std::string& script,
                             const std::string& window) {
  const std::optional<std::string> chromium = find_tool("chromium", 0);
  REQUIRE_MESSAGE(chromium.has_value(), "this test needs the package chromium");
  std::string folder = std::filesystem::temp_directory_path() / "graft-view-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  write_file_atomically(folder + "/page.html",
                        page + "<script>" + script_text("person.js") + script + "</script>");
  std::vector<std::string> command{*chromium,
                                   "--headless",
                                   "--disable-gpu",
                                   "--disable-quic",
                                   "--no-first-run",
                                   "--disable-background-networking",
                                   "--disable-component-update",
                                   "--disable-sync",
                                   "--user-data-dir=" + folder + "/profile",
                                   "--window-size=" + window,
                                   "--virtual-time-budget=10000",
                                   "--dump-dom"};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");  // it does not start as root otherwise
  command.push_back("file://" + folder + "/page.html");
  const ToolResult result = run_tool(command);
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  REQUIRE_MESSAGE(result.succeeded, result.errors);
  const size_t start = result.output.find("<title>");
  REQUIRE(start != std::string::npos);
  return result.output.substr(start, result.output.find("</title>") - start);
}

void check_sees(const std::string& page, const std::string& script,
                const std::vector<std::string>& parts, const std::string& window = "1440,900") {
  const std::string seen = title_in_browser(page, script, window);
  CAPTURE(seen);
  for (const std::string& part : parts) CHECK_MESSAGE(contains(seen, '|' + part + '|'), part);
}

TEST_CASE("the slider chooses the slot, the two pictures are linked, and search finds ops") {
  Function fir = function_of("forms/fir.mapped.mlir");
  fir.graph.name = "<img src=x>{{page.js}}";
  check_sees(page_of(fir.graph, *fir.mapping, default_array()), script_text("use_page.js"),
             {"slot 0: grant_once grant_predicate mul",
              "unlit links: 0",
              "slot 1: add phi_start",
              "graph ops now: 2",
              "pointing: mul on line 21: tile (3, 1), time 5, slot 0",
              "lit routes: 3",
              "lit edges: 3",
              "ringed tiles: 1",
              "outlined: mul",
              "lit after leaving: 0",
              "slot after click: 3",
              "kept: icmp eq _, 32",
              "kept after dragging: 1",
              "lit after escape: 0",
              "slot of the route from mul: 0",
              "zoom of #graph: 1.3",
              "zoom of #array: 1.3",
              "t = 5: 2",
              "T=5: 2",
              "line 2: 0",
              "line 21: 1",
              "Load: 2",
              "at 2 of 2: rgb(255, 248, 166), rgb(255, 212, 0)",
              "slot after playing: 0",
              "heading: &lt;img src=x&gt;{{page.js}}",
              "images: 0"});
}

TEST_CASE("the plot draws each design, and its front goes through the best") {
  check_sees(view::plot_page("t", {{"<base>", 100, 1}, {"worse", 120, 1.1}, {"better", 150, 0.5}}),
             R"(
    person.report(() => person.all("circle").map((point) => {
      const place = new DOMPoint(point.cx.baseVal.value, point.cy.baseVal.value);
      return `${point.textContent}: ${person.all(".front")[0].isPointInStroke(place)}`;
    }));)",
             {"&lt;base&gt;: true", "worse: false", "better: true"});
}

TEST_CASE("each route of a placed graph is drawn lit, though others share its links") {
  const Function placed = function_of("forms/histogram.placed.mlir");
  check_sees(
      page_of(placed.graph, *placed.mapping, array_of("arch/arrays/spatial.yaml", placed.graph)),
      "person.report(() => [person.unlitLinks()]);", {"unlit links: 0"});
}

TEST_CASE("a large graph and array open at a readable size, at what limits II") {
  const Graph graph = function_of("cases/gemm/rotated.folded.mlir").graph;
  const Array array = array_of("tests/data/arch/mesh_8x8.yaml", graph);
  check_sees(page_of(graph, map_graph(graph, array, {.prove = false}).mapping, array), R"(
    person.report(() => person.all(".picture").flatMap((frame) => {
      const [name] = person.all(".card text, .node text", frame);
      const px = parseFloat(getComputedStyle(name).fontSize) * name.getScreenCTM().a;
      const shown = person.inSight(frame.querySelector(".limit"), frame);
      const whole = person.inSight(frame.querySelector("svg"), frame);
      return [`${frame.parentElement.id}: ${Math.floor(px)} px, limit ${shown}, whole ${whole}`];
    }));)",
             {"array: 9 px, limit true, whole false", "graph: 9 px, limit true, whole false"},
             "1100,700");
}

TEST_CASE("in a narrow window a stage shows its header, and the list shows whole names") {
  Function program = function_of("forms/light_then_heavy.staged.mlir");
  Staged& staged = *program.staged;
  staged.stages[0].graph.name = "a_function_with_a_name_that_is_far_too_long_for_the_list_1";
  std::vector<view::DotOptions> options;
  for (const Stage& stage : staged.stages) options.push_back({&stage.mapping});
  std::string warning;
  check_sees(view::stages_page(staged, options, array_of("arch/arrays/staged.yaml", program.graph),
                               warning),
             R"(
    person.report(() => {
      person.all("#next")[0].click();
      person.all("#next")[0].click();
      const stage = person.all(".shown iframe")[0].contentWindow;
      person.send(stage.document.querySelector(".op"), "click");
      const cut = person.all("option").filter((name) => name.scrollWidth > name.clientWidth);
      return [`scrolled: ${scrollY + stage.scrollY}`, `cut names: ${cut.length}`];
    });)",
             {"scrolled: 0", "cut names: 0"}, "1024,768");
}

TEST_CASE("the page of rewrites shows one at a time, and on both sides the ops that stay") {
  const std::string compare = "v2 = icmp(v0, 1, \"eq\")\n";
  const std::vector<view::ShownRewrite> rewrites{
      {"first", "a.rules:1", 3, "v2 = add(v1, 0)\n", "v2 = v1\n"},
      {"<second>", "a.rules:2", 4, compare + "v3 = not(v2)\n", "v3 = icmp(v0, 1, \"ne\")\n",
       compare}};
  check_sees(view::rewrites_page("f", rewrites), R"(
    person.report(() => {
      person.all("#next")[0].click();
      return person.all(".shown section").map((side) => [side.firstChild.textContent].concat(
        person.all(".node path", side).map((box) =>
          `${box.nextElementSibling.textContent} ${box.getAttribute("fill")}`)).join("; "));
    });)",
             {"Before, at line 4; v2 = icmp(v0, 1, \"eq\") #eceff4; v3 = not(v2) #fde2e0",
              "After &lt;second&gt; (a.rules:2); v2 = icmp(v0, 1, \"eq\") #eceff4; v3 = icmp(v0, "
              "1, \"ne\") #d9f0e1"});
}

}  // namespace
}  // namespace graft::test
