#include "driver/program.h"

#include <fmt/core.h>

#include "arch/legality.h"
#include "driver/overlap.h"
#include "driver/placed.h"
#include "interp/word.h"

namespace graft {
namespace {

CallCosts call_costs(const Staged& staged, const Array& array) {
  if (!array.capabilities.sequencer) {
    staged.signature.fail(
        kNoNode, fmt::format("{} is in staged form, but the array {} has no sequencer; name one "
                             "that has with --arch",
                             staged.signature.name, array.name));
  }
  return {array.capabilities.sequencer->switch_cycles, array.ctrl_mem_items};
}

}  // namespace

Program program_of(const Function& function) {
  return function.staged ? Program(*function.staged) : Program(function.graph, function.mapping);
}

void set_program(Function& function, const Program& program) {
  const auto copy = [](const auto* part) { return part ? std::optional(*part) : std::nullopt; };
  // On a narrow array a wide result goes to memory.
  if (function.graph.result != program.graph().result) function.header.result.clear();
  function.graph = program.graph();
  function.mapping = copy(program.mapping());
  function.staged = copy(program.sequencer());
}

void refuse_staged(const Function& function) {
  if (!function.staged) return;
  function.graph.fail(
      kNoNode,
      function.graph.name +
          " is in staged form, which can be run, viewed and explained, but not changed; give the "
          "program that it came from, or one stage with --function");
}

std::string usual_array(const Program& program) {
  if (!program.graph().first_banks.empty()) return "edge";  // so that no stall goes uncounted
  return program.sequencer() ? "staged" : program.kind() == Program::Kind::placed ? "spatial" : "";
}

void settle_on_array(Program& program, const Array& array) {
  if (!program.is_on_array()) return;
  const Staged* sequencer = program.sequencer();
  if (sequencer) call_costs(*sequencer, array);
  int64_t own_bytes = 0;
  for (const Global& global : program.graph().globals) {
    own_bytes += static_cast<int64_t>(global.count * stride_of(global.element));
  }
  if (const auto& scratchpad = array.scratchpad();
      scratchpad && own_bytes > scratchpad->words() * Scratchpad::kWordBytes) {
    program.graph().fail(kNoNode, fmt::format("the arrays that {} owns take {} bytes, which the "
                                              "scratchpad of {} cannot hold; raise its `kib`",
                                              program.graph().name, own_bytes, array.name));
  }
  for (auto& [graph, mapping] : program.stages()) {
    if (graph.form == Form::steering) {
      check_placed(graph, mapping, array);
      mapping.queue_depth = array.capabilities.steering.value().queue_depth;
      continue;
    }
    if (!sequencer) adopt_link_ids(graph, mapping, array);
    check_mapping(graph, mapping, array);
    require_memory_order(graph, mapping);
  }
}

RunOptions run_options(const Array& array, uint64_t step_limit) {
  return {array.latencies, step_limit};
}

Outcome run(const Program& program, const Array& array, const Arguments& arguments,
            uint64_t step_limit, std::vector<StageUse>* uses, Activity* activity) {
  RunOptions options = run_options(array, step_limit);
  options.activity = activity;
  if (const Staged* staged = program.sequencer()) {
    return StagedInterpreter(*staged, call_costs(*staged, array)).run(arguments, options, uses);
  }
  return run(program.graph(), program.mapping(), arguments, options);
}

Verdict check_runs(const Program& program, const Array& array, std::span<const Run> runs,
                   uint64_t step_limit) {
  const RunOptions options = run_options(array, step_limit);
  if (const Staged* staged = program.sequencer()) {
    return check_runs(*staged, call_costs(*staged, array), runs, options);
  }
  return check_runs(program.graph(), program.mapping(), runs, options);
}

Needs needs_of(const Program& program) {
  assert(program.is_on_array());
  Needs needs;
  if (program.sequencer()) needs.capabilities = {"sequencer"};
  for (const auto& [graph, mapping] : program.stages()) needs.add(needs_of(graph, mapping));
  return needs;
}

}  // namespace graft
