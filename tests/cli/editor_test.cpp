#include <doctest/doctest.h>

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

}  // namespace
}  // namespace graft::test
