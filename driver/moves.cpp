#include "driver/moves.h"

#include <algorithm>
#include <cassert>
#include <map>
#include <tuple>

#include "arch/fit.h"
#include "engine/analysis/analyses.h"
#include "engine/graph/expand.h"
#include "engine/graph/netlist.h"
#include "engine/rewrite/fixpoint.h"
#include "support/random.h"

namespace graft {
namespace {

void count(RewriteStats& stats, const std::shared_ptr<const Rule>& rule, const std::string& phase,
           uint64_t times) {
  auto known = std::ranges::find(stats.fired, rule, &RewriteStats::Fired::rule);
  if (known == stats.fired.end()) known = stats.fired.insert(known, {rule, phase});
  known->times += times;
  stats.rewrites += times;
  stats.last = rule;
}

// In each round every op that does not fit takes its cheapest rewrite: the one that leaves the
// fewest missing ops, and then makes the fewest. A rewrite may leave a missing op, as a product is
// taken apart one bit at a time. So that two rules do not undo each other for ever, the one that
// was used less for the same op of the input goes first, and the rounds are limited. At the
// limit it starts again without the ops that it could not get rid of, so that only those are left.

constexpr int kMaxRounds = 200;  // a product of 64 bits takes up to 100
constexpr int kLongestCircle = 8;
constexpr size_t kSpareNodes = 1000;
constexpr size_t kMaxGrowth = 16;

bool is_merging(const Graph& graph, Value value) {
  return graph.op(value) == Op::prev && graph[value.node()].operand_count > 1;
}

/// A join can take its reserves one by one. For any other reader the reserve itself must change.
void add_reserve_places(const Graph& graph, NodeId reader, std::vector<NodeId>& places) {
  const auto operands = graph.operands(reader);
  const bool starts = graph[reader].op == Op::phi_start;
  if (graph[reader].op == Op::phi || (starts && is_merging(graph, operands[1]))) {
    return places.push_back(reader);
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    Value reserve = operands[i];
    if (starts && i == 1 && graph.op(reserve) == Op::prev)
      reserve = graph.operand(reserve.node(), 0);
    if (graph.op(reserve) == Op::prev) places.push_back(reserve.node());
  }
}

/// Leaves out each patch that overlaps an earlier one.
void drop_overlapping(std::vector<PatchRef>& patches) {
  std::map<NodeId, bool> written;
  std::erase_if(patches, [&](PatchRef patch) {
    const auto claims = patch.all->claims_of(patch.index);
    const bool overlaps = std::ranges::any_of(claims, [&](Patches::Claim claim) {
      const auto held = written.find(claim.node);
      return held != written.end() && (held->second || claim.writes != 0);
    });
    for (size_t i = 0; i < claims.size() && !overlaps; ++i) {
      written[claims[i].node] |= claims[i].writes != 0;
    }
    return overlaps;
  });
}

}  // namespace

const std::shared_ptr<const Rule>& body_rule() {
  static const auto rule = std::make_shared<const Rule>(
      Rule{.name = "take_apart",
           .place = {std::make_shared<const Source>(Source{"the op's body", ""})},
           .shipped = true});
  return rule;
}

Moves::Moves(const Rulebook::MoveRules& step, const OpTable& ops, const Array& array)
    : step_(step), array_(array), rules_(step.rules.rules, ops), cleaners_(step.then.rules, ops) {
  for (const OpInfo& info : ops) offered_.push_back(is_wiring(info.op) || array.offers(info));
}

Patches Moves::find(Graph& graph, std::span<const NodeId> roots) const {
  Editor editor(graph);
  editor.sweep();
  Analyses analyses(graph);
  const Snapshot snapshot{graph, editor.uses(), nullptr, &analyses};
  const Refusals none;
  Patches found;
  PatchBuilder builder(rules_, snapshot, rules_.trie.looks_at_users() ? &editor.users() : nullptr,
                       none, found);
  for (const NodeId root : roots) builder.try_all_at(root);
  return found;
}

size_t Moves::missing_ops(const Graph& graph, PatchRef patch) const {
  const auto is_missing = [&](const Patches::NewNode& made) {
    const Node& node = made.node;
    const auto index = static_cast<size_t>(node.op);
    if (index >= offered_.size() || !offered_[index]) return true;
    if (node.op != Op::icmp && node.op != Op::fcmp) return false;
    const Value test = patch.all->operands_of(node).back();
    const Immediate& word = Patches::is_computed(test)
                                ? patch.all->computed[test.pool_index() - Patches::kLocal]
                                : graph.immediate(test);
    const std::string name = (*graph.ops)[node.op].name + "." + std::string(word.keyword().text());
    return std::ranges::count(array_.capabilities.without_ops, name) != 0;
  };
  return static_cast<size_t>(std::ranges::count_if(patch.all->nodes_of(patch.index), is_missing));
}

bool Moves::apply(Rewritten& draft, std::span<const PatchRef> patches,
                  const RewriteOptions& options) const {
  assert(draft.graph.form == Form::predicate && !patches.empty());
  if (draft.stats.rewrites >= options.stop_after) return false;
  patches = patches.first(std::min(patches.size(), options.stop_after - draft.stats.rewrites));
  if (options.trace) draft.graph.names.traced = true;
  Graph changed = draft.graph;
  Editor editor(changed);
  std::vector<RewriteEvent> events;
  if (options.trace) {
    Editor counter(draft.graph);
    counter.sweep();
    PatchDescriber describer(draft.graph, counter.uses());
    for (const PatchRef patch : patches)
      events.push_back(describer.describe(patch, *rules_.recipes[patch->rule].rule));
  }
  editor.commit_all(patches);
  if (!editor.arrange(true)) return false;
  for (const RewriteEvent& event : events) options.trace(event);
  for (const PatchRef patch : patches)
    count(draft.stats, rules_.recipes[patch->rule].rule, step_.rules.name, 1);
  draft.graph = std::move(changed);
  return true;
}

void Moves::clean_up(Rewritten& draft, const RewriteOptions& options) const {
  if (cleaners_.recipes.empty()) return;
  RewriteRun run(draft.graph, options);
  run.stats.rewrites = draft.stats.rewrites;
  const std::vector<uint64_t> times = run_to_fixpoint(run, step_.then, cleaners_);
  run.editor.arrange();
  for (size_t i = 0; i < times.size(); ++i) {
    if (times[i] != 0) count(draft.stats, cleaners_.recipes[i].rule, step_.then.name, times[i]);
  }
}

bool take_apart(Rewritten& draft, NodeId id, const RewriteOptions& options) {
  assert(!draft.graph.info(id).body.empty());
  if (draft.stats.rewrites >= options.stop_after) return false;
  Expansion parts = expand_defined_ops(draft.graph, [&](NodeId other) { return other == id; });
  if (options.trace) {
    std::vector<NodeId> made;
    for (NodeId part = 0; part < parts.graph.size(); ++part) {
      if (parts.origin[part] == id) made.push_back(part);
    }
    options.trace({*body_rule(), draft.graph[id].line, netlist_text(draft.graph, {&id, 1}, "  "),
                   netlist_text(parts.graph, made, "  ")});
  }
  draft.graph = std::move(parts.graph);
  Editor(draft.graph).arrange();
  count(draft.stats, body_rule(), "choose", 1);
  return true;
}

uint64_t fingerprint(const Graph& graph) {
  uint64_t hash = 0;
  const auto add = [&](uint64_t part) { hash = mix_bits(hash + 1) ^ part; };
  for (NodeId id = 0; id < graph.size(); ++id) {
    add(static_cast<uint64_t>(graph[id].op) << 32 | graph[id].type.bits());
    for (const Value value : graph.operands(id)) {
      if (value.is_immediate()) add(static_cast<uint64_t>(graph.immediate(value).kind));
      add(value.is_wire() ? value.node() : graph.immediate(value).bits);
    }
  }
  return hash;
}

Fitter::Fitter(const Rulebook& rules, const Array& array, Target target)
    : array_(array), target_(target), moves_(rules.fit(), *rules.ops(), array) {
  for (const Phase& phase : rules.user_rules().phases) {
    for (const auto& rule : phase.rules) {
      for (const OpForm& form : rule->made) {
        if (!rule->shipped && form.ops.size() == 1) made_by_user_.push_back(form.ops[0]);
      }
    }
  }
}

std::vector<NodeId> Fitter::places(const Graph& graph) const {
  std::vector<NodeId> found;
  for (const auto [id, kind] : misfits(graph, array_)) {
    const OpInfo& info = graph.info(id);
    const bool holds_constant = graph[id].op == Op::constant || graph[id].op == Op::grant_always;
    if (kind == Misfit::Kind::immediate_operands || holds_constant) continue;  // `legalize` does it
    if (kind == Misfit::Kind::width) continue;  // only control flow can be narrowed
    if (target_ == Target::steering &&
        (info.lenient || !(kind == Misfit::Kind::unit || kind == Misfit::Kind::without_ops))) {
      continue;
    }
    const auto operands = graph.operands(id);
    const auto merging =
        std::ranges::find_if(operands, [&](Value v) { return is_merging(graph, v); });
    if (kind == Misfit::Kind::operand_merge ||
        (kind == Misfit::Kind::inputs && merging != operands.end())) {
      add_reserve_places(graph, id, found);
    } else {
      found.push_back(id);
    }
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

void Fitter::fit(Rewritten& draft, const RewriteOptions& options) const {
  if (draft.graph.form != Form::predicate || places(draft.graph).empty()) return;
  const Rewritten before = draft;
  std::set<Op> given_up;
  RewriteOptions quiet = options;
  quiet.trace = nullptr;
  while (!try_fit(draft, given_up, quiet)) draft = before;
  // A trace shows only the attempt that is kept.
  if (options.trace) try_fit(draft = before, given_up, options);
  moves_.clean_up(draft, options);
}

bool Fitter::try_fit(Rewritten& draft, std::set<Op>& given_up,
                     const RewriteOptions& options) const {
  const size_t node_limit = kSpareNodes + kMaxGrowth * draft.graph.size();
  std::map<std::pair<uint32_t, uint32_t>, int> used;  // by line and rule
  std::set<Op> circling;                              // those that the last rounds still worked on
  for (int round = 0;; ++round) {
    std::vector<NodeId> roots = places(draft.graph);
    std::erase_if(roots, [&](NodeId id) { return given_up.contains(draft.graph[id].op); });
    if (roots.empty()) return true;
    const bool is_over = round == kMaxRounds || draft.graph.size() > node_limit;
    if (is_over || round >= kMaxRounds - kLongestCircle) {
      for (const NodeId id : roots) circling.insert(draft.graph[id].op);
    }
    if (is_over) {
      given_up.merge(circling);
      assert(circling.empty());  // all were new, so `fit` comes to an end
      return false;
    }
    const Graph& graph = draft.graph;
    const auto fused = std::ranges::find_if(roots, [&](NodeId id) {
      return !graph.info(id).body.empty() && !made_by_user(graph[id].op);
    });
    if (fused != roots.end() && take_apart(draft, *fused, options)) {
      --round;  // bodies are finite
      continue;
    }
    const Patches found = moves_.find(draft.graph, roots);
    const auto rank = [&](PatchRef patch) {
      const size_t missing = moves_.missing_ops(graph, patch);
      return std::tuple(missing, missing == 0 ? 0 : used[{graph[patch->root].line, patch->rule}],
                        found.nodes_of(patch.index).size(), patch->rule);
    };
    std::vector<PatchRef> best;
    for (uint32_t index = 0; index < found.patches.size(); ++index) {
      const PatchRef patch{&found, index};
      if (best.empty() || best.back()->root != patch->root) best.push_back(patch);
      if (rank(patch) < rank(best.back())) best.back() = patch;
    }
    drop_overlapping(best);
    for (const PatchRef patch : best) ++used[{graph[patch->root].line, patch->rule}];
    if (best.empty() || !moves_.apply(draft, best, options)) return true;
  }
}

}  // namespace graft
