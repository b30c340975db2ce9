#include "flow/passes.h"

#include <algorithm>
#include <cassert>

#include "flow/narrow.h"
#include "flow/transforms.h"

namespace graft {
namespace {

using loops::Cfg;

/// A pass that takes no options, and runs only if `needs` is among them.
template <bool (*transform)(Cfg&), bool PassOptions::*needs = nullptr>
bool plain(Cfg& cfg, const PassOptions& options) {
  if constexpr (needs != nullptr) {
    if (!(options.*needs)) return false;
  }
  return transform(cfg);
}

constexpr Pass kPasses[] = {
    {"index_pointers", plain<loops::index_pointers>},
    {"unrotate", plain<loops::unrotate>},
    {"count_signed", plain<loops::count_signed>},
    {"merge_counters", plain<loops::merge_counters>},
    {"flatten", plain<loops::flatten, &PassOptions::selects>},
    {"coalesce", plain<loops::coalesce, &PassOptions::divides>},
    {"hoist", plain<loops::hoist>},
    {"hoist_arithmetic", plain<loops::hoist_arithmetic>},
    {"sink", plain<loops::sink>},
    {"promote", plain<loops::promote>},
    {"forward", plain<loops::forward>},
    {"drop_accesses", plain<loops::drop_accesses>},
    {"convert_branches", plain<loops::convert_branches, &PassOptions::selects>},
    {"split_sums", loops::split_sums},
    {"unroll_fully", plain<loops::unroll_fully, &PassOptions::unrolls>},
    {"share_indices", loops::share_indices},
    // These change only the loops whose plan asks for it.
    {"fuse_loops", plain<loops::fuse_loops>},
    {"interchange", plain<loops::interchange>},
    {"unroll_away", plain<loops::unroll_away>},
    {"unroll_and_jam", plain<loops::unroll_and_jam>},
    {"interleave", plain<loops::interleave>},
    {"unroll", plain<loops::unroll>},
    {"hoist_again", plain<loops::hoist_again>},
    {"slide_windows", plain<loops::slide_windows>},
    {"unswitch", plain<loops::unswitch, &PassOptions::has_stages>},
    {"offset_accesses", plain<loops::offset_accesses, &PassOptions::indexed>},
    {"pack_loads", plain<loops::pack_loads>},
};

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }

bool run_passes(const PassList& passes, Cfg& cfg, const PassOptions& options) {
  bool any = false;
  for (const PassStep& step : passes) {
    assert(step.pass != nullptr);
    if (!step.pass->run(cfg, options)) continue;
    any = true;
    run_passes(step.then, cfg, options);
  }
  return any;
}

bool run_pass(const PassStep& step, Graph& graph, const PassOptions& options,
              const LoopTrace& trace) {
  if (!Cfg::can_hold(graph)) return false;
  Cfg cfg(graph);
  if (step.pass->name != "index_pointers") loops::index_pointers(cfg);
  if (!run_passes({step}, cfg, options)) return false;
  narrow(cfg, options.datapath);
  graph = cfg.to_graph(false);
  for (const LoopEvent& event : cfg.events) {
    if (trace) trace(event);
  }
  return true;
}

}  // namespace graft
