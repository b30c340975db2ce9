#include "driver/candidates.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "driver/rewrite.h"
#include "engine/graph/legalize.h"

namespace graft {
namespace {

constexpr int kNoBound = INT_MAX;

bool same_nodes(const Graph& a, const Graph& b) {
  const auto same_value = [&](Value x, Value y) {
    return x.is_wire() || y.is_wire() ? x == y : a.immediate(x) == b.immediate(y);
  };
  for (NodeId id = 0; id < a.size() && a.size() == b.size(); ++id) {
    const auto ours = a.operands(id);
    const auto theirs = b.operands(id);
    if (a[id].op != b[id].op ||
        !std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), same_value)) {
      return false;
    }
  }
  return a.size() == b.size();
}

}  // namespace

std::vector<Candidate::Recipe> Workshop::recipes() const {
  using Sets = std::vector<std::string>;
  const Sets all = rules_.fusion_sets();
  std::vector<Sets> choices{{}};
  if (options_.target == Target::mapped) choices = {{}, {"speculate"}, {"loops"}};
  if (options_.target == Target::steering) {
    choices = {{"gates", "speculate"}, {"loops", "gates", "speculate"}, {}, {"loops"}};
  }
  // Longer runs buy a lower II, which only a fused modulo schedule has a use for.
  const bool delays =
      input_.form == Form::control_flow && !all.empty() && options_.target == Target::mapped;
  std::vector<Candidate::Recipe> made;
  for (const Sets& left_out : choices) {
    made.push_back({RoundEnds::at_back_edges, left_out});
    if (!delays) continue;
    made.push_back({RoundEnds::at_loop_headers, left_out});
    made.push_back({RoundEnds::at_loop_joins, left_out});
  }
  made.push_back({RoundEnds::at_back_edges, all});
  return made;
}

Candidate Workshop::fuse(const Candidate::Recipe& recipe, uint64_t rewrites,
                         const Trace& trace) const {
  Candidate made{
      recipe, input_.form == Form::control_flow ? lower_control_flow(input_, recipe.ends) : input_};
  made.unfused = recipe.left_out == rules_.fusion_sets();
  RuleSet fusions = rules_.fusions(recipe.left_out);
  for (Phase& phase : fusions.phases) {
    if (!recipe.forbids) phase.forbidden.clear();
  }
  made.stats = rewrite(made.graph, fusions,
                       {options_.map.aliasing, [&](const OpInfo& op) { return array_.offers(op); },
                        trace, rewrites});
  return made;
}

Candidate Workshop::build(const Candidate::Recipe& recipe, const Trace& trace) const {
  Candidate made = fuse(recipe, UINT64_MAX, trace);
  if (options_.target == Target::steering) {
    const RewriteStats steered = rewrite_and_steer(
        made.graph, rules_.steering(), {.aliasing = options_.map.aliasing, .trace = trace});
    made.stats.fired.insert(made.stats.fired.end(), steered.fired.begin(), steered.fired.end());
    made.stats.rewrites += steered.rewrites;
  }
  legalize(made.graph);
  made.ops = made.graph.op_count();
  return made;
}

int Workshop::bound_of(const Graph& graph) const {
  // No array holds a graph of this size, and the bound compares all pairs of accesses.
  const auto slots = static_cast<size_t>(array_.tile_count()) * array_.ctrl_mem_items;
  if (graph.form != Form::predicate || graph.op_count() > slots) return kNoBound;
  try {
    return ii_bound(graph, array_, options_.map).ii;
  } catch (const Error&) {
    return kNoBound;  // mapping it will say why
  }
}

std::vector<Candidate> Workshop::candidates(std::vector<std::string>& notes) const {
  std::vector<Candidate> made;
  std::optional<Error> first_failure;
  for (const Candidate::Recipe& recipe : recipes()) {
    // Without a mapping to compare, the unfused graph is only a last resort.
    if (options_.target != Target::mapped && !made.empty() &&
        recipe.left_out == rules_.fusion_sets())
      break;
    Candidate next{recipe, Graph()};
    try {
      next = build(recipe);
    } catch (const EndlessRules& error) {
      // That is graft's own fault, and the graph can still be compiled with fewer fusions.
      if (rules_.has_user_rules() || recipe.left_out == rules_.fusion_sets()) throw;
      notes.push_back(std::string("some fusions were left out: ") + error.what());
      continue;
    } catch (const Error& error) {
      // What the user forbids may be left by some recipes only.
      if (!rules_.has_user_rules()) throw;
      if (!first_failure) first_failure = error;
      continue;
    }
    const auto known = std::find_if(made.begin(), made.end(), [&](const Candidate& earlier) {
      return same_nodes(earlier.graph, next.graph);
    });
    if (known != made.end()) {
      known->unfused |= next.unfused;
      continue;
    }
    next.ii_bound = options_.target == Target::mapped ? bound_of(next.graph) : 0;
    made.push_back(std::move(next));
  }
  if (made.empty()) throw Error(first_failure.value());
  std::stable_sort(made.begin(), made.end(), [](const Candidate& a, const Candidate& b) {
    return std::pair(a.ii_bound, a.ops) < std::pair(b.ii_bound, b.ops);
  });
  return made;
}

std::vector<SetReport> Workshop::report_sets(const Candidate::Recipe& recipe) const {
  Candidate::Recipe partial{RoundEnds::at_back_edges, rules_.fusion_sets(), false};
  const auto measure = [&] {
    Graph graph = fuse(partial).graph;
    legalize(graph);
    return std::pair(bound_of(graph), graph.op_count());
  };
  std::vector<SetReport> reports;
  std::pair before = measure();
  const auto add_report = [&](const std::string& name) {
    const std::pair after = measure();
    const auto shown = [](int bound) { return bound == kNoBound ? 0 : bound; };
    reports.push_back({name, after.second, shown(after.first), after < before, before.second,
                       shown(before.first)});
    before = after;
  };
  if (std::exchange(partial.ends, recipe.ends) != recipe.ends) add_report("shorter rounds");
  for (const std::string& name : rules_.fusion_sets()) {
    if (std::count(recipe.left_out.begin(), recipe.left_out.end(), name) != 0) continue;
    std::erase(partial.left_out, name);
    add_report(name);
  }
  return reports;
}

}  // namespace graft
