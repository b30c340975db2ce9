#include "driver/map.h"

#include "cli/options.h"
#include "cli/report.h"
#include "driver/function.h"

namespace graft::cli {
namespace {

class MapCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    output_.declare(flags, "Write the mapped graph; - is stdout");
    array_.declare(flags);
    rules_.declare(flags);
    mapper_.declare(flags);
    check_.declare(flags);
  }

  int run() override {
    output_.check_usage(json);
    const auto ops = rules_.ops();
    const Array array = array_.read(*ops);
    Module module = mapper_.assume(input_.read_upgraded(ops));
    const std::vector<Run> runs = check_.read(module);
    std::vector<Report> reports;
    for (Function& function : module.functions) {
      const bool places = function.graph.form == Form::steering && array.capabilities.steering;
      Report& report =
          reports.emplace_back(places ? place(function, array, runs) : map(function, array, runs));
      report.needs(needs_of(function));
      report.aliasing(function.graph.aliasing);
    }
    output_.write(module, [&] { return Report::join(reports, json); });
    return 0;
  }

 private:
  Report map(Function& function, const Array& array, const std::vector<Run>& runs) const {
    Graph& graph = function.graph;
    const size_t ops_before = graph.op_count();
    const Progress progress;
    const CheckedMapping checked =
        map_and_check(graph, array, mapper_.options(progress), runs, check_.step_limit);
    function.mapping = checked.result.mapping;

    Report report(graph.name, "mapped onto " + array.name);
    report.ops(ops_before, graph.op_count());
    report.ii(checked.result);
    report.runs(graph, true, checked.outcomes, check_.path);
    return report;
  }

  Report place(Function& function, const Array& array, const std::vector<Run>& runs) const {
    Placed placed =
        place_and_check(function.graph, array, runs, {mapper_.effort, check_.step_limit});
    Report report(placed.graph.name, "placed on " + array.name);
    report.ops(function.graph.op_count(), placed.graph.op_count());
    report.placed(placed.graph, placed.report);
    report.runs(placed.graph, true, placed.outcomes, check_.path);
    function.graph = std::move(placed.graph);
    function.mapping = std::move(placed.mapping);
    return report;
  }

  InputFlags input_;
  OutputFlags output_;
  ArrayFlags array_;
  RuleFlags rules_;
  MapFlags mapper_;
  CheckFlags check_;
};

const RegisterCommand<MapCommand> map_command(
    30, "map", "Map a predicate graph, or place a steering one, without rewriting",
    "graft map fir.predicate.mlir --arch mesh.yaml -o fir.mapped.mlir");

}  // namespace
}  // namespace graft::cli
