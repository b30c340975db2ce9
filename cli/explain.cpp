#include "cli/explain_ii.h"
#include "cli/options.h"
#include "driver/compile.h"

namespace graft::cli {
namespace {

class ExplainCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    flags.push_back({"--ii", &ii_, "", "Say what limits the II"});
    array_.declare(flags);
    rules_.declare(flags);
    mapper_.declare(flags);
  }

  int run() override {
    if (!ii_) throw UsageError("explain needs --ii");
    const auto ops = rules_.ops();
    const Array array = array_.read(*ops);
    Module module = input_.read_upgraded(ops);
    for (Function& function : module.functions) {
      if (function.graph.form == Form::control_flow) fuse(function.graph, array);
    }
    return print_ii_limits(module, array, mapper_, json);
  }

 private:
  /// Makes the predicate graph that `compile` would map, or would try first if none fits.
  void fuse(Graph& graph, const Array& array) const {
    print_note(graph.name + " is in control-flow form, so this explains what compile makes of it");
    const Rulebook rulebook(rules_.names);
    const Progress progress;
    CompileOptions options{.map = mapper_.options(progress)};
    options.map.prove = false;
    try {
      graph = compile(graph, rulebook, array, options).graph;
    } catch (const Error&) {
      options.target = Target::predicate;
      graph = compile(graph, rulebook, array, options).graph;
    }
  }

  InputFlags input_;
  bool ii_ = false;
  ArrayFlags array_;
  RuleFlags rules_;
  MapFlags mapper_;
};

const RegisterCommand<ExplainCommand> registered(60, "explain", "Say what limits II",
                                                 "graft explain fir.predicate.mlir --ii");

}  // namespace
}  // namespace graft::cli
