#include "driver/stage_library.h"

#include <algorithm>
#include <cmath>

namespace graft {
namespace {

using loops::StageCode;

/// Straight code of more ops than this maps much sooner in parts, and runs hardly slower.
constexpr size_t kMaxStraightOps = 96;
/// A mapping that needs this much more than its bound is given up.
constexpr int kMaxExtraII = 4;
constexpr size_t kMaxOpsMappedTwice = 100;

std::vector<uint64_t> key_of(const StageCode& code) {
  const Graph& graph = code.graph;
  std::vector<uint64_t> key{graph.aliasing.may_overlap, graph.arguments.size(),
                            graph.globals.size()};
  for (const bool is_restricted : graph.aliasing.restricted) key.push_back(is_restricted ? 1 : 0);
  key.push_back(UINT64_MAX);
  for (const Symbol type : graph.aliasing.access_types) key.push_back(type.id());
  key.push_back(UINT64_MAX);
  for (const Type type : graph.arguments) key.push_back(type.bits());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    key.push_back(uint64_t{node.type.bits()} << 32 | static_cast<uint64_t>(node.op) << 16 |
                  node.operand_count);
    for (const Value value : graph.operands(id)) {
      if (value.is_wire()) {
        key.insert(key.end(), {UINT64_MAX, value.node()});
      } else {
        const Immediate& immediate = graph.immediate(value);
        key.push_back(uint64_t{immediate.type.bits()} << 8 | static_cast<uint64_t>(immediate.kind));
        key.push_back(immediate.bits);
      }
    }
  }
  return key;
}

double rounds_of(const StageCode& code, RoundEnds ends) {
  double rounds = code.back_edges;
  for (const StageCode::LoopUse& loop : code.loops) {
    const bool is_late =
        ends == RoundEnds::at_inner_headers ? loop.is_nested : ends != RoundEnds::at_back_edges;
    if (is_late) rounds += loop.entries;
  }
  return rounds;
}

/// The soonest that a round can return, if every route takes one cycle.
int soonest_return(const Graph& graph, const Latencies& latencies, int ii, bool loops) {
  constexpr int kSweeps = 3;
  std::vector<int> ready(graph.size());
  int length = 1;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      const Op op = graph[id].op;
      int start = op == Op::prev ? INT32_MIN / 2 : 0;
      for (const Value value : graph.operands(id)) {
        if (value.is_wire() && graph.op(value) != Op::block)
          start = std::max(start, ready[value.node()]);
      }
      ready[id] =
          op == Op::prev ? start - ii : start + (is_wiring(op) ? 0 : latencies.of(*graph.ops, op));
      if (is_return(op)) length = std::max(length, ready[id]);
      if (graph.info(id).writes) length = std::max(length, start + 1 - (loops ? ii : 0));
    }
  }
  return length;
}

int ceiling(double amount, int share) {
  return static_cast<int>(std::ceil(amount / std::max(share, 1)));
}

}  // namespace

StageLibrary::StageLibrary(const Rulebook& rules, const Array& array, const CompileOptions& options)
    : rules_(rules), array_(array), options_{.map = options.map} {
  options_.quick = true;
  options_.map.prove = false;
}

StageLibrary::Entry& StageLibrary::find(const StageCode& code) {
  const auto [entry, is_new] = entries_.try_emplace(key_of(code), Entry{code.graph});
  if (is_new) count(entry->second, code);
  return entry->second;
}

double StageLibrary::cycles(const Entry& entry, const StageCode& code) {
  return cycles_without_stalls(entry, code) + entry.mapped.stalls * rounds_of(code, entry.ends);
}

double StageLibrary::cycles_without_stalls(const Entry& entry, const StageCode& code) {
  return entry.length + entry.ii * rounds_of(code, entry.ends);
}

double StageLibrary::likely_cycles(const Entry& entry, const StageCode& code) {
  if (entry.knowledge == Knowledge::mapped) return cycles(entry, code);
  const double ii = std::max<double>(entry.likely.ii, entry.ii);
  return entry.likely.length + ii * rounds_of(code, RoundEnds::at_inner_headers);
}

double StageLibrary::ops_with_users_units(const Graph& source) const {
  if (!rules_.has_user_rules()) return HUGE_VAL;
  try {
    const Rewritten fused =
        CandidateBuilder(source, rules_, array_, options_).fuse({.forbids = false});
    const bool has_any = std::ranges::any_of(
        fused.stats.fired, [](const auto& fired) { return !fired.rule->shipped; });
    return has_any ? static_cast<double>(fused.graph.op_count()) : HUGE_VAL;
  } catch (const Error&) {
    return HUGE_VAL;  // bounding the stage will meet it again
  }
}

