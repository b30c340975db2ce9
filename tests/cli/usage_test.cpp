#include <doctest/doctest.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

TEST_CASE("bad usage exits with 2 and names the mistake") {
  const Shell sh;
  CHECK(sh("graft").failed(2, "Commands:"));
  CHECK(sh("graft mapp x").failed(2, "unknown command 'mapp'; did you mean 'map'?"));
  CHECK(sh("graft -j 2 map x").failed(2, "the command must come before -j"));
  CHECK(sh("graft map").failed(2, "IN is required"));
  CHECK(sh("graft lsp y").failed(2, "not expected: y"));
  CHECK(sh("graft map --arc a.yaml x").failed(2, "unknown flag --arc; did you mean '--arch'?"));
  CHECK(sh("graft map x -j 0").failed(2, "-j takes a positive whole number, not '0'"));
  CHECK(sh("graft map x --effort nan").failed(2, "--effort takes a positive number"));
  CHECK(sh("graft map x -o ''").failed(2, "the value is empty"));
  CHECK(sh("graft map x -o - --json").failed(2, "cannot both go to stdout"));
  CHECK(sh("graft run x").failed(2, "one of --args and --check"));
  CHECK(sh("graft run x --args [] --check r").failed(2, "one of --args and --check"));
  CHECK(sh("graft run - --check -").failed(2, "stdin"));
}

TEST_CASE("every command has help with an example, and takes -j and --json") {
  const Shell sh;
  CHECK(sh("graft --version").out.starts_with("graft 0."));
  CHECK(contains(sh("graft help map").out, "graft map [OPTIONS]"));
  const Reply reply = sh(R"(
    for command in $(graft --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
      help=$(graft $command --help) || exit 1
      [[ $help == *"Example:"*"graft $command "* && $help == *--json* && $help == *-j,* ]] || exit 1
      echo $command
    done)");
  CHECK(reply.code == 0);
  CHECK(reply.out.starts_with("compile\nrewrite\nmap\nrun\n"));
}

TEST_CASE("colour shows only on a terminal, and not with NO_COLOR") {
  const Shell sh;
  const std::string on_terminal = " TERM=xterm script -qec 'graft map missing' /dev/null";
  CHECK(contains(sh("NO_COLOR=" + on_terminal).out, "\x1b[1;31merror:"));
  CHECK(sh("NO_COLOR=1" + on_terminal).out.starts_with("error: missing"));
  CHECK(sh("graft map missing").err.starts_with("error: missing"));
}

TEST_CASE("bash completes commands and flags") {
  const Shell sh;
  const auto complete = [&](const std::string& line) {
    return sh("source $ROOT/cli/completion.bash; COMP_WORDS=(" + line +
              R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
      _graft graft "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[@]}")")
        .out;
  };
  CHECK(complete("graft ma") == "map");
  CHECK(complete("graft map x --la") == "--latency");
  CHECK(complete("graft compile x --to s") == "steering");
  CHECK(complete("graft run x --rules ari") == "arithmetic");
}

}  // namespace
}  // namespace graft::test
