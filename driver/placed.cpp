#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <set>

#include "arch/legality.h"
#include "arch/spatial/layout.h"
#include "arch/spatial/netlist.h"
#include "arch/spatial/pace.h"
#include "driver/program.h"
#include "support/parallel.h"

namespace graft {
namespace {

using spatial::Netlist;

constexpr size_t kMostTracedFirings = 150'000;
constexpr size_t kMostReportedFirings = 2'000'000;
constexpr int kMostBuffersAgainstDeadlock = 3;  // in one queue
constexpr size_t kMostRunsCompared = 8;
constexpr int kRoomyDepth = 16;
constexpr double kUnprovedPenalty = 1.05;  // a proof against deadlock is worth a few cycles
constexpr double kSurveyEffort = 0.3;
constexpr size_t kFinalLayouts = 2;

const Capabilities::Steering& limits_of(const Graph& graph, const Array& array) {
  if (!array.capabilities.steering) {
    graph.fail(kNoNode,
               fmt::format("placed form needs an array with 'steering' among its capabilities, "
                           "and {} has none; try --arch spatial",
                           array.name));
  }
  return *array.capabilities.steering;
}

spatial::Timing timing_of(const Netlist& netlist, const TokenTrace& trace) {
  std::vector<spatial::Firing> firings;
  firings.reserve(trace.firings.size());
  for (const TokenTrace::Firing& firing : trace.firings) {
    firings.push_back({netlist.cell_of[firing.op], firing.takes, firing.gives});
  }
  return {netlist, std::move(firings)};
}

/// The graph with the buffers that make it free of deadlock for every input, if a few do.
std::optional<Graph> made_live(const Netlist& netlist, int depth) {
  std::vector<int> counts(netlist.queues.size());
  std::vector<int> capacities(counts.size(), depth);
  for (;;) {
    const spatial::Liveness liveness = spatial::check_liveness(netlist, capacities);
    if (liveness.proved) return netlist.with_buffers(counts).graph;
    if (!liveness.full_queue || ++counts[*liveness.full_queue] > kMostBuffersAgainstDeadlock)
      return std::nullopt;
    capacities[*liveness.full_queue] += depth;
  }
}

/// The runs by which layouts are judged: the first, which is the typical one, and the longest other
/// one that can be recorded whole, in case the first skips a loop.
std::vector<size_t> runs_to_profile(const Graph& graph, std::span<const Run> runs,
                                    const RunOptions& options) {
  if (runs.empty()) return {};
  std::vector<size_t> chosen{0};
  Mapping roomy;
  roomy.queue_depth = kRoomyDepth;
  size_t most = 0;
  for (size_t index = 1; index < std::min(runs.size(), kMostRunsCompared); ++index) {
    const TokenTrace trace =
        trace_tokens(graph, roomy, runs[index].arguments, options, kMostTracedFirings / 4);
    if (!trace.returned || trace.firings.size() <= most) continue;
    most = trace.firings.size();
    chosen = {0, index};
  }
  return chosen;
}

/// One of the graphs to choose from, on its way to a layout.
class LayoutCandidate {
 public:
  LayoutCandidate(const Graph& given, const Array& array, const RunOptions& options)
      : graph_(given), array_(array), options_(options) {
    unplaced_.queue_depth = limits_of(given, array).queue_depth;
    const Netlist netlist(given, array.latencies);
    if (!spatial::Floor(netlist, array).first_sites(shortage)) return;
    std::optional<Graph> live = made_live(netlist, unplaced_.queue_depth);
    is_live = live.has_value();
    if (live) graph_ = std::move(*live);
  }

  /// Where the analysis could not rule deadlock out, all runs must get through, and without the
  /// room that links add.
  void record(std::span<const Run> runs, std::span<const size_t> profiled) {
    for (size_t index = 0; index < runs.size(); ++index) {
      const bool kept = std::ranges::count(profiled, index) != 0;
      if (is_live && !kept) continue;
      TokenTrace trace =
          trace_tokens(graph_, unplaced_, runs[index].arguments, options_, kMostTracedFirings);
      if (trace.deadlock) {
        lengthen(*trace.deadlock);
        traces_.clear();
        index = SIZE_MAX;  // starts over
      } else if (kept) {
        traces_.push_back(std::move(trace));
      }
    }
    if (traces_.empty() || traces_[0].returned) return;
    const Outcome whole = run(graph_, nullptr, runs[0].arguments, options_);
    scale_ = static_cast<double>(whole.firings) / static_cast<double>(traces_[0].firings.size());
  }

