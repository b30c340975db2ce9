#include <doctest/doctest.h>

#include "dialect/module.h"
#include "frontend/tools.h"
#include "tests/support/fixtures.h"
#include "tests/support/loop_kernel.h"
#include "view/dot.h"
#include "view/infer_array.h"
#include "view/page.h"

using namespace graft;
using namespace graft::test;
using namespace graft::view;

namespace {

Function function_of(const std::string& relative) {
  return read_module(read_source(data_path(relative))).functions.front();
}

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

std::string page_of(const Function& function) {
  std::string warning;
  std::string page =
      to_html(function.graph, {&*function.mapping, critical_recurrence(function.graph)},
              default_array(), warning);
  CHECK(warning == "");
  return page;
}

}  // namespace

TEST_CASE("DOT marks back edges, the critical recurrence and fused ops") {
  const Graph fir = function_of("cases/fir/rotated.folded.mlir").graph;
  const std::string dot = to_dot(fir, {nullptr, critical_recurrence(fir)});
  CHECK(occurrences(dot, "tooltip") == 17);
  CHECK(occurrences(dot, "style=dashed") == 2);
  CHECK(occurrences(dot, "#d92d20") == 10);  // five ops and five wires
  CHECK(contains(dot, "label=\"icmp eq _, 32\""));
  CHECK_FALSE(contains(dot, "peripheries"));
  CHECK(contains(to_dot(random_loop_kernel(1, 8)),
                 "loop_control increment _, 0, 6, 1\", fillcolor=\"#e6d9fb\", peripheries=2"));
}

TEST_CASE("in control flow only the branches that close a loop are back edges") {
  const std::string dot = to_dot(function_of("cases/fir/top_tested.cfg.mlir").graph);
  CHECK(occurrences(dot, "subgraph cluster") == 4);
  CHECK(occurrences(dot, "\", style=dashed") == 1);
}

TEST_CASE("ops are grouped by their innermost loop") {
  const auto loops_of = [](const std::string& file, Op op) {
    const Graph graph = function_of(file).graph;
    const std::vector<int> groups = loop_groups(graph);
    std::vector<int> found;
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].op == op) found.push_back(groups[id]);
    }
    std::sort(found.begin(), found.end());
    return found;
  };
  CHECK(loops_of("cases/gemm/rotated.folded.mlir", Op::icmp) == std::vector{1, 2, 3});
  CHECK(loops_of("cases/gemm/rotated.folded.mlir", Op::return_void) == std::vector{0});
  CHECK(loops_of("forms/histogram.steering.mlir", Op::load_indexed) == std::vector{1, 1});
  CHECK(loops_of("forms/histogram.steering.mlir", Op::return_void) == std::vector{0});
}

TEST_CASE("the plot joins only the designs that no other beats") {
  const std::vector<DesignPoint> points{
      {"<base>", 100, 1}, {"worse", 120, 1.1}, {"better", 150, 0.5}};
  const std::string page = plot_page("t", points);
  CHECK(occurrences(page, "<tr class=\"best\"") == 2);
  CHECK(contains(page, "<tr class=\"beaten\"><td>2</td><th>worse</th>"));
  CHECK(contains(page, "&#60;base&#62;"));
  CHECK(occurrences(plot_page("t", {}), "<tr class=") == 0);
  CHECK(contains(plot_page("t", points, true), "Time against area"));
}

TEST_CASE("Graphviz draws every op of every form") {
  for (const char* file : {"cases/gemm/rotated.cfg.mlir", "forms/triangular.predicate.mlir",
                           "forms/histogram.steering.mlir", "forms/fir.mapped.mlir"}) {
    CAPTURE(file);
    const Function function = function_of(file);
    const std::string svg =
        to_svg(function.graph, {function.mapping ? &*function.mapping : nullptr});
    for (NodeId id = 0; id < function.graph.size(); ++id) {
      if (!is_wiring(function.graph[id].op))
        CHECK(contains(svg, "id=\"n" + std::to_string(id) + '"'));
    }
  }
}

TEST_CASE("a graph that is too large to lay out is refused at once") {
  CHECK(contains(error_of([] { to_svg(random_loop_kernel(1, 2000)); }), "2000 ops are too many"));
}

TEST_CASE("names stay text") {
  Graph graph = random_loop_kernel(1, 8);
  graph.name = "a\"]; <b>&lt;\\N\n\xff\xc3\xa9";
  CHECK(contains(to_svg(graph), ">a&quot;]; &lt;b&gt;&amp;lt;\\N??\xc3\xa9: 8 ops"));
  CHECK(escape_markup("<'&\">") == "&#60;&#39;&#38;&#34;&#62;");
}

TEST_CASE("the array of a mapping is inferred from its routes") {
  const Graph graph = function_of("cases/gemm/rotated.folded.mlir").graph;
  for (const char* name : {"mesh_4x4", "mesh_2x2", "king_4x4", "sparse_4x4"}) {
    CAPTURE(name);
    Array array =
        read_array(read_source(data_path(std::string("arch/") + name + ".yaml")), *graph.ops);
    array.latencies = read_latencies({"l", "load: 2"}, *graph.ops);
    const std::optional<Array> inferred = infer_array(graph, map_graph(graph, array).mapping);
    REQUIRE(inferred.has_value());
    CHECK(inferred->links == array.links);
    CHECK(inferred->latencies.of(*OpTable::shipped(), Op::load) == 2);
  }
  Function fir = function_of("forms/fir.mapped.mlir");
  fir.mapping->routes[0].hops[0].id = 999;
  CHECK_FALSE(infer_array(fir.graph, *fir.mapping).has_value());
}

TEST_CASE("the page loads nothing from elsewhere") {
  const std::string page = page_of(function_of("forms/fir.mapped.mlir"));
  for (const char* reference : {"src=", "href=", "@import", "url(http"})
    CHECK_FALSE(contains(page, reference));
  CHECK(occurrences(page, "class=\"tile\"") == 16);
  CHECK(occurrences(page, "class=\"link\"") == 48);
}
