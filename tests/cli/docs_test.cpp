#include <doctest/doctest.h>

#include <filesystem>
#include <sstream>

#include "engine/support/source.h"
#include "tests/cli/shell.h"

namespace graft::test {
namespace {

/// The text of each block that is fenced with this word.
std::vector<std::string> blocks_of(const std::string& path, const std::string& word) {
  const std::string text = read_source(path).text;
  const std::string fence = "```" + word + "\n";
  std::vector<std::string> blocks;
  for (size_t at = 0; (at = text.find(fence, at)) != std::string::npos;) {
    at += fence.size();
    blocks.push_back(text.substr(at, text.find("```", at) - at));
  }
  return blocks;
}

TEST_CASE("each rule file in the docs passes the check") {
  const Shell shell;
  size_t count = 0;
  for (const char* folder : {".", "docs"}) {
    for (const auto& page : std::filesystem::directory_iterator(source_path(folder))) {
      if (page.path().extension() != ".md") continue;
      for (const std::string& block : blocks_of(page.path(), "rules")) {
        shell.write("shown.rules", block);
        const Reply reply = shell("graft check --require tested shown.rules");
        INFO(page.path().string(), "\n", reply.err);
        CHECK(reply.code == 0);
        ++count;
      }
    }
  }
  CHECK(count > 0);
}

TEST_CASE("the tutorial's commands print what it shows") {
  const Shell shell;
  REQUIRE(shell("cp $ROOT/examples/s* .").code == 0);
  const std::string page = source_path("docs/tutorial.md");
  CHECK(blocks_of(page, "rules").at(0) == read_source(source_path("examples/sub_mul.rules")).text);
  for (const std::string& block : blocks_of(page, "console")) {
    std::istringstream lines(block);
    Reply reply;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("$ ")) {
        reply = shell(line.substr(2));
        INFO(line, "\n", reply.err);
        CHECK(reply.code == (contains(block, "\nerror: ") && line.starts_with("$ graft") ? 1 : 0));
      } else {
        INFO(line, "\nis not in\n", reply.err, reply.out);
        CHECK(contains(reply.err + reply.out, line.substr(0, line.find("..."))));
      }
    }
  }
}

}  // namespace
}  // namespace graft::test
