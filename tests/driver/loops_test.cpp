// Every kind of counted loop becomes a loop_control, and those that only look like one do not.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>

#include "driver/compile.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

enum class Shape : uint8_t { top, bottom, guarded };
enum class Bound : uint8_t { constant, argument, memory };

/// `for (i = start; i TEST end; i += step) sum += i; return sum + 1000 * i;`
struct Loop {
  std::string test;
  int start = 0;
  int end = 0;
  int step = 1;
  int trips = 0;

  int64_t result() const {
    return trips * start + step * trips * (trips - 1) / 2 + 1000 * (start + trips * step);
  }
};

struct Spelling {
  Shape shape = Shape::top;
  Bound bound = Bound::constant;
  std::string type = "i32";
  bool mirrored = false;  // `end > i`
  bool inverted = false;  // it tests whether to stop
};

std::string other_test(const std::string& test, bool mirrored, bool inverted) {
  static const std::map<std::string, std::string> kMirror{
      {"lt", "gt"}, {"gt", "lt"}, {"le", "ge"}, {"ge", "le"}, {"ne", "ne"}};
  static const std::map<std::string, std::string> kInverse{
      {"lt", "ge"}, {"ge", "lt"}, {"le", "gt"}, {"gt", "le"}, {"ne", "eq"}};
  std::string relation = test.substr(test.size() - 2);
  if (mirrored) relation = kMirror.at(relation);
  if (inverted) relation = kInverse.at(relation);
  return test.substr(0, test.size() - 2) + relation;
}

Graph graph_for(const Loop& loop, const Spelling& spelling) {
  const std::string& t = spelling.type;
  const auto constant = [&](const char* name, int value) {
    return fmt::format("%{0} = \"neura.constant\"() <{{value = {1} : {2}}}> : () -> {2}\n", name,
                       value, t);
  };
  const auto op = [&](const char* name, const char* kind, const char* operands) {
    return fmt::format("%{0} = \"neura.{1}\"({2}) : ({3}, {3}) -> {3}\n", name, kind, operands, t);
  };
  const std::string end = spelling.bound == Bound::argument ? "n" : "end";
  const auto jump = [&](const std::string& i, const char* sum, const char* block) {
    return fmt::format("%{0}, %{1} : {2}, {2} to ^{3}", i, sum, t, block);
  };
  const auto branch = [&](const std::string& i, const char* sum) {
    return fmt::format(
        "%c{0} = \"neura.icmp\"(%{1}, %{2}) <{{cmpType = \"{3}\"}}> : ({4}, {4}) -> i1\n"
        "neura.cond_br %c{0} : i1 then {5} else {6}\n",
        i, spelling.mirrored ? end : i, spelling.mirrored ? i : end,
        other_test(loop.test, spelling.mirrored, spelling.inverted), t,
        jump(i, sum, spelling.inverted ? "exit" : "body"),
        jump(i, sum, spelling.inverted ? "body" : "exit"));
  };
  const auto label = [&](const char* block, const char* i, const char* sum) {
    return fmt::format("^{0}(%{1}: {3}, %{2}: {3}):\n", block, i, sum, t);
  };
  const bool top = spelling.shape == Shape::top;
  std::string text = constant("zero", 0) + constant("start", loop.start) +
                     constant("step", loop.step) + constant("thousand", 1000);
  text += spelling.bound == Bound::memory ? "%end = \"neura.load\"(%p) : (!llvm.ptr) -> " + t + "\n"
                                          : constant("end", loop.end);
  text += spelling.shape == Shape::guarded
              ? branch("start", "zero")
              : "neura.br " + jump("start", "zero", top ? "head" : "body") + "\n";
  if (top) text += label("head", "h", "hs") + branch("h", "hs");
  text += label("body", "i", "s") + op("sum", "add", "%s, %i") + op("next", "add", "%i, %step");
  text += top ? "neura.br " + jump("next", "sum", "head") + "\n" : branch("next", "sum");
  text += label("exit", "last", "total") + op("scaled", "mul", "%last, %thousand") +
          op("r", "add", "%scaled, %total") + "\"neura.return\"(%r) : (" + t + ") -> ()";
  return function_of(fmt::format("(%n: {0}, %p: !llvm.ptr) -> {0}", t), text);
}

Compiled compiled(const Graph& graph, Target target, std::vector<Run> runs) {
  static const Rulebook rules;
  return compile(graph, rules, default_array(), {.target = target, .runs = std::move(runs)});
}

void check_loop(const Loop& loop, const Spelling& spelling, int loop_controls) {
  INFO("i = ", loop.start, "; i ", loop.test, " ", loop.end, "; i += ", loop.step, "; shape ",
       static_cast<int>(spelling.shape), ", bound ", static_cast<int>(spelling.bound), ", ",
       spelling.type, ", mirrored ", spelling.mirrored, ", inverted ", spelling.inverted);
  const std::string arguments = fmt::format("[{0}, [{0}]]", loop.end);
  const Graph graph = compiled(graph_for(loop, spelling), Target::predicate,
                               {{parse_arguments({"args", arguments})}})
                          .program.graph();
  CHECK(count_of(graph, "loop_control") == loop_controls);
  CHECK(result_of(graph, arguments) == loop.result());
}

