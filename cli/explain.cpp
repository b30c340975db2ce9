#include <algorithm>
#include <utility>

#include "cli/explain_ii.h"
#include "cli/explain_rule.h"
#include "cli/json.h"
#include "cli/netlist_flags.h"
#include "cli/options.h"
#include "driver/function.h"
#include "flow/lower.h"
#include "support/nearest.h"

namespace graft::cli {
namespace {

class ExplainCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    flags.push_back({"--rule", &rule_, "NAME", "Say where this rule fires, and why not elsewhere"});
    flags.push_back({"--ii", &ii_, "", "Say what limits the II"});
    netlist_.declare(flags, "Print the graph that a phase sees, in rule syntax");
    flags.push_back({"--before", &phase_, "PHASE", "That phase (default: a new one of yours)"});
    array_.declare(flags);
    rules_.declare(flags);
    mapper_.declare(flags);
    loops_.declare(flags);
  }

  int run() override {
    if (int{ii_} + int{!rule_.empty()} + int{netlist_.wanted()} != 1) {
      throw UsageError("explain needs either --rule NAME or --ii or --netlist");
    }
    if (netlist_.wanted()) return print_netlist();
    if (!phase_.empty()) throw UsageError("--before goes with --netlist");
    if (!ii_) {
      const Rulebook rulebook = rules_.load();
      const Array array = array_.read(*rulebook.ops());
      print_rule_explanation(mapper_.assume(input_.read_upgraded(rulebook.ops())), rule_, rulebook,
                             array, json);
      return 0;
    }
    input_.takes_staged = true;
    Module module = mapper_.assume(input_.read_upgraded(rules_.ops()));
    const Array array = array_.read_for(module.functions[0]);
    for (Function& function : std::exchange(module.functions, {})) {
      if (function.graph.form == Form::control_flow && !function.staged) fuse(function, array);
      if (!function.staged) {
        module.functions.push_back(std::move(function));
        continue;
      }
      for (Stage& stage : function.staged->stages)
        module.functions.push_back({std::move(stage.graph)});
    }
    return print_ii_limits(module, array, mapper_, json);
  }

 private:
  int print_netlist() const {
    const Rulebook rulebook = rules_.load();
    const Array array = array_.read(*rulebook.ops());
    Module module = mapper_.assume(input_.read_upgraded(rulebook.ops()));
    const RuleSet earlier = earlier_phases(rulebook);
    for (Function& function : module.functions) {
      Graph& graph = function.graph;
      if (graph.form == Form::control_flow) graph = lower_control_flow(graph);
      rewrite(graph, earlier, {[&](const OpInfo& op) { return array.offers(op); }});
    }
    const std::string text = netlist_.text(module);
    json ? print_json(Json::object({{"netlist", text}})) : print(text);
    return 0;
  }

  /// Those that run before the phase that was asked for. A new phase follows the first set.
  RuleSet earlier_phases(const Rulebook& rulebook) const {
    RuleSet rules = rulebook.fusions();
    if (phase_.empty())
      merge_rules(rules, {rules.ops, {Phase{}}}, rules.phases.empty() ? "" : rules.phases[0].name);
    std::vector<std::string> names;
    for (const Phase& phase : rules.phases) names.push_back(phase.name);
    const auto index =
        static_cast<size_t>(std::find(names.begin(), names.end(), phase_) - names.begin());
    if (index == names.size()) {
      throw Error("there is no phase '" + phase_ + "'" + did_you_mean(phase_, names));
    }
    rules.phases.resize(index);
    return rules;
  }

  /// Makes the graphs that `compile` would map, or would try first if none fits.
  void fuse(Function& function, const Array& array) const {
    Graph& graph = function.graph;
    print_note(graph.name + " is in control-flow form, so this explains what compile makes of it");
    const Rulebook rulebook = rules_.load();
    const Progress progress;
    CompileOptions options{.map = mapper_.options(progress)};
    options.map.prove = false;
    if (array.capabilities.steering) options.target = Target::steering;
    try {
      compile_function(function, rulebook, array, options, loops_.options());
    } catch (const Error&) {
      if (array.capabilities.steering) throw;
      options.target = Target::predicate;
      graph = compile(graph, rulebook, array, options).graph;
    }
  }

  InputFlags input_;
  std::string rule_;
  bool ii_ = false;
  NetlistFlags netlist_;
  std::string phase_;
  ArrayFlags array_;
  RulebookFlags rules_;
  MapFlags mapper_;
  LoopFlags loops_;
};

const RegisterCommand<ExplainCommand> explain_command(
    60, "explain", "Say why a rule did not fire, or what limits II",
    "graft explain fir.predicate.mlir --ii");

}  // namespace
}  // namespace graft::cli
