#include "flow/passes.h"

#include <doctest/doctest.h>

#include "engine/graph/netlist.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

const std::string kEntry = R"(
  %zero = "neura.constant"() <{value = 0 : i32}> : () -> i32
  %one = "neura.constant"() <{value = 1 : i32}> : () -> i32
  %c = "neura.icmp"(%n, %zero) <{cmpType = "sgt"}> : (i32, i32) -> i1
)";

Graph control_flow(const std::string& rest) {
  return function_of("(%n: i32, %p: !llvm.ptr) -> i32", kEntry + rest);
}

/// Checks, for each way of ending rounds, what is returned and left in `p[0]`, which starts as 7.
void check_lowered(const Graph& input, int n, int returned, int stored = 7) {
  for (const RoundEnds ends :
       {RoundEnds::at_back_edges, RoundEnds::at_loop_headers, RoundEnds::at_loop_joins}) {
    const Graph graph = lower_control_flow(input, ends);
    const Outcome outcome = outcome_of(graph, "[" + std::to_string(n) + ", [7]]");
    CHECK(count_of(graph, "return_value") == 1);
    CHECK(outcome.returned.value().integer() == returned);
    CHECK(outcome.arguments[1].values[0].integer() == stored);
  }
}

std::string refusal(const std::string& rest) {
  return error_of([&] { lower_control_flow(control_flow(rest)); });
}

}  // namespace

TEST_CASE("both arms of a branch may go to one block") {
  const Graph graph = control_flow(R"(
    neura.cond_br %c : i1 then %one : i32 to ^join else %n : i32 to ^join
  ^join(%r: i32):
    "neura.return"(%r) : (i32) -> ())");
  check_lowered(graph, 5, 1);
  check_lowered(graph, -5, -5);
}

TEST_CASE("a store or a division of constants and arguments acts only where its block runs") {
  const Graph graph = control_flow(R"(
    neura.cond_br %c : i1 then to ^work else to ^skip
  ^work:
    %q = "neura.div"(%one, %n) : (i32, i32) -> i32
    "neura.store"(%one, %p) : (i32, !llvm.ptr) -> ()
    "neura.return"(%q) : (i32) -> ()
  ^skip:
    "neura.return"(%zero) : (i32) -> ())");
  check_lowered(graph, 1, 1, 1);
  check_lowered(graph, 0, 0);
}

TEST_CASE("an unreachable block is dropped") {
  const Graph graph = control_flow(R"(
    neura.br %n : i32 to ^end
  ^lost:
    "neura.store"(%one, %p) : (i32, !llvm.ptr) -> ()
    neura.br %one : i32 to ^end
  ^end(%r: i32):
    "neura.return"(%r) : (i32) -> ())");
  CHECK(count_of(lower_control_flow(graph), "store") == 0);
  check_lowered(graph, 3, 3);
}

TEST_CASE("a loop with two entries lowers the same for every order of its blocks") {
  std::vector<std::string> blocks{R"(
  ^a(%i: i32):
    %j = "neura.add"(%i, %one) : (i32, i32) -> i32
    neura.br %j : i32 to ^b)",
                                  R"(
  ^b(%k: i32):
    %l = "neura.add"(%k, %k) : (i32, i32) -> i32
    %m = "neura.load"(%p) : (!llvm.ptr) -> i32
    %go = "neura.icmp"(%l, %m) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %go : i1 then %l : i32 to ^a else to ^end)",
                                  R"(
  ^end:
    "neura.return"(%l) : (i32) -> ())"};
  std::string first;
  do {
    const Graph graph =
        control_flow("neura.cond_br %c : i1 then %n : i32 to ^a else %zero : i32 to ^b" +
                     blocks[0] + blocks[1] + blocks[2]);
    check_lowered(graph, 1, 10);
    check_lowered(graph, 0, 14);
    const std::string text = netlist_text(lower_control_flow(graph));
    if (first.empty()) first = text;
    CHECK(text == first);
  } while (std::next_permutation(blocks.begin(), blocks.end()));
}

TEST_CASE("constants and arguments are not carried around a loop") {
  const Graph graph = control_flow(R"(
    %end = "neura.add"(%n, %n) : (i32, i32) -> i32
    neura.br %zero : i32 to ^loop
  ^loop(%i: i32):
    %j = "neura.add"(%i, %one) : (i32, i32) -> i32
    %go = "neura.icmp"(%j, %end) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %go : i1 then %j : i32 to ^loop else to ^exit
  ^exit:
    "neura.return"(%j) : (i32) -> ())");
  CHECK(count_of(lower_control_flow(graph), "prev") == 1);
  check_lowered(graph, 4, 8);
}

TEST_CASE("control flow without a meaning is refused") {
  CHECK(contains(refusal("neura.br to ^spin\n^spin:\n neura.br to ^spin"),
                 "no return can be reached in f"));
  CHECK(contains(refusal(R"(
    neura.cond_br %c : i1 then to ^maybe else to ^end
  ^maybe:
    %v = "neura.load"(%p) : (!llvm.ptr) -> i32
    neura.br to ^end
  ^end:
    "neura.return"(%v) : (i32) -> ())"),
                 "which may not have run before it"));
}

}  // namespace graft::test
