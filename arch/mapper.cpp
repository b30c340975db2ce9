#include "arch/mapper.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <climits>

#include "arch/needs.h"
#include "arch/search/search.h"
#include "support/error.h"

namespace graft {
namespace {

[[noreturn]] void fail(const Graph& graph, std::string_view message) {
  throw Error(fmt::format("{}{}{}", graph.file, graph.file.empty() ? "" : ": ", message));
}

[[noreturn]] void fail_too_long(const Graph& graph, const Array& array, int ii,
                                std::string_view cause) {
  fail(graph,
       fmt::format("{} needs an II of at least {} ({}), but ctrl_mem_items of the array {} "
                   "is {}{}",
                   graph.name, ii, cause, array.name, array.ctrl_mem_items,
                   array.capabilities.sequencer ? ""
                                                : "; with a sequencer, as in --arch staged, "
                                                  "`compile` cuts a long program into stages"));
}

std::string ops_on_tiles(size_t ops, int tiles) {
  return fmt::format("{} ops share {} tile{}", ops, tiles, tiles == 1 ? "" : "s");
}

std::string cause_of(const search::Problem& problem, int ii) {
  if (problem.shortage.ii == ii) {
    return ops_on_tiles(problem.shortage.tasks.size(), problem.shortage.tiles);
  }
  if (problem.recurrence.ii() != ii) return "`graft explain --ii` says why";
  const int first = problem.dependences[problem.recurrence.edges[0]].from;
  return fmt::format("a recurrence of {} ops through {}", problem.recurrence.edges.size(),
                     problem.kernel.graph->describe(problem.kernel.tasks[first].node));
}

/// A bound by which a graph of thousands of ops is turned away before any analysis; 0 for others.
int ii_of_huge_graph(const Graph& graph, const Array& array) {
  constexpr size_t kAlwaysAnalysed = 2000;
  const size_t ops = graph.op_count();
  return ops > kAlwaysAnalysed ? static_cast<int>((ops - 1) / std::max(1, array.tile_count()) + 1)
                               : 0;
}

}  // namespace

search::TaskGraph search::kernel_to_map(const Graph& graph, const Array& array) {
  require_predicate_form(graph);
  if (graph.op_count() == 0) fail(graph, graph.name + " has no ops to map");
  if (const int least = ii_of_huge_graph(graph, array); least > array.ctrl_mem_items) {
    fail_too_long(graph, array, least, ops_on_tiles(graph.op_count(), array.tile_count()));
  }
  return {graph, array.latencies};
}

void search::require_predicate_form(const Graph& graph) {
  if (graph.form == Form::predicate) return;
  fail(graph, fmt::format("modulo mapping needs predicate form, and {} is in {} form{}", graph.name,
                          form_name(graph.form),
                          graph.form == Form::control_flow ? "; `graft compile` converts it" : ""));
}

void search::require_no_obstacle(const Problem& problem) {
  if (problem.obstacle.empty()) return;
  problem.kernel.graph->fail(problem.kernel.tasks[problem.blocked_task].node, problem.obstacle);
}

IIBound ii_bound(const Graph& graph, const Array& array) {
  search::require_predicate_form(graph);
  if (const int least = ii_of_huge_graph(graph, array); least > array.ctrl_mem_items) {
    return {1, least, least};
  }
  const search::TaskGraph kernel(graph, array.latencies);
  const search::Problem problem(kernel, array);
  search::require_no_obstacle(problem);
  return problem.bound;
}

MapResult map_graph(const Graph& graph, const Array& array, const MapOptions& options) {
  const bool may_give_up = options.max_ii > 0;
  const int limit = std::min(may_give_up ? options.max_ii : INT_MAX, array.ctrl_mem_items);
  if (const int least = ii_of_huge_graph(graph, array); may_give_up && least > limit) {
    return {{}, least};
  }
  const search::TaskGraph kernel = search::kernel_to_map(graph, array);
  const search::Problem problem(kernel, array);
  search::require_no_obstacle(problem);
  MapResult result = search::find_mapping(problem, limit, options);
  assert(!result.found() || array.lock_step() || unprotected_edges(graph, result.mapping).empty());
  if (result.found() || may_give_up) return result;
  if (result.lower_bound > limit) {
    fail_too_long(graph, array, result.lower_bound, cause_of(problem, result.lower_bound));
  }
  fail(graph, fmt::format("found no mapping of {} with an II from its lower bound, {}, up to "
                          "ctrl_mem_items of the array {}, which is {}. More registers or links, "
                          "or a higher --effort, may give one{}",
                          graph.name, result.lower_bound, array.name, limit,
                          array.lock_step() ? ""
                                            : ". Without lock step, accesses that can conflict "
                                              "must also be joined by wires and shared tiles"));
}

}  // namespace graft