void StageLibrary::count(Entry& entry, const StageCode& code) const {
  const Graph& graph = entry.source;
  size_t ops = 0;
  size_t accesses = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    ops += graph.info(id).units.empty() ? 0 : 1;
    accesses += graph.info(id).accesses_memory() ? 1 : 0;
  }
  // Fusion saves some ops, and each loop brings a few.
  double slots = 0.75 * static_cast<double>(ops) + 3.0 * static_cast<double>(code.loops.size());
  const double fused = code.loops.empty() ? HUGE_VAL : ops_with_users_units(graph);
  slots = std::min(slots, fused);
  const int ports = std::max(tiles_for(array_, (*graph.ops)[Op::load]),
                             tiles_for(array_, (*graph.ops)[Op::load_indexed]));
  entry.ii = std::max(
      {1, ceiling(slots, array_.tile_count()), ceiling(static_cast<double>(accesses), ports)});
  entry.counted_ii = entry.ii;
  entry.likely = estimate_stage(code, array_, fused);
  const bool loops = code.back_edges > 0 || !code.loops.empty();
  entry.length = loops ? 4 : soonest_return(graph, array_.latencies, 1, false) + 1;
  entry.is_too_large = entry.ii > array_.ctrl_mem_items || (!loops && ops > kMaxStraightOps);
}

void StageLibrary::bound(Entry& entry, const StageCode& code) {
  std::vector<Candidate> all =
      CandidateBuilder(entry.source, rules_, array_, options_).candidates(notes);
  const auto length_of = [&](const Candidate& candidate) {
    return soonest_return(candidate.graph, array_.latencies, candidate.ii_bound,
                          !code.loops.empty());
  };
  const size_t slots = static_cast<size_t>(array_.tile_count()) * array_.ctrl_mem_items;
  if (all[0].ii_bound > array_.ctrl_mem_items) {
    // Without a bound, it is not the size that is at fault.
    entry.is_too_large = all[0].ii_bound != kNoBound || all[0].ops > slots;
    entry.is_refused = !entry.is_too_large;
    return;
  }
  std::erase_if(all, [&](const Candidate& each) { return each.ii_bound > array_.ctrl_mem_items; });
  std::ranges::stable_sort(all, {}, [&](const Candidate& each) {
    return length_of(each) + each.ii_bound * rounds_of(code, each.variant.ends);
  });
  if (all.size() > 2) all.erase(all.begin() + 2, all.end());
  entry.ii = all[0].ii_bound;
  entry.length = length_of(all[0]) + 1;
  entry.ends = all[0].variant.ends;
  entry.candidates = std::move(all);
}

void StageLibrary::map(Entry& entry, const StageCode& code, bool is_hot) {
  MapOptions options = options_.map;
  if (!is_hot) options.effort /= 4;
  size_t best = 0;
  for (size_t i = 0; i < entry.candidates.size(); ++i) {
    const Candidate& candidate = entry.candidates[i];
    options.max_ii = entry.mapped.found() ? entry.ii - 1 : candidate.ii_bound + kMaxExtraII;
    if (i > 0 && (!is_hot || code.loops.empty() || options.max_ii < candidate.ii_bound)) break;
    if (i > 0 && entry.mapped.found() && candidate.ops > kMaxOpsMappedTwice) break;
    mapped_ops_ += candidate.ops;
    MapResult result = map_graph(candidate.graph, array_, options);
    if (!result.found()) continue;
    best = i;
    entry.ii = result.mapping.ii;
    entry.ends = candidate.variant.ends;
    for (NodeId id = 0; id < candidate.graph.size(); ++id) {
      if (is_return(candidate.graph[id].op)) entry.length = result.mapping.placements[id].time + 1;
    }
    entry.mapped = std::move(result);
  }
  entry.is_too_large = !entry.mapped.found();
  std::swap(entry.candidates[0], entry.candidates[best]);
}

void StageLibrary::refine(Entry& entry, const StageCode& code, bool is_hot) {
  const bool is_bounded = entry.knowledge == Knowledge::bounded;
  entry.knowledge = is_bounded ? Knowledge::mapped : Knowledge::bounded;
  try {
    is_bounded ? map(entry, code, is_hot) : bound(entry, code);
  } catch (const Error&) {
    entry.is_refused = true;  // compiling the input as one function will say why
  }
}

}  // namespace graft
