#include <doctest/doctest.h>

#include "driver/compile.h"
#include "tests/frontend/scratch.h"
#include "tests/support/netlists.h"

namespace graft::test {
namespace {

Rulebook with_pipeline(const std::string& text, const std::string& user_rules = "") {
  const Scratch scratch;
  scratch.write("mine.rules", one_rule("r = mul(a, b) => r = sub(0, mul_add(sub(0, a), b, 0))"));
  std::vector<std::string> names;
  if (!user_rules.empty()) names.push_back(scratch.write("user.rules", user_rules));
  return Rulebook(names, true, scratch.write("my.pipeline", text));
}

Graph fused_fir(const Rulebook& rules) {
  const Module fir = read_module(read_source(data_path("cases/fir/top_tested.cfg.mlir")));
  return compile(fir.functions[0].graph, rules, default_array(), {Target::predicate})
      .program.graph();
}

}  // namespace

TEST_CASE("a pipeline says which sets run, and in which order") {
  const Graph no_loops = fused_fir(with_pipeline("fuse constants arithmetic"));
  CHECK(count_of(no_loops, "mul_add") == 1);
  CHECK(count_of(no_loops, "loop_control") == 0);
  CHECK(count_of(fused_fir(with_pipeline("")), "mul_add") == 0);
  CHECK(count_of(fused_fir(with_pipeline("fuse arithmetic mine.rules")), "sub") == 0);
  CHECK(count_of(fused_fir(with_pipeline("fuse mine.rules arithmetic")), "sub") == 2);
  const Rulebook reordered = with_pipeline("fuse loops tidy");
  CHECK(reordered.fusions().phases.back().name == "tidy");
}

TEST_CASE("a variant leaves sets out, but not those that the user's rules ask for") {
  const std::string text = "fuse constants loops\nto predicate\nwithout loops";
  CHECK(count_of(fused_fir(with_pipeline(text)), "loop_control") == 0);
  CHECK(count_of(fused_fir(with_pipeline("fuse constants", "import loops")), "loop_control") == 1);
}

TEST_CASE("a pipeline can be saved in any usual way") {
  const Rulebook rules =
      with_pipeline("\xEF\xBB\xBF// mine\r\nfuse constants // first\r\n\tloops\r\n\r\nto mapped");
  CHECK(rules.fusion_sets() == std::vector<std::string>{"constants", "loops"});
  CHECK(with_pipeline("// mine\rfuse constants\r loops\rto mapped\r").fusion_sets() ==
        rules.fusion_sets());
}

TEST_CASE("a fault in a pipeline is named at its place") {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"fuze tidy", "my.pipeline:1:1: 'fuze' is not a line of a pipeline"},
           {"fuse tidy\n lops", "my.pipeline:2:2: 'lops' is neither a file nor a shipped rule set"},
           {"fuse tidy tidy", "a set can run only once"},
           {"fuse gone.rules", "there is no file"},
           {"fuse tidy\nfuse gates", "given twice"},
           {"without tidy", "must follow a line such as 'to mapped'"},
           {"to mapped\nfuse tidy", "before the first 'to'"},
           {"to maped", "did you mean 'mapped'?"},
           {"fuse tidy\nto mapped\nwithout gates", "'gates' is not a set of 'fuse'"},
           {"to mapped\nrounds back_edges |", "must follow"},
           {"to mapped\nrounds back_edges loop_joins", "each alternative here is one word"},
           {"to mapped\nloops unknot", "'unknot' is not a pass on loops"},
           {"plan unroll (hoist", "a bracket is still open"},
           {"prepare (hoist)", "a pass must stand before the bracket"},
           {"cut hoist)", "my.pipeline:1:10: no bracket is open"},
           {"to mapped\nimprove many", "expected one whole number"},
           {"fuse tidy\nchoose savings then not_nit", "did you mean 'not_not'?"}}) {
    const std::string error = error_of([&written = text] { with_pipeline(written); });
    CHECK_MESSAGE(contains(error, message), error);
  }
}

}  // namespace graft::test
