#include <doctest/doctest.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <filesystem>
#include <regex>
#include <sstream>

#include "support/source.h"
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

std::vector<std::string> pages() {
  std::vector<std::string> paths{source_path("README.md")};
  for (const auto& entry : std::filesystem::directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

/// A synopsis has brackets, or a placeholder in capitals.
bool is_synopsis(const std::string& command) {
  static const std::regex quoted("'[^']*'");
  static const std::regex placeholder(R"([\[(]| [A-Z]+([ .]|$))");
  return std::regex_search(std::regex_replace(command, quoted, "q"), placeholder);
}

void check_flags(const Shell& shell, const std::string& synopsis) {
  static const std::regex flag("--[a-z-]+");
  const std::string help = shell(synopsis.substr(0, synopsis.find(' ', 6)) + " --help").out;
  CHECK(contains(help, "[OPTIONS]"));
  for (std::sregex_iterator found(synopsis.begin(), synopsis.end(), flag), end; found != end;
       ++found) {
    CHECK_MESSAGE(contains(help, found->str()), found->str());
  }
}

/// Runs the commands of `console` blocks, which must print the lines below them, and the indented
/// commands, which must succeed. Returns how many there were.
size_t run_page(const std::string& path) {
  const Shell shell;
  REQUIRE(shell("cp -r $ROOT/examples/. .").code == 0);
  const std::string text = read_source(path).text;
  std::istringstream lines(text);
  size_t count = 0;
  bool is_console = false;
  Reply reply;
  for (std::string line; std::getline(lines, line);) {
    INFO(path, ": ", line);
    if (line.starts_with("```")) {
      is_console = line == "```console";
    } else if (is_console && !line.starts_with("$ ")) {
      CHECK_MESSAGE(contains(reply.err + reply.out, line.substr(0, line.find("..."))), reply.err,
                    reply.out);
    } else if (is_console || line.starts_with("    graft ")) {
      std::string command = line.substr(is_console ? 2 : 4);
      while (line.ends_with('\\') && std::getline(lines, line)) command += '\n' + line;
      ++count;
      if (!is_console && is_synopsis(command)) {
        check_flags(shell, command);
        continue;
      }
      const std::string_view rest =
          std::string_view(text).substr(static_cast<size_t>(lines.tellg()) - 1);
      const std::string_view shown =
          rest.substr(0, std::min(rest.find("\n$ "), rest.find("\n```")));
      reply = shell(command);
      CHECK_MESSAGE(reply.code == (is_console && contains(shown, "\nerror: ") ? 1 : 0), reply.err);
    }
  }
  return count;
}

TEST_CASE("each rule file in the docs passes the check") {
  const Shell shell;
  size_t count = 0;
  for (const std::string& page : pages()) {
    for (const std::string& block : blocks_of(page, "rules")) {
      shell.write("shown.rules", block);
      const Reply reply = shell("graft check --require tested shown.rules");
      INFO(page, "\n", reply.err);
      CHECK(reply.code == 0);
      ++count;
    }
  }
  CHECK(count > 0);
}

TEST_CASE("every command of the manual runs, and prints what the manual shows") {
  CHECK(blocks_of(source_path("docs/tutorial.md"), "rules").at(0) ==
        read_source(source_path("examples/dot4.rules")).text);
  size_t count = 0;
  for (const std::string& page : pages()) count += run_page(page);
  CHECK(count > 30);
}

TEST_CASE("every link of the manual leads to a file, and to a heading in it") {
  static const std::regex link(R"(\]\(([^):#]*)(#([^)]*))?\))");
  static const std::regex dropped("[^a-z0-9_ \n#-]");
  for (const std::string& page : pages()) {
    const std::string text = read_source(page).text;
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      INFO(page, ": ", found->str());
      std::filesystem::path target = page;
      if (found->length(1) > 0) target.replace_filename(found->str(1));
      CHECK(std::filesystem::exists(target));
      if (found->length(3) == 0 || !std::filesystem::exists(target)) continue;
      std::string headings;
      std::istringstream lines(read_source(target).text);
      for (std::string line; std::getline(lines, line);) {
        if (line.starts_with('#')) headings += boost::to_lower_copy(line) + '\n';
      }
      headings = boost::replace_all_copy(std::regex_replace(headings, dropped, ""), " ", "-");
      CHECK(contains(headings, "#-" + found->str(3) + '\n'));
    }
  }
}

}  // namespace
}  // namespace graft::test
