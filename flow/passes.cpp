#include "flow/passes.h"

#include <cassert>

#include "flow/transforms.h"

namespace graft {
namespace {

using loops::Cfg;

struct LoopPass {
  std::string_view name;
  bool (*run)(Cfg&);
};

// Each sees more once addresses are indices, so all but that pass have it run first.
constexpr LoopPass kPasses[] = {
    {"index_pointers", nullptr},
    {"unrotate", loops::unrotate},
    {"count_signed", loops::count_signed},
    {"merge_counters", loops::merge_counters},
    {"flatten", loops::flatten},
    {"coalesce", loops::coalesce},
    {"hoist", loops::hoist},
    {"sink", loops::sink},
    {"promote", loops::promote},
    {"forward", loops::forward},
    {"drop_accesses", loops::drop_accesses},
    {"convert_branches", loops::convert_branches},
    {"split_sums", [](Cfg& cfg) { return loops::split_sums(cfg, false); }},
    {"unroll_fully", loops::unroll_fully},
};

}  // namespace

std::vector<std::string> loop_pass_names() {
  std::vector<std::string> names;
  for (const LoopPass& pass : kPasses) names.emplace_back(pass.name);
  return names;
}

bool run_loop_pass(std::string_view name, Graph& graph, const LoopPassOptions& options) {
  const LoopPass* pass = std::find_if(std::begin(kPasses), std::end(kPasses),
                                      [&](const LoopPass& each) { return each.name == name; });
  assert(pass != std::end(kPasses));
  if (pass == std::end(kPasses) || !Cfg::can_hold(graph)) return false;
  Cfg cfg(graph);
  const bool indexed = loops::index_pointers(cfg);
  if (!(pass->run != nullptr ? pass->run(cfg) : indexed)) return false;
  graph = cfg.to_graph(false);
  for (const LoopEvent& event : cfg.events) {
    if (options.trace) options.trace(event);
  }
  return true;
}

}  // namespace graft
