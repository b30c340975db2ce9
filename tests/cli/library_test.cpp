// The installed library, and the commands as functions, give what the program gives.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <graft/graft.h>

#include <filesystem>

#include "commands/commands.h"
#include "tests/cli/shell.h"

namespace graft::test {
namespace {

TEST_CASE("the library agrees with the command on every shipped array") {
  const Shell sh;
  const std::string path = data_path("cases/sibling_loops/top_tested.cfg.mlir");
  const std::vector<api::Argument> arguments{std::vector<int64_t>(20, 3),
                                             std::vector<int64_t>(20, 0)};
  std::vector<std::string> arrays{""};
  for (const auto& file : std::filesystem::directory_iterator(source_path("arch/arrays"))) {
    arrays.push_back(file.path().stem());
  }
  for (const std::string& array : arrays) {
    INFO(array);
    const std::string flags = " --json" + (array.empty() ? "" : " --arch " + array);
    const Reply compiled =
        sh("graft compile $CASES/sibling_loops/top_tested.cfg.mlir -o out.mlir" + flags);
    REQUIRE_MESSAGE(compiled.code == 0, compiled.err);
    CHECK(commands::compile({.input = path, .arch = array}).report.json() + '\n' == compiled.out);

    api::Kernel kernel = api::Kernel::load(path);
    kernel.compile({.arch_file = array});
    CHECK(kernel.text() == sh("cat out.mlir").out);
    CHECK((kernel.form() == api::Form::staged) == (compiled.json("form") == "\"staged\""));
    CHECK((kernel.form() == api::Form::placed) == (array == "spatial"));
    const Reply ran = sh(fmt::format("graft run out.mlir --args '[[{}], [{}]]'{}",
                                     fmt::join(std::vector(20, 3), ","),
                                     fmt::join(std::vector(20, 0), ","), flags));
    CHECK(std::to_string(kernel.run(arguments).steps) == ran.json("cycles"));
    CHECK(api::Kernel::parse(kernel.text()).run(arguments).arguments ==
          kernel.run(arguments).arguments);
  }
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
