#include <iostream>

#include "cli/command.h"
#include "cli/terminal.h"
#include "lsp/server.h"

namespace graft::cli {
namespace {

class LspCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.push_back({"--stdio", &stdio_, "", "Has no effect; some editors pass it"});
  }

  int run() override { return lsp::serve(std::cin, print, GRAFT_VERSION); }

 private:
  bool stdio_ = false;
};

const RegisterCommand<LspCommand> lsp_command(
    100, "lsp", "Serve an editor with errors, completion and verdicts for rule files",
    "graft lsp --stdio");

}  // namespace
}  // namespace graft::cli
