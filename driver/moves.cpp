#include "driver/moves.h"

#include <algorithm>
#include <cassert>

#include "engine/analysis/analyses.h"
#include "engine/graph/expand.h"
#include "engine/graph/netlist.h"
#include "engine/rewrite/fixpoint.h"
#include "engine/rewrite/trace.h"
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
  for (size_t index = 0; index < ops.size(); ++index) {
    const auto op = static_cast<Op>(index);
    offered_.push_back(is_wiring(op) || array.offers(ops[op]));
  }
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

}  // namespace graft
