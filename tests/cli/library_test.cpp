// The installed library, and the commands as functions, give what the program gives.
#include <doctest/doctest.h>
#include <fmt/ranges.h>
#include <graft/graft.h>

#include <filesystem>
#include <set>

#include "commands/commands.h"
#include "tests/cli/shell.h"

namespace graft::test {
namespace {

/// Returns the form of the result, or "" if the array refuses the kernel.
std::string check_agreement(const std::string& name, const std::string& array,
                            const std::vector<api::Argument>& arguments,
                            const std::string& as_json) {
  INFO(name, " on ", array);
  const Shell sh;
  const std::string path = data_path("cases/" + name + ".cfg.mlir");
  const std::string flags = " --json" + (array.empty() ? "" : " --arch " + array);
  const Reply compiled = sh("graft compile '" + path + "' -o out.mlir" + flags);
  api::Kernel kernel = api::Kernel::load(path);
  const std::string error = error_of([&] { kernel.compile({.arch_file = array}); });
  CHECK((compiled.code == 0 ? error == "no error" : contains(compiled.err, error)));
  if (compiled.code != 0) return "";
  CHECK(commands::compile({.input = path, .arch = array}).report.json() + '\n' == compiled.out);
  CHECK(kernel.text() == sh("cat out.mlir").out);
  CHECK((kernel.form() == api::Form::staged) == (compiled.json("form") == "\"staged\""));
  CHECK((kernel.form() == api::Form::placed) == (compiled.json("form") == "\"placed\""));
  const api::RunResult result = kernel.run(arguments);
  CHECK(std::to_string(result.steps) ==
        sh("graft run out.mlir --args '" + as_json + "'" + flags).json("cycles"));
  if (array == "staged" || array == "spatial")
    CHECK(api::Kernel::parse(kernel.text()).run(arguments).arguments == result.arguments);
  return compiled.json("form");
}

TEST_CASE("the library agrees with the command on every shipped array") {
  const std::vector<int64_t> numbers(20, 3);
  const std::string twice = fmt::format("[[{0}], [{0}]]", fmt::join(numbers, ","));
  std::set<std::string> arrays{""};
  for (const auto& file : std::filesystem::directory_iterator(source_path("arch/arrays"))) {
    arrays.insert(file.path().stem());
  }
  std::set<std::string> forms;
  for (const std::string& array : arrays) {
    CHECK(check_agreement("gcd/rotated", array, {12, 18}, "[12, 18]") != "");
    forms.insert(check_agreement("sibling_loops/top_tested", array, {numbers, numbers}, twice));
  }
  for (const char* form : {"\"mapped\"", "\"staged\"", "\"placed\""}) CHECK(forms.contains(form));
}

TEST_CASE("explain counts the firings that compile reports, also after passes on loops") {
  const Shell sh;
  const std::string fir = " $ROOT/examples/fir.c";
  REQUIRE(contains(sh("graft compile" + fir).out, "step_with_late_header x1"));
  CHECK(sh("graft explain --json --rule step_with_late_header" + fir).json("fired") == "1");
}

TEST_CASE("a report prints as text, JSON and CSV") {
  using commands::Report;
  const Report rows =
      Report::list(std::vector<std::string>{"=a,b", "c\nd"}, [](const std::string& name) {
        return Report::object(
                   {{"name", name}, {"ii", Report::or_null(name.size() - 3)}, {"why", "x\ny"}})
            .line("row", styled(commands::Style::bold, name.substr(0, 1)));
      });
  CHECK(
      rows.json() ==
      R"([{"name": "=a,b", "ii": 1, "why": "x\ny"}, {"name": "c\nd", "ii": null, "why": "x\ny"}])");
  CHECK(rows.text() == "  row      =\n  row      c\n");
  CHECK(contains(rows.text(true), "\x1b[1m=\x1b[0m"));
  CHECK(rows.csv() == "name,ii,why\n\"'=a,b\",1,x\nc?d,,x\n");
  CHECK(rows.table(1) == "name  ii  why\n=a,b   1  x\nc?d    -  x\n");
}

}  // namespace
}  // namespace graft::test