  std::optional<spatial::Layout> lay_out(double effort, uint64_t seed, std::string& lack) const {
    const Netlist netlist(graph_, array_.latencies);
    spatial::Profile profile;
    for (const TokenTrace& trace : traces_) profile.runs.push_back(timing_of(netlist, trace));
    auto layout = spatial::lay_out(spatial::Floor(netlist, array_), profile, effort, seed, lack);
    // Runs that were cut short compare by the cycles that they would take at their pace.
    const double scale = scale_ * (is_live ? 1 : kUnprovedPenalty);
    if (layout) layout->cycles = static_cast<int>(std::min(1e9, layout->cycles * scale));
    return layout;
  }

  std::string shortage;  // of tiles; empty if there are enough
  bool is_live = false;

 private:
  /// A queue that needs more than one buffer is taken to pile up tokens, and would fill on a
  /// longer run.
  void lengthen(const TokenTrace::Deadlock& deadlock) {
    const Netlist netlist(graph_, array_.latencies);
    const bool full = deadlock.reader != kNoNode;
    const uint32_t queue = full ? netlist.queue_at(deadlock.reader, deadlock.operand) : 0;
    if (!full || spatial::is_buffer(graph_, deadlock.reader) ||
        spatial::is_buffer(graph_, netlist.value(queue))) {
      graph_.fail(kNoNode, fmt::format("{} does not work with queues of {}: {}", graph_.name,
                                       unplaced_.queue_depth, deadlock.message));
    }
    std::vector<int> counts(netlist.queues.size());
    counts[queue] = 1;
    graph_ = netlist.with_buffers(counts).graph;
  }

