#include "driver/function.h"

#include "arch/legality.h"
#include "driver/placed.h"
#include "driver/staged.h"

namespace graft {
namespace {

const Mapping* mapping_of(const Function& function) {
  return function.mapping ? &*function.mapping : nullptr;
}

}  // namespace

bool is_on_array(const Function& function) { return function.mapping || function.staged; }

std::string usual_array(const Function& function) {
  return function.staged ? "staged" : is_placed(function) ? "spatial" : "";
}

void settle_on_array(Function& function, const Array& array) {
  if (function.staged) {
    check_stages(*function.staged, array);
  } else if (is_placed(function)) {
    check_placed(function.graph, *function.mapping, array);
    function.mapping->queue_depth = array.capabilities.steering.value().queue_depth;
  } else if (function.mapping) {
    adopt_link_ids(function.graph, *function.mapping, array);
    check_mapping(function.graph, *function.mapping, array);
  }
}

Outcome run(const Function& function, const Array& array, const Arguments& arguments,
            uint64_t step_limit) {
  if (function.staged) {
    return StagedInterpreter(*function.staged, call_costs(*function.staged, array))
        .run(arguments, {array.latencies, step_limit});
  }
  return run(function.graph, mapping_of(function), arguments, {array.latencies, step_limit});
}

Verdict check_runs(const Function& function, const Array& array, std::span<const Run> runs,
                   uint64_t step_limit) {
  if (function.staged) {
    return check_runs(*function.staged, call_costs(*function.staged, array), runs,
                      {array.latencies, step_limit});
  }
  return check_runs(function.graph, mapping_of(function), runs, {array.latencies, step_limit});
}

Needs needs_of(const Function& function) {
  if (!function.staged) return needs_of(function.graph, *function.mapping);
  Needs needs{.capabilities = {"sequencer"}};
  for (const Stage& stage : function.staged->stages)
    needs.add(needs_of(stage.graph, stage.mapping));
  return needs;
}

void refuse_staged(const Function& function) {
  if (!function.staged) return;
  function.graph.fail(
      kNoNode,
      function.graph.name +
          " is in staged form, which can be run, viewed and explained, but not changed; give the "
          "program that it came from, or one stage with --function");
}

CompiledProgram compile_function(Function& function, const Rulebook& rules, const Array& array,
                                 const CompileOptions& options, const ProgramOptions& program) {
  refuse_staged(function);
  CompiledProgram made = compile_program(function.graph, rules, array, options, program);
  const Compiled& compiled = made.compiled;
  function.graph = compiled.graph;
  function.staged = made.staged;
  function.mapping.reset();
  if (compiled.mapped && !made.staged) function.mapping = compiled.mapped->mapping;
  if (compiled.placed) function.mapping = compiled.placed->mapping;
  return made;
}

}  // namespace graft
