#include <cstdlib>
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
    flags.push_back(
        {"--clientProcessId", &client_, "PID", "Likewise; the server ends when its input does"});
  }

  int run() override {
    return lsp::serve(std::cin, {print, [](int code) { std::_Exit(code); }, GRAFT_VERSION});
  }

 private:
  bool stdio_ = false;
  std::string client_;
};

const RegisterCommand<LspCommand> lsp_command(
    100, "lsp", "Serve an editor with errors, completion and verdicts for rule files",
    "graft lsp --stdio");

}  // namespace
}  // namespace graft::cli
