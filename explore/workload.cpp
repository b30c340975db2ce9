#include "explore/workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cmath>

#include "arch/array.h"
#include "support/parallel.h"
#include "support/text.h"

namespace graft::explore {

std::string ArrayDesign::rules() const { return join_texts(units, &MinedUnit::rules, "\n"); }

size_t Measurement::count(std::string_view unit) const {
  size_t most = 0;
  for (const Graph& graph : graphs) {
    const auto needs_it = [&](const Node& node) {
      return std::ranges::count((*graph.ops)[node.op].units, unit) != 0;
    };
    most = std::max<size_t>(most, std::ranges::count_if(graph.nodes, needs_it));
  }
  return most;
}

Workload::Workload(std::vector<WorkloadKernel> given, const Array& array, WorkloadOptions settings,
                   bool needs_cycles, std::vector<std::string>& notes)
    : options(std::move(settings)) {
  if (array.capabilities.steering) {
    throw Error(
        fmt::format("the array {} is for placed steering form, and units are sought only "
                    "for modulo mappings",
                    array.name));
  }
  const Rulebook rules = rulebook({array});
  Measurements made(given.size());
  std::vector<std::string> failures(given.size());
  for_each_job(given.size(), [&](size_t k) {
    options.progress("compiling " + given[k].graph.file);
    try {
      made[k] = compile(given[k], rules, array);
      if (needs_cycles && made[k].cycles == 0) {
        given[k].graph.fail(
            kNoNode,
            "no made-up input gave a full run, so its cycles are unknown; give one with --check");
      }
      if (!array.scratchpad()) return;
      given[k].graph.ops = rules.ops();
      const Compiled lanes = graft::compile(given[k].graph, rules, array,
                                            {.target = Target::predicate,
                                             .runs = given[k].runs,
                                             .unroll = 4,
                                             .quick = true,
                                             .runs_are_made_up = true,
                                             .packs = true});
      if (std::ranges::count(lanes.recipe.plan, "pack_loads", &LoopEvent::pass) != 0)
        given[k].packed = lanes.program.graph();
    } catch (const Error& error) {
      failures[k] = error.what();
    }
  });
  for (size_t k = 0; k < given.size(); ++k) {
    if (!failures[k].empty()) continue;
    kernels.push_back(std::move(given[k]));
    baseline.push_back(std::move(made[k]));
  }
  if (kernels.empty()) throw Error(failures.empty() ? "there is no kernel" : failures[0]);
  for (const std::string& failure : failures) {
    if (!failure.empty()) notes.push_back("left out: " + failure);
  }
}

Rulebook Workload::rulebook(const ArrayDesign& design) const {
  return Rulebook(options.rules, true, options.pipeline, Source{"units.rules", design.rules()});
}

ArrayDesign Workload::with_op(ArrayDesign design, MinedUnit unit) const {
  const auto before = rulebook(design).ops();
  const auto is_taken = [&](const std::string& name) {
    return before->find(name) || std::ranges::any_of(design.array.tiles, [&](const Tile& tile) {
             return tile.has(name);
           });
  };
  const std::string plain = unit.name;
  for (int n = 2; is_taken(unit.name); ++n) unit.name = fmt::format("{}_{}", plain, n);
  design.units.push_back(std::move(unit));
  // Read anew, the op inherits the latencies of its parts.
  design.array =
      read_array({"array.yaml", to_yaml(design.array, *before)}, *rulebook(design).ops());
  return design;
}

ArrayDesign Workload::without_unit(ArrayDesign design, const std::string& name) const {
  const auto before = rulebook(design).ops();
  for (Tile& tile : design.array.tiles) std::erase(tile.units, name);
  if (std::erase_if(design.units, [&](const MinedUnit& unit) { return unit.name == name; }) == 0)
    return design;
  name_latency(design.array.latencies, *before, before->find(name).value(), 0);
  design.array =
      read_array({"array.yaml", to_yaml(design.array, *before)}, *rulebook(design).ops());
  return design;
}

Measurement Workload::compile(const WorkloadKernel& kernel, const Rulebook& rules,
                              const Array& array) const {
  Graph graph = kernel.graph;
  graph.ops = rules.ops();
  CompileOptions with_runs = options.compile;
  with_runs.runs = kernel.runs;
  const Compiled made = graft::compile(graph, rules, array, with_runs);
  Measurement result{made.program.ii(), made.cycles(), made.program.op_count()};
  for (const Stage& stage : made.program.stages()) {
    result.graphs.push_back(stage.graph);
    result.shares.push_back(made.share_of(stage));
  }
  return result;
}

std::optional<Measurements> Workload::measure(const ArrayDesign& design,
                                              const std::set<size_t>& changed,
                                              Measurements measurements) const {
  assert(measurements.size() == kernels.size());
  const Rulebook rules = rulebook(design);
  const std::vector<size_t> jobs(changed.begin(), changed.end());
  std::atomic<bool> failed = false;
  for_each_job(jobs.size(), [&](size_t n) {
    try {
      if (!failed) measurements[jobs[n]] = compile(kernels[jobs[n]], rules, design.array);
    } catch (const Error&) {
      failed = true;
    }
  });
  return failed ? std::nullopt : std::optional(std::move(measurements));
}

std::set<size_t> Workload::all() const {
  std::set<size_t> every;
  for (size_t k = 0; k < kernels.size(); ++k) every.insert(k);
  return every;
}

double cycle_ratio(const Measurements& after, const Measurements& before) {
  assert(!after.empty() && after.size() == before.size());
  double sum = 0;
  for (size_t k = 0; k < after.size(); ++k) {
    assert(before[k].cycles != 0);
    sum += std::log(static_cast<double>(after[k].cycles) / static_cast<double>(before[k].cycles));
  }
  return std::exp(sum / static_cast<double>(after.size()));
}

}  // namespace graft::explore
