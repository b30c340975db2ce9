#include "driver/program.h"

#include <fmt/core.h>

#include <set>

#include "arch/legality.h"
#include "driver/overlap.h"
#include "engine/graph/primitives.h"
#include "interp/word.h"

namespace graft {
namespace {

CallCosts call_costs(const Program& program, const Array& array) {
  if (program.sequencer() && !array.capabilities.sequencer) {
    program.graph().fail(
        kNoNode, fmt::format("{} is in staged form, but the array {} has no sequencer; name one "
                             "that has with --arch",
                             program.graph().name, array.name));
  }
  return {array.capabilities.sequencer.value_or(Capabilities::Sequencer()).switch_cycles,
          array.ctrl_mem_items};
}

/// For each node, the values whose data it hands on or computes with.
std::vector<std::vector<Value>> data_inputs(const Graph& graph) {
  std::vector<std::vector<Value>> inputs(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    const auto operands = graph.operands(id);
    if (op == Op::br || op == Op::cond_br) {
      graph.for_each_passed(id, [&](Value value, NodeId to) { inputs[to].push_back(value); });
    } else if (op == Op::grant_predicate || is_store(op)) {
      inputs[id] = {operands[0]};
    } else if (!is_load(op) && op != Op::block_argument && op != Op::return_void &&
               op != Op::loop_control && !graph[id].type.is_address()) {
      inputs[id].assign(operands.begin(), operands.end());
    }
  }
  return inputs;
}

std::vector<bool> useful_nodes(const Graph& graph) {
  const std::vector<std::vector<Value>> inputs = data_inputs(graph);
  std::vector<bool> is_data(graph.size());
  std::vector<Value> pending;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph.info(id).accesses_memory() || is_return(graph[id].op))
      pending.push_back(Value::wire(id));
  }
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (!value.is_wire() || is_data[value.node()]) continue;
    is_data[value.node()] = true;
    pending.insert(pending.end(), inputs[value.node()].begin(), inputs[value.node()].end());
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Op op = graph[id].op;
    const bool computes = graph.info(id).is_pure() && !graph[id].type.is_address() &&
                          (op < Op::cast || op > Op::zext);
    is_data[id] = is_data[id] && (computes || graph.info(id).accesses_memory());
  }
  return is_data;
}

/// Of one useful op on a 32-bit core of two or three stages. An access also steps its pointer.
uint64_t scalar_cycles_of(const Graph& graph, NodeId id) {
  constexpr uint64_t kDivision = 37;
  const Type type = graph[id].type;
  const uint64_t words = type.is_integer() && type.width() > 32 ? 2 : 1;
  return words * (divides(graph[id].op) ? kDivision : graph.info(id).accesses_memory() ? 2 : 1);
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
  call_costs(program, array);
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
  return ProgramInterpreter(program, call_costs(program, array)).run(arguments, options, uses);
}

Verdict check_runs(const Program& program, const Array& array, std::span<const Run> runs,
                   uint64_t step_limit) {
  if (runs.empty()) return {};
  return ProgramInterpreter(program, call_costs(program, array))
      .check(runs, run_options(array, step_limit));
}

Needs needs_of(const Program& program) {
  assert(program.is_on_array());
  Needs needs;
  if (program.sequencer()) needs.capabilities = {"sequencer"};
  for (const auto& [graph, mapping] : program.stages()) needs.add(needs_of(graph, mapping));
  return needs;
}

Usage measure_usage(const Graph& source, const Program& program, const Array& array,
                    const Arguments& arguments, uint64_t step_limit) {
  assert(source.form != Form::steering && program.is_on_array());
  constexpr uint64_t kBranchCycles = 3;  // with the step of a counter
  Usage usage;
  Activity activity;
  std::vector<std::array<uint64_t, 2>> branches(source.size());
  run(source, nullptr, arguments,
      {.step_limit = step_limit, .branches = &branches, .activity = &activity});
  const std::vector<bool> is_useful = useful_nodes(source);
  for (NodeId id = 0; id < source.size(); ++id) {
    const uint64_t acts = is_useful[id] ? activity.acts_of(source)[id] : 0;
    usage.useful_ops += acts;
    if (source.form != Form::control_flow) continue;
    usage.scalar_cycles +=
        acts * scalar_cycles_of(source, id) + (branches[id][0] + branches[id][1]) * kBranchCycles;
  }
  if (program.ii() == 0) return usage;

  const uint64_t cycles = run(program, array, arguments, step_limit, nullptr, &activity).steps;
  std::map<std::string, uint64_t> acts_by_unit;
  for (const Stage& stage : program.stages()) {
    for (NodeId id = 0; id < stage.graph.size(); ++id) {
      const uint64_t acts = activity.acts_of(stage.graph)[id];
      for (const std::string& unit : stage.graph.info(id).units) acts_by_unit[unit] += acts;
    }
  }
  for (const auto& [unit, acts] : acts_by_unit) {
    if (acts == 0) continue;
    usage.unit_shares.emplace_back(
        unit, static_cast<double>(acts) / static_cast<double>(cycles) / array.tiles_with(unit));
  }
  std::ranges::stable_sort(usage.unit_shares, std::greater(),
                           [](const auto& unit) { return unit.second; });
  return usage;
}

size_t configuration_cycles(const Program& program, const Array& array) {
  std::set<std::pair<int, uint64_t>> constants;  // by tile
  for (const auto& [graph, mapping] : program.stages()) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      for (size_t i = 0; i < graph[id].operand_count; ++i) {
        const Value value = graph.operand(id, i);
        if (value.is_wire() || graph.info(id).slot(i).sort == Sort::attribute) continue;
        // A stage gets its arguments from the sequencer.
        const Immediate& immediate = graph.immediate(value);
        if (!immediate.is_number() && program.sequencer() != nullptr) continue;
        constants.emplace(mapping.placements[id].tile,
                          immediate.is_number() ? immediate.bits : ~uint64_t{value.bits()});
      }
    }
  }
  size_t rows = 1;
  if (const Staged* staged = program.sequencer()) {
    for (const Staged::Block& block : staged->blocks)
      rows += std::max<size_t>(block.calls.size(), 1);
  }
  return static_cast<size_t>(program.control_words() * array.tile_count()) + constants.size() +
         rows;
}

}  // namespace graft
