// The reader does not parse a line that is like an earlier one. That must never show.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "support/random.h"
#include "tests/dialect/texts.h"
#include "tests/support/different_lines.h"
#include "tests/support/threads.h"

namespace graft::test {
namespace {

/// The functions as they are written again with the line of each node, or else the fault.
std::string reading_of(const std::string& text) {
  std::string written;
  const std::string fault = error_of([&] {
    for (Function& function : module_of(text).functions) {
      for (const Node& node : function.graph.nodes) written += std::to_string(node.line) + ' ';
      legalize(function.graph);
      written += to_text(function.graph);
    }
  });
  return fault == "no error" ? written : fault.substr(0, fault.find('\n'));
}

const std::string kStart = R"(%0 = "neura.constant"() <{value = 1 : i32}> : () -> $i32
%1 = "neura.constant"() <{value = 1 : i64}> : () -> $i64
%2 = "neura.add"(%0, %0) : ($i32, $i32) -> $i32
)";
const std::string kEnd = "\nneura.return_value %2 : $i32\nneura.yield";

std::string fault_after(const std::string& lines) {
  return fault_in(predicate(kStart + lines + kEnd));
}

}  // namespace

TEST_CASE("a line like an earlier one gets its own operands and line") {
  const Graph graph =
      graph_of(predicate(kStart + R"(%3 = "neura.add"(%2, %0) : ($i32, $i32) -> $i32)" + kEnd));
  CHECK(graph.operand(3, 0) == Value::wire(2));
  CHECK(graph.operand(3, 1) == Value::wire(0));
  CHECK(graph[3].line == 5);
}

TEST_CASE("a line like an earlier one is still checked") {
  CHECK(fault_after(R"(%3 = "neura.add"(%0, %1) : ($i32, $i32) -> $i32)") ==
        "g.mlir:5:22: %1 is i64, but is used as i32");
  CHECK(fault_after(R"(%3 = "neura.add"(%0, %9) : ($i32, $i32) -> $i32)") ==
        "g.mlir:5:22: %9 is not defined");
  CHECK(fault_after(R"(%2 = "neura.add"(%0, %0) : ($i32, $i32) -> $i32)") ==
        "g.mlir:5:1: %2 is defined twice");
  CHECK(fault_after(R"("neura.yield"() : () -> ()
%3 = "neura.add"(%0, %0) : ($i32, $i32) -> $i32)") ==
        "g.mlir:6:7: neura.add comes after neura.yield, which ends the graph");
}

TEST_CASE("an op can go on after a line like an earlier one") {
  const std::string lines = R"(%3 = "neura.add"(%0, %2) : ($i32, $i32) -> $i32
  loc("here")
%4 = "neura.add"(%0, %3) : ($i32, $i32) -> $i32)";
  const Graph graph = graph_of(predicate(kStart + lines + kEnd));
  CHECK(graph.kept[graph[3].kept].location == R"(loc("here"))");
  CHECK(graph[4].kept == 0);
}

TEST_CASE("a second op on a line is read each time") {
  const std::string second = R"( %9 = "neura.constant"() <{value = 5 : i32}> : () -> $i32)";
  const std::string first = R"( = "neura.add"(%0, %2) : ($i32, $i32) -> $i32)";
  CHECK(contains(fault_after("%3" + first + second + "\n%4" + first + second),
                 "%9 is defined twice"));
}

TEST_CASE("lines that other threads cut ahead read as they do on one thread") {
  constexpr int kLast = 15'000;  // twenty parts of text
  std::string lines;
  for (int n = 3; n <= kLast; ++n) {
    // Some shapes come only late, and some lines are no statements, or only the start of one.
    lines += fmt::format(R"(%{} = "neura.add"(%{}) {{rhs_value = {} : i32}} : ($i32) -> $i32)", n,
                         n == 3 ? 2 : n - 1, n / 100);
    lines += n % 7 == 0    ? "\r\n\n"
             : n % 11 == 0 ? "\n// %1 = \"neura.add\"(%0, %0)\n"
             : n % 13 == 0 ? "\n  loc(\"below\")\n"
                           : fmt::format(" loc(\"k.c\":{}:1)\n", n);
  }
  const std::string text = predicate(kStart + lines + kEnd);
  const auto on = [](int threads, const std::string& given) {
    return on_threads(threads, [&] { return reading_of(given); });
  };
  CHECK((on(4, text) == on(1, text)));
  const std::string written = on_threads(4, [&] { return rewritten(text); });
  CHECK((written == on_threads(1, [&] { return rewritten(text); })));
  CHECK(contains(written, R"(loc("k.c":14999:1))"));
  for (const auto& [to, fault] : {std::pair("(%1)", "%1 is i64, but is used as i32"),
                                  std::pair("(%x)", "%x is not defined")}) {
    const std::string damaged = replaced(text, "(%14000)", to);
    CHECK(contains(on(4, damaged), fault));
    CHECK(on(4, damaged) == on(1, damaged));
  }
  CHECK(contains(on(4, text.substr(0, text.find("%14000 ="))), "the file ends here"));
}

TEST_CASE("files, whole or damaged, read as they do when no two lines are alike") {
  Random random(8);
  std::vector<std::string> paths = case_files("gemv/top_tested.cfg.mlir");
  for (const char* name :
       {"triangular.predicate.mlir", "histogram.steering.mlir", "spellings.mlir"}) {
    paths.push_back(data_path(std::string("forms/") + name));
  }
  for (const std::string& path : paths) {
    const std::string text = read_source(path).text;
    REQUIRE(contains(reading_of(text), "func.func"));
    for (int round = 0; round < 200; ++round) {
      std::string damaged = text;
      if (round % 2 == 1) {
        damaged[text.find_first_of("0123456789}", random.below(text.rfind('}')))] =
            static_cast<char>('0' + random.below(10));
      } else if (round > 0) {
        damaged.insert(text.find_first_of(" }", random.below(text.rfind('}'))), "\n");
      }
      CAPTURE(damaged);
      CHECK(reading_of(damaged) == reading_of(with_different_lines(damaged)));
    }
  }
}

}  // namespace graft::test
