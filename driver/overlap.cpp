#include "driver/overlap.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/analysis/alias_sets.h"
#include "engine/analysis/ordering.h"
#include "interp/program.h"

namespace graft {
namespace {

/// Whether it makes any difference if the arguments overlap.
bool could_overlap_matter(const Function& function) {
  const Graph& graph = function.graph;
  const auto arguments = std::ranges::count_if(graph.arguments, &Type::is_address);
  const auto writes = [&](const Node& node) { return (*graph.ops)[node.op].writes; };
  return arguments > 0 && arguments + std::ssize(graph.globals) > 1 &&
         (function.staged || std::ranges::any_of(graph.nodes, writes));
}

/// For each pair that can overlap and is written to, one argument that would part them.
std::vector<size_t> arguments_to_restrict(Graph& graph) {
  const std::vector<ElementUse> uses = Bytecode(graph).elements;
  const size_t count = graph.arguments.size();
  graph.aliasing.restricted.resize(count);
  std::vector<size_t> chosen;
  // The written ones go first, as each of them settles all its pairs.
  for (const bool is_written : {true, false}) {
    for (size_t a = 0; a < count; ++a) {
      if (uses[a].types.empty() || uses[a].is_written != is_written) continue;
      for (size_t b = 0; b < count + graph.globals.size(); ++b) {
        if (b == a || uses[b].types.empty() || !(is_written || uses[b].is_written) ||
            !can_overlap(graph, a, b)) {
          continue;
        }
        graph.aliasing.restricted[a] = true;
        chosen.push_back(a);
      }
    }
  }
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace

void choose_aliasing(Function& function, AliasChoice choice) {
  Graph& graph = function.graph;
  Aliasing& assumed = graph.aliasing;
  if (choice != AliasChoice::may_alias) {
    assumed.may_overlap &= choice == AliasChoice::as_written;
    assumed.is_fixed |= could_overlap_matter(function);
    return;
  }
  // Steering and staged form have memory order built in, and only graft writes pointees. Files
  // that have no record may be of these kinds too.
  const bool is_compiled = assumed.is_fixed || function.staged || graph.form == Form::steering ||
                           (graph.form != Form::control_flow && !graph.pointees.empty());
  if (!assumed.may_overlap && is_compiled && could_overlap_matter(function)) {
    graph.fail(kNoNode,
               fmt::format("{} was compiled for arrays that do not overlap, and --may-alias "
                           "cannot undo that; compile it again from its source",
                           graph.name));
  }
  assumed.may_overlap = true;
}

void require_memory_order(const Graph& graph, const Mapping& mapping) {
  if (!graph.aliasing.may_overlap || graph.aliasing.is_fixed) return;
  for (const OrderEdge& edge : order_edges(graph)) {
    const int64_t apart = mapping.placements[edge.to].time - mapping.placements[edge.from].time +
                          int64_t{edge.distance} * mapping.ii;
    if (edge.kind != OrderEdge::Kind::memory || apart >= edge.delay) continue;
    graph.fail(edge.to, fmt::format("this mapping does not keep {} after {} if arrays overlap; map "
                                    "it again with --may-alias",
                                    graph.describe(edge.to), graph.describe(edge.from)));
  }
}

std::optional<OverlapCost> overlap_cost(Graph input, const Compiled& compiled,
                                        const Rulebook& rules, const Array& array,
                                        CompileOptions options) {
  const bool has_stages = compiled.program.sequencer() != nullptr;
  if (!input.aliasing.may_overlap || compiled.program.ii() < (has_stages ? 1 : 2)) return {};
  OverlapCost cost{arguments_to_restrict(input)};
  if (cost.arguments.empty()) return {};
  options.runs.resize(std::min<size_t>(options.runs.size(), 1));
  const bool has_same_run =
      !options.runs.empty() &&
      std::ranges::none_of(options.runs[0].arguments, &Argument::is_overlapping);
  if (!has_same_run) options.runs.clear();
  options.map.prove = false;
  try {
    const Compiled apart = compile(input, rules, array, options);
    cost.ii = apart.program.ii();
    cost.cycles = has_same_run ? apart.cycles() : 0;
  } catch (const Error&) {
    return {};  // the result stands without this figure
  }
  const bool is_quicker = cost.cycles != 0 && cost.cycles < compiled.cycles();
  if (has_stages && cost.cycles != 0 ? !is_quicker : cost.ii >= compiled.program.ii()) return {};
  return cost;
}

}  // namespace graft
