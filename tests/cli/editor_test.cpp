#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/cli/shell.h"

namespace graft::test {
namespace {

TEST_CASE("Neovim shows a rule's verdict, and then the error in an edit") {
  const Shell sh;
  const Reply reply =
      sh("cp $RULES/sub_mul.rules 'my unit.rules' && HOME=$PWD nvim --headless --clean -n "
         "--cmd \"luafile $ROOT/editors/neovim/graft.lua\" 'my unit.rules' "
         "-c \"luafile $ROOT/tests/cli/use_editor.lua\" -c 'qa!' </dev/null");
  CHECK_MESSAGE(contains(reply.out, "opened: sub_mul: proved"), reply.out, reply.err);
  CHECK_MESSAGE(contains(reply.out, "edited: unknown op 'ad'"), reply.out, reply.err);
}

TEST_CASE("the server takes the editor's process id, and ends on exit in the middle of proofs") {
  const Shell sh;
  // Each of these keeps the solver busy for as long as it may.
  std::string rules = "phase p {";
  for (int i = 3; i < 200; i += 2) {
    rules += fmt::format(
        " rule r{0} {{ r = div(mul(div(a, b), {0}), c) => r = div(sub(mul(div(a, b), {1}), "
        "div(sub(a, rem(a, b)), b)), c) }}",
        i, i + 1);
  }
  const auto framed = [](const std::string& body) {
    return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
  };
  sh.write(
      "start",
      framed(R"({"id": 1, "method": "initialize"})") +
          framed(
              R"({"method": "textDocument/didOpen", "params": {"textDocument": {"uri": "untitled:a", "text": ")" +
              rules + "}\"}}}"));
  sh.write("end", framed(R"({"id": 2, "method": "shutdown"})") + framed(R"({"method": "exit"})"));
  const Reply reply =
      sh("{ cat start; sleep 1; cat end; } | timeout 60 graft lsp --stdio --clientProcessId=$$");
  CHECK(reply.failed(0, ""));
  CHECK(contains(reply.out, R"("diagnostics":[])"));
  CHECK(reply.out.ends_with(R"({"id":2,"jsonrpc":"2.0","result":null})"));
}

}  // namespace
}  // namespace graft::test