Compiled compiled_case(const std::string& name, Target target) {
  const std::string path = data_path("cases/" + name + ".mlir");
  return compiled(read_module(read_source(path)).functions[0].graph, target,
                  read_runs(runs_beside(path)));
}

}  // namespace

TEST_CASE("a loop with constant bounds fuses however it is spelled") {
  const std::vector<Loop> loops{{"slt", 0, 8, 1, 8},  {"slt", -3, 8, 3, 4}, {"sle", 1, 9, 2, 5},
                                {"ne", 2, 7, 1, 5},   {"ne", 0, 12, 4, 3},  {"ult", 0, 9, 2, 5},
                                {"ule", 0, 4, 1, 5},  {"sgt", 9, 0, -1, 9}, {"sgt", 9, -4, -5, 3},
                                {"sge", 6, 0, -2, 4}, {"ne", 5, 0, -1, 5},  {"ne", 9, 0, -3, 3},
                                {"ugt", 7, 0, -1, 7}, {"uge", 7, 2, -2, 3}};
  for (const Loop& loop : loops) {
    for (const Shape shape : {Shape::top, Shape::bottom, Shape::guarded}) {
      for (int way = 0; way < 4; ++way) {
        check_loop(loop,
                   {shape, Bound::constant, way % 3 == 0 ? "i32" : "i64", way % 2 == 1, way >= 2},
                   1);
      }
    }
  }
}

TEST_CASE("a loop whose bound is an argument or comes from memory fuses, and may make no trips") {
  const std::vector<Loop> loops{{"slt", 0, 8, 1, 8},  {"slt", 0, -2, 1, 0}, {"slt", 1, 9, 3, 3},
                                {"sle", 0, 4, 1, 5},  {"sle", 3, 2, 2, 0},  {"sgt", 9, 2, -2, 4},
                                {"sge", 9, 7, -1, 3}, {"sge", 9, 10, -1, 0}};
  for (const Loop& loop : loops) {
    for (const Bound bound : {Bound::argument, Bound::memory}) {
      check_loop(loop, {Shape::top, bound, "i32"}, 1);
      check_loop(loop, {Shape::guarded, bound, "i64", true, true}, 1);
      if (loop.trips > 0) check_loop(loop, {Shape::bottom, bound, "i32", false, true}, 1);
    }
  }
}

TEST_CASE("a loop is left alone where a signed count could differ from its test") {
  // The end might be stepped over.
  check_loop({"ne", 0, 6, 2, 3}, {.bound = Bound::argument}, 0);
  // As unsigned numbers, these cross from the largest to zero.
  check_loop({"ugt", -3, 5, 1, 3}, {}, 0);
  check_loop({"ult", 3, 9, -1, 4}, {}, 0);
}

TEST_CASE("a loop that steps by one until it meets an unknown end fuses") {
  for (const Loop& loop : {Loop{"ne", 0, 6, 1, 6}, {"ne", 4, -3, -1, 7}, {"ne", -9, -8, 1, 1}}) {
    for (const Shape shape : {Shape::top, Shape::bottom, Shape::guarded}) {
      for (const Bound bound : {Bound::argument, Bound::memory})
        check_loop(loop, {shape, bound}, 1);
    }
  }
}

TEST_CASE("an unsigned test fuses even where a side can be negative as a signed number") {
  check_loop({"ult", 0, 6, 1, 6}, {.bound = Bound::argument}, 1);
  check_loop({"ugt", -1, -5, -1, 4}, {.bound = Bound::argument}, 1);
}

TEST_CASE("loops fuse at every level of a nest, with outer bounds and with early exits") {
  const std::map<std::string, int> loops_in{{"gemm", 3},
                                            {"triangular", 2},
                                            {"spmv", 2},
                                            {"find_first", 1},
                                            {"leave_both_loops", 2},
                                            {"index_after_loop", 1},
                                            {"sibling_loops", 3},
                                            {"count_down", 1},
                                            {"inclusive_bound", 1},
                                            {"strided", 1},
                                            {"gcd", 0},
                                            {"collatz", 0}};
  for (const auto& entry : loops_in) {
    for (const char* form : {"/top_tested.cfg", "/rotated.cfg", "/top_tested.predicate"}) {
      const std::string name = entry.first + form;
      CHECK_MESSAGE(count_of(compiled_case(name, Target::predicate).program.graph(),
                             "loop_control") == entry.second,
                    name);
    }
  }
}

TEST_CASE("plain loops reach II 1, reductions 2 and gemv 4") {
  const std::map<std::string, int> aims{{"vector_add/top_tested", 1}, {"vector_add/rotated", 1},
                                        {"memref_scale/affine", 1},   {"fir/top_tested", 2},
                                        {"fir/rotated", 2},           {"float_dot/top_tested", 2},
                                        {"float_dot/rotated", 2},     {"memref_count/affine", 2},
                                        {"gemv/top_tested", 4},       {"gemv/rotated", 4}};
  for (const auto& aim : aims) {
    const Compiled result = compiled_case(aim.first + ".cfg", Target::mapped);
    CHECK_MESSAGE(result.program.ii() <= aim.second, aim.first);
  }
}

}  // namespace graft::test
