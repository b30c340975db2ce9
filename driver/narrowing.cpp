#include "driver/narrowing.h"

#include "engine/graph/expand.h"
#include "flow/narrow.h"
#include "flow/transforms.h"

namespace graft {
namespace {

/// Those of the user's rules that make an op of the array with a wide value in its body.
RuleSet fusions_of_wide_units(RuleSet rules, const Array& array) {
  const auto is_wide_inside = [&](const OpForm& form) {
    if (form.ops.size() != 1) return false;
    const OpInfo& op = (*rules.ops)[form.ops[0]];
    return array.offers(op) && std::ranges::any_of(op.body, [&](const BodyStep& step) {
             return !array.capabilities.carries(step.type);
           });
  };
  for (Phase& phase : rules.phases) {
    std::erase_if(phase.rules, [&](const auto& rule) {
      return std::ranges::none_of(rule->made, is_wide_inside);
    });
    phase.forbidden.clear();
  }
  std::erase_if(rules.phases,
                [](const Phase& phase) { return phase.rules.empty() || phase.makes; });
  return rules;
}

}  // namespace

Datapath datapath_of(const Array& array) {
  const OpTable& ops = *OpTable::shipped();
  return {static_cast<unsigned>(array.capabilities.width),
          array.offers(ops[Op::div]) || array.offers(ops[Op::udiv])};
}

bool divides_cheaply(const Array& array) {
  const OpTable& ops = *OpTable::shipped();
  const bool blocks =
      array.latencies.of(ops, Op::udiv) > 1 && held_units(array.latencies, ops[Op::udiv]) != 0;
  return array.capabilities.width == 64 && array.offers(ops[Op::udiv]) && !blocks;
}

std::optional<RewriteStats> narrow_input(Graph& graph, const Rulebook& rules, const Array& array,
                                         const RewriteOptions& options, const LoopTrace& trace) {
  const Datapath datapath = datapath_of(array);
  if (datapath.takes_everything() || !loops::Cfg::can_hold(graph)) return std::nullopt;
  const auto traced = [&](const loops::Cfg& cfg) {
    if (trace) std::ranges::for_each(cfg.events, trace);
    return cfg.to_graph(false);
  };
  RewriteStats stats;
  Graph whole = graph;
  if (datapath.width < 64) {
    // Counters show their ranges only in the form of a counted loop.
    loops::Cfg counted(graph);
    index_pointers(counted);
    unrotate(counted);
    merge_counters(counted);
    count_signed(counted);
    whole = traced(counted);
    stats = rewrite(whole, fusions_of_wide_units(rules.user_rules(), array), options);
    whole = expand_defined_ops(whole, [&](NodeId id) {
              return !array.capabilities.carries(whole[id].type) ||
                     !std::ranges::all_of(whole.operands(id), [&](Value operand) {
                       return array.capabilities.carries(whole.type(operand));
                     });
            }).graph;
  }
  loops::Cfg cfg(whole);
  if (datapath.width < 64) index_pointers(cfg);
  if (!narrow(cfg, datapath) && datapath.width == 64) return std::nullopt;
  graph = traced(cfg);
  return stats;
}

}  // namespace graft
