#include "driver/map.h"

#include "arch/fit.h"
#include "arch/legality.h"
#include "engine/analysis/verifier.h"
#include "interp/made_up.h"

namespace graft {

CheckedMapping map_and_check(Graph& graph, const Array& array, const MapOptions& options,
                             std::vector<Run> runs, uint64_t step_limit) {
  if (graph.form != Form::predicate) {
    graph.fail(
        kNoNode,
        graph.name + " is in " + std::string(form_name(graph.form)) +
            " form, and modulo mapping needs predicate form" +
            (graph.form == Form::control_flow ? "; 'graft compile' converts and maps it" : ""));
  }
  verify_clocks(graph);
  const RunOptions run_options{.latencies = array.latencies, .step_limit = step_limit};
  if (runs.empty()) {
    runs = make_up_runs(graph);
  } else if (const Verdict input = check_runs(graph, nullptr, runs, run_options); input.failure) {
    graph.fail(kNoNode, "the input itself fails the check: " + *input.failure);
  }
  complete_runs(graph, runs, run_options);

  legalize(graph, array);
  CheckedMapping checked{map_graph(graph, array, options)};
  check_mapping(graph, checked.result.mapping, array);
  Verdict verdict = check_runs(graph, &checked.result.mapping, runs, run_options);
  if (verdict.failure) {
    graph.fail(kNoNode,
               "the mapping differs from the input, so it is not written: " + *verdict.failure);
  }
  checked.outcomes = std::move(verdict.outcomes);
  return checked;
}

}  // namespace graft
