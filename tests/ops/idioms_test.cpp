#include <regex>

#include "engine/graph/netlist.h"
#include "support/random.h"
#include "tests/ops/units.h"

namespace graft::test {

TEST_CASE("each way to write an idiom in C becomes its unit") {
  const RuleSet rules =
      load_rules(std::vector<std::string>{"constants", source_path("tests/ops/idiom_units.rules")});
  const std::string path = source_path("tests/ops/spellings.c");
  const std::string text = read_source(path).text;
  const std::regex function(R"(([a-z]+)_\d(?=\())");
  Random random(1);
  int seen = 0;
  for (std::sregex_iterator at(text.begin(), text.end(), function), end; at != end; ++at, ++seen) {
    const Graph before =
        load_input(path, {.ops = rules.ops, .function = at->str()}).functions.at(0).graph;
    Graph after = before;
    rewrite(after, rules);
    INFO(at->str(), "\n", netlist_text(after));
    CHECK(count_of(after, at->str(1)) == 1);
    CHECK(count_of(after, "sel") == 0);
    for (int i = 0; i < 20; ++i) {
      const std::string arguments =
          "[" + std::to_string(random.below(256)) + ", " + std::to_string(random.below(256)) + "]";
      CHECK(answer(after, arguments) == answer(before, arguments));
    }
  }
  CHECK(seen > 30);
}

}  // namespace graft::test