  Graph graph_;
  const Array& array_;
  const RunOptions& options_;
  Mapping unplaced_;
  std::vector<TokenTrace> traces_;
  double scale_ = 1;
};

[[noreturn]] void fail_to_fit(const Graph& graph, const Array& array, const std::string& shortage) {
  graph.fail(kNoNode,
             fmt::format("{} does not fit on {}: {}; {}", graph.name, array.name, shortage,
                         spatial::array_that_would_do(Netlist(graph, array.latencies), array)));
}

struct LayoutAttempt {
  size_t candidate = 0;
  uint64_t seed = 0;
  std::optional<spatial::Layout> layout;
  std::string shortage;
};

std::vector<spatial::QueueTiming> queues_of(const Netlist& netlist, const Mapping& mapping) {
  std::vector<spatial::QueueTiming> queues(netlist.queues.size());
  for (const Route& route : mapping.routes) {
    if (!netlist.graph.operand(route.user, route.operand).is_wire()) continue;
    const uint32_t queue = netlist.queue_at(route.user, route.operand);
    const int links = static_cast<int>(route.hops.size());
    queues[queue] = {netlist.delay(queue, links), mapping.queue_depth + links};
  }
  return queues;
}

/// All of the report but whether the graph is free of deadlock.
PlacedReport measure(const Netlist& netlist, const Mapping& mapping, std::span<const Run> runs,
                     const RunOptions& options) {
  PlacedReport report;
  for (const Netlist::Cell& cell : netlist.cells) {
    if (mapping.placements[cell.node].tile >= 0) ++(cell.flow ? report.flow_ops : report.tile_ops);
    if (spatial::is_buffer(netlist.graph, cell.node)) ++report.buffers;
  }
  std::set<int> links;
  for (const Route& route : mapping.routes) {
    for (const Hop& hop : route.hops) links.insert(hop.id);
  }
  report.links = links.size();
  const std::vector<spatial::QueueTiming> queues = queues_of(netlist, mapping);
  // Each loop is measured in the first run in which it iterates.
  size_t budget = kMostReportedFirings;
  for (size_t index = 0; index < runs.size() && budget > 0; ++index) {
    const TokenTrace trace =
        trace_tokens(netlist.graph, mapping, runs[index].arguments, options, budget);
    budget -= std::min(budget, trace.firings.size());
    spatial::Timing timing = timing_of(netlist, trace);
    for (LoopPace& pace : spatial::measure_loops(netlist, timing, queues)) {
      if (std::ranges::count(report.loops, pace.decider, &LoopPace::decider) == 0)
        report.loops.push_back(std::move(pace));
    }
  }
  std::ranges::sort(report.loops, {}, &LoopPace::decider);
  return report;
}

}  // namespace

BestLayout lay_out_best(std::span<const Graph> candidates, const Array& array,
                        std::span<const Run> runs, double effort, uint64_t step_limit) {
  assert(!candidates.empty());
  limits_of(candidates.front(), array);
  RunOptions options = run_options(array, step_limit);
  options.firing_orders = 0;
  std::vector<LayoutCandidate> prepared;
  std::vector<LayoutAttempt> attempts;
  std::vector<size_t> profiled;
  std::optional<Error> first_failure;
  for (size_t index = 0; index < candidates.size(); ++index) {
    LayoutCandidate& candidate = prepared.emplace_back(candidates[index], array, options);
    try {
      if (candidate.shortage.empty()) {
        if (profiled.empty()) profiled = runs_to_profile(candidates[index], runs, options);
        candidate.record(runs, profiled);
      }
      attempts.push_back({index});
    } catch (const Error& error) {
      if (!first_failure) first_failure = error;
    }
  }
  if (attempts.empty()) throw Error(first_failure.value());

  // A quick layout of each graph finds the one that is worth the full effort.
  const auto try_from = [&](size_t first, double scale) {
    for_each_job(attempts.size() - first, [&](size_t job) {
      LayoutAttempt& attempt = attempts[first + job];
      attempt.layout = prepared[attempt.candidate].lay_out(scale, attempt.seed, attempt.shortage);
    });
    std::ranges::stable_sort(attempts, {}, [&](const LayoutAttempt& attempt) {
      return std::tuple(
          !attempt.layout, attempt.layout ? attempt.layout->cycles : 0,
          attempt.layout ? attempt.layout->graph.size() : candidates[attempt.candidate].size());
    });
  };
  if (attempts.size() > 1) try_from(0, kSurveyEffort * effort);
  const size_t surveyed = attempts.size();
  for (uint64_t seed = 1; seed <= kFinalLayouts; ++seed) {
    attempts.push_back({attempts[0].candidate, seed});
  }
  if (surveyed == 1) attempts.erase(attempts.begin());
  try_from(attempts.size() - kFinalLayouts, effort);

  LayoutAttempt& best = attempts[0];
  if (!best.layout) fail_to_fit(candidates[best.candidate], array, best.shortage);
  BestLayout made{{std::move(best.layout->graph), std::move(best.layout->mapping)}, best.candidate};
  assert(made.stage.mapping.ii == 0);
  made.report = measure(Netlist(made.stage.graph, array.latencies), made.stage.mapping, runs,
                        run_options(array, step_limit));
  made.report.deadlock_free = prepared[best.candidate].is_live;
  return made;
}

void check_placed(const Graph& graph, const Mapping& mapping, const Array& array) {
  limits_of(graph, array);
  spatial::check_layout(graph, mapping, array);
}

PlacedReport report_placed(const Graph& graph, const Mapping& mapping, const Array& array,
                           std::span<const Run> runs) {
  Mapping timed = mapping;
  timed.queue_depth = limits_of(graph, array).queue_depth;
  const Netlist netlist(graph, array.latencies);
  PlacedReport report = measure(netlist, timed, runs, run_options(array));
  std::vector<int> capacities;
  for (const spatial::QueueTiming& queue : queues_of(netlist, timed))
    capacities.push_back(queue.capacity);
  report.deadlock_free = spatial::check_liveness(netlist, capacities).proved;
  return report;
}

}  // namespace graft
