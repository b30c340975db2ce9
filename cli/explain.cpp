#include "cli/explain_ii.h"
#include "cli/explain_rule.h"
#include "cli/options.h"
#include "driver/compile.h"

namespace graft::cli {
namespace {

class ExplainCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    flags.push_back({"--rule", &rule_, "NAME", "Say where this rule fires, and why not elsewhere"});
    flags.push_back({"--ii", &ii_, "", "Say what limits the II"});
    array_.declare(flags);
    rules_.declare(flags, "Add this rule file to the shipped sets");
    mapper_.declare(flags);
  }

  int run() override {
    if (ii_ == !rule_.empty()) throw UsageError("explain needs either --rule NAME or --ii");
    if (!ii_) {
      const Rulebook rulebook(rules_.names);
      const Array array = array_.read(*rulebook.ops());
      print_rule_explanation(input_.read_upgraded(rulebook.ops()), rule_, rulebook, array,
                             mapper_.aliasing(), json);
      return 0;
    }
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
  std::string rule_;
  bool ii_ = false;
  ArrayFlags array_;
  RuleFlags rules_;
  MapFlags mapper_;
};

const RegisterCommand<ExplainCommand> registered(60, "explain",
                                                 "Say why a rule did not fire, or what limits II",
                                                 "graft explain fir.predicate.mlir --ii");

}  // namespace
}  // namespace graft::cli
