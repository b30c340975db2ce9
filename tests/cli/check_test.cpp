#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

TEST_CASE("check names the cause in each faulty rule file") {
  const Shell shell;
  for (const auto& [name, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"endless", "never reach a fixpoint"},
           {"example", "example 'difference' fails"},
           {"float_order", "not associative"},
           {"overflow", "wraps around"},
           {"shadowed", "can never fire"},
           {"typo", "did you mean 'grant_once'"},
           {"unbound", "'d' is never bound"},
           {"validity", "becomes valid in a round in which it was not"}}) {
    const Reply reply = shell(std::string("graft check $RULES/bad_") + name + ".rules");
    const std::string first_line = reply.err.substr(0, reply.err.find('\n'));
    INFO(reply.err);
    CHECK(reply.code == 1);
    CHECK(contains(first_line, cause));
  }
}

TEST_CASE("check rejects each mutant of a rule as unsound") {
  const Shell shell;
  for (const std::string name :
       {"count_down", "count_up", "diamond", "drops_order", "guarded", "never_negative",
        "rises_to_end", "small_index", "take_earlier_index", "up_to_and_with"}) {
    INFO(name);
    CHECK(shell("graft check $RULES/mutants/" + name + ".rules").failed(1, "is unsound"));
  }
}

TEST_CASE("a wrong rule in the conversion to steering form blames only itself") {
  const Shell shell;
  shell.write("wrong.rules",
              "import steering\nphase steering_convert {\n"
              "rule wrong { r = grant_predicate(%v, c) => r = with_bit(false_steer(v, c), c) } }");
  const Reply reply = shell(
      "cat $ROOT/patterns/steering{_prepare,_control,_convert,_cleanup,}.rules"
      " | sed '/^import steering/d; s/r = merge(ticks(xs...), x, y)/r = merge(ticks(xs...), y, "
      "x)/' > copy.rules; "
      "graft check copy.rules --effort 0.1");
  CHECK(reply.failed(1, "rule 'whole_join' is unsound"));
  CHECK(contains(reply.out, " 1 unsound"));
  CHECK(shell("graft check wrong.rules --effort 0.1").failed(1, "rule 'wrong' is unsound"));
}

TEST_CASE("check stops at Ctrl-C while the solver runs") {
  const Shell shell;
  shell.write("hard.rules",
              "phase p once { rule it { r = udiv(udiv(a : i64, #b), #c); if width(a) > 1 => r = "
              "udiv(udiv(a, #c), #b) } }");
  const Reply reply =
      shell("timeout --preserve-status -s INT -k 60 1 graft check hard.rules --effort 1000");
  CHECK(reply.code == 130);
  CHECK(reply.out == "");
}

TEST_CASE("check judges every file, as text or JSON, alike for any number of threads") {
  const Shell shell;
  CHECK(contains(shell("graft check $RULES/sub_mul.rules").out, "sub_mul  proved"));
  const std::string all = "graft check --json $RULES/*.rules";
  const Reply reply = shell(all);
  CHECK(reply.code == 1);
  CHECK(reply.json("ok") == "false");
  CHECK(contains(reply.out, "\"shadowed\""));
  CHECK(contains(reply.out, "\"unreadable\""));
  CHECK(shell(all + " -j 1").out == reply.out);
  CHECK(shell("graft check").failed(2, "needs a rule file"));
  CHECK(shell("graft check missing.rules").failed(1, "missing.rules"));
  CHECK(shell("graft check upgrade --require proved").failed(1, "is only tested"));
}

TEST_CASE("every shipped rule of the sets without loops is proved") {
  const Reply reply =
      Shell()("graft check constants tidy invariants gates speculate arithmetic --require proved");
  INFO(reply.err);
  CHECK(reply.code == 0);
}

TEST_CASE("explain names what fails, with its line in both files") {
  const Shell shell;
  const std::string fir = "graft explain $CASES/fir/rotated.predicate.mlir ";
  const std::string missed = shell(fir + "--rule sub_mul --rules $RULES/sub_mul.rules").out;
  CHECK(contains(missed, "did not fire"));
  CHECK(contains(missed, "rotated.predicate.mlir:31: at this mul"));
  CHECK(contains(missed, "sub_mul.rules:5:35: operand 1 of mul on line 31 is load on line 30"));
  CHECK(contains(missed, "no tile of mesh_4x4 has the unit for sub_mul"));
  CHECK(contains(shell(fir + "--rule load_indexed").out, "fired 2 times"));
  CHECK(shell(fir + "--rule load_indexed --json").json("fired") == "2");
  CHECK(contains(
      shell("graft explain $CASES/product_escapes/rotated.predicate.mlir --rule mul_add").out,
      "must be unshared, but has 3 uses"));
  CHECK(shell(fir + "--rule mul_ad").failed(1, "did you mean 'mul_add'"));
  CHECK(shell(fir + "--rule mul_add --ii").failed(2, "either"));
}

TEST_CASE("explain names the failed test of the alternative that comes nearest") {
  const Shell shell;
  shell.write("my.rules", R"(pattern part(a, b) = xor(a, b) | unshared mul(a, b)
    op mine(a, b, c) = add(mul(a, b), c)
    phase mine { rule mine { r = add(part(a, b), c) => r = mine(a, b, c) } }
    phase early on control_flow { rule early { r = mul(x, 77) => r = mul(77, x) } })");
  const std::string explain =
      "graft explain $CASES/product_escapes/rotated.cfg.mlir --rules my.rules --rule ";
  const Reply missed = shell(explain + "mine --json");
  CHECK_MESSAGE(contains(missed.json("reason"), "must be unshared"), missed.out, missed.err);
  CHECK(contains(shell(explain + "early").out, "where the rule needs an immediate"));
}

TEST_CASE("explain shows a false side condition, and the rule that came first") {
  const Shell shell;
  const std::string fir = "graft explain $CASES/fir/rotated.cfg.mlir --rules my.rules --rule mine";
  shell.write(
      "my.rules",
      "phase mine { rule mine { r = mul(a, b)\nif width(a) == 8 => r = mul_add(a, b, 0) } }");
  CHECK(contains(shell(fir).out, "my.rules:2:1: the side condition is false: width(a) is 32"));
  shell.write("my.rules",
              "phase late after arithmetic { rule mine { r = load(gep(p, i)) => r = "
              "load_indexed(p, i) } }");
  CHECK(contains(shell(fir).out, "rule 'load_indexed' (patterns/arithmetic.rules"));
}

}  // namespace
}  // namespace graft::test
