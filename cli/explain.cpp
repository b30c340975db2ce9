#include "cli/explain_ii.h"
#include "cli/options.h"

namespace graft::cli {
namespace {

class ExplainCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    flags.push_back({"--ii", &ii_, "", "Say what limits the II of a predicate graph"});
    array_.declare(flags);
    mapper_.declare(flags);
  }

  int run() override {
    if (!ii_) throw UsageError("explain needs --ii");
    const auto ops = OpTable::shipped();
    const Array array = array_.read(*ops);
    Module module = input_.read(ops);
    return print_ii_limits(module, array, mapper_, json);
  }

 private:
  InputFlags input_;
  bool ii_ = false;
  ArrayFlags array_;
  MapFlags mapper_;
};

const RegisterCommand<ExplainCommand> registered(60, "explain", "Say what limits II",
                                                 "graft explain fir.predicate.mlir --ii");

}  // namespace
}  // namespace graft::cli
