// Each choice of terms is wired up in a scratch copy of the graph and put to the matcher, so a
// rule's conditions and types count as they always do. A tree of n terms has n - 1 ops in any
// grouping, so the copy needs no new nodes and its counts of uses stay right.
#include "engine/rewrite/fixpoint.h"

#include <algorithm>
#include <deque>
#include <set>

#include "engine/analysis/analyses.h"
#include "engine/analysis/recurrences.h"
#include "engine/rules/traits.h"

namespace graft {
namespace {

constexpr int kChoicesPerTerm = 128;  // of a tree, for each rule
constexpr size_t kMostTreeOps = 1'024;

bool is_associative(Op op) {
  return op == Op::add || op == Op::mul || op == Op::and_ || op == Op::or_ || op == Op::xor_;
}

ptrdiff_t uses_in_pattern(const Rule& rule, VariableId variable) {
  ptrdiff_t count = 0;
  for (const OpForm& form : rule.pattern) {
    count += std::ranges::count(form.operands, variable, &Operand::variable);
  }
  return count;
}

/// Whether the operand names no op and no immediate.
bool takes_any_op(const Rule& rule, const Operand& operand) {
  return operand.kind == Operand::Kind::variable &&
         rule.variables[operand.variable].kind != Variable::Kind::immediate &&
         definition_of(operand.variable, rule.pattern) == nullptr;
}

bool has_list(const OpForm& form) {
  return std::ranges::count(form.operands, Operand::Kind::list, &Operand::kind) != 0;
}

int add_joins(const Rule& rule, const OpForm& form, Grouping& grouping) {
  std::array<int, 2> join{};
  for (size_t i = 0; i < 2; ++i) {
    const Operand& operand = form.operands[i];
    const OpForm* inner = definition_of(operand.variable, rule.pattern);
    if (inner != nullptr && inner->ops == form.ops && !has_list(*inner) &&
        uses_in_pattern(rule, operand.variable) == 1) {
      join[i] = add_joins(rule, *inner, grouping);
    } else {
      join[i] = static_cast<int>(grouping.terms.size());
      grouping.terms.push_back(&operand);
    }
  }
  grouping.joins.push_back(join);
  return -static_cast<int>(grouping.joins.size());
}

class Regrouper {
 public:
  Regrouper(RewriteRun& run, std::span<const Grouping> groupings)
      : editor_(run.editor), graph_(run.graph), groupings_(groupings), scratch_(run.graph) {}

  /// A patch for each tree in which some rule finds its terms.
  Patches run() {
    std::vector<NodeId> roots;
    std::vector<bool> inner(graph_.size());
    NodeId block = 0;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].op == Op::block) block = id;
      if (!is_associative(graph_[id].op)) continue;
      roots.push_back(id);
      // What an earlier block computes may have been taken out of a loop, and stays there.
      for (const Value operand : graph_.operands(id)) {
        if (graph_.op(operand) != graph_[id].op || operand.node() < block) continue;
        inner[operand.node()] = editor_.uses()[operand.node()] == 1;
      }
    }
    for (const NodeId root : roots) {
      if (inner[root]) continue;
      nodes_ = {root};
      terms_.clear();
      for (size_t i = 0; i < nodes_.size(); ++i) {
        for (const Value operand : graph_.operands(nodes_[i])) {
          const bool opens =
              operand.is_wire() && inner[operand.node()] && nodes_.size() < kMostTreeOps;
          opens ? nodes_.push_back(operand.node()) : terms_.push_back(operand);
        }
      }
      if (nodes_.size() > 1) regroup_tree(root);
    }
    return std::move(patches_);
  }

 private:
  void regroup_tree(NodeId root) {
    std::ranges::sort(nodes_);
    std::ranges::sort(terms_);
    taken_ = 0;
    late_.clear();
    for (const Value term : terms_) {
      if (graph_.form != Form::predicate) break;
      if (analyses_.recurrences().on_one_cycle(term, Value::wire(root))) late_.insert(term);
    }
    for (const Grouping& grouping : groupings_) {
      if (std::ranges::count(grouping.ops, graph_[root].op) != 0) gather_groups(grouping);
    }
    if (taken_ == 0) return;
    // A balanced tree of the rest, and last what comes round a recurrence, to keep that short.
    const auto is_early = [&](Value term) { return !late_.contains(term); };
    const auto late = std::stable_partition(terms_.begin(), terms_.end(), is_early);
    std::deque<Value> early(terms_.begin(), late);
    for (; early.size() > 1; early.erase(early.begin(), early.begin() + 2)) {
      early.push_back(join(taken_++, early[0], early[1]));
    }
    for (const Value term : std::span(late, terms_.end())) {
      early = {early.empty() ? term : join(taken_++, early[0], term)};
    }
    add_patch(root);
  }

  Value join(size_t place, Value a, Value b) {
    scratch_.set_operands(nodes_[place], std::array{a, b});
    return Value::wire(nodes_[place]);
  }

  /// Puts one value in the place of the terms of each match.
  void gather_groups(const Grouping& grouping) {
    const Rule& rule = *grouping.index.recipes[0].rule;
    // The operands that take anything choose last, and first among what no other could take.
    std::vector<size_t> order;
    for (const bool any : {false, true}) {
      for (size_t i = 0; i < grouping.terms.size(); ++i) {
        if (takes_any_op(rule, *grouping.terms[i]) == any) order.push_back(i);
      }
    }
    std::stable_partition(terms_.begin(), terms_.end(), [&](Value term) {
      return std::ranges::none_of(grouping.terms, [&](const Operand* operand) {
        return !takes_any_op(rule, *operand) && may_match(rule, *operand, term);
      });
    });
    chosen_.resize(order.size());
    choices_left_ = kChoicesPerTerm * std::ssize(terms_);
    while (terms_.size() >= order.size() && choose(grouping, order)) {
      taken_ += grouping.joins.size();
      terms_.insert(terms_.begin(), Value::wire(nodes_[taken_ - 1]));
      if (std::ranges::any_of(chosen_, [&](Value term) { return late_.contains(term); })) {
        late_.insert(terms_[0]);
      }
    }
  }

  /// Finds terms for the operands that are `open`, and on success leaves them out of `terms_`.
  bool choose(const Grouping& grouping, std::span<const size_t> open) {
    if (open.empty()) return matches(grouping);
    const Rule& rule = *grouping.index.recipes[0].rule;
    for (auto term = terms_.begin(); term != terms_.end() && choices_left_ > 0; ++term) {
      if (!may_match(rule, *grouping.terms[open[0]], *term)) continue;
      --choices_left_;
      const auto place = term - terms_.begin();
      chosen_[open[0]] = *term;
      terms_.erase(term);
      if (choose(grouping, open.subspan(1))) return true;
      term = terms_.insert(terms_.begin() + place, chosen_[open[0]]);
    }
    return false;
  }

  /// A quick look at the ops near a value, which spares the matcher most choices.
  bool may_match(const Rule& rule, const Operand& operand, Value value, int depth = 2) const {
    if (takes_any_op(rule, operand)) return true;
    const OpForm* form = definition_of(operand.variable, rule.pattern);
    if (form == nullptr) return bool{graph_.constant_behind(value)};
    if (!value.is_wire() || form->properties != 0 || form->results.size() > 1) {
      return value.is_wire();
    }
    if (std::ranges::count(form->ops, scratch_.op(value)) == 0) return false;
    if (form->unshared && editor_.uses()[value.node()] != 1) return false;
    const auto given = scratch_.operands(value.node());
    if (depth == 0 || has_list(*form)) return true;
    return std::ranges::all_of(form->operands, [&](const Operand& inner) {
      return std::ranges::any_of(given,
                                 [&](Value v) { return may_match(rule, inner, v, depth - 1); });
    });
  }

  bool matches(const Grouping& grouping) {
    const auto value_of = [&](int i) {
      return i >= 0 ? chosen_[static_cast<size_t>(i)]
                    : Value::wire(nodes_[taken_ + static_cast<size_t>(~i)]);
    };
    size_t place = taken_;
    for (const auto& [a, b] : grouping.joins) join(place++, value_of(a), value_of(b));
    const Snapshot snapshot{scratch_, editor_.uses(), nullptr, &analyses_};
    const UserLists* users = grouping.index.trie.looks_at_users() ? &editor_.users() : nullptr;
    const Refusals none;
    Patches found;
    PatchBuilder(grouping.index, snapshot, users, none, found).try_at(nodes_[place - 1]);
    return !found.patches.empty();
  }

  /// The new ops all stand at the root, which comes after every term.
  void add_patch(NodeId root) {
    for (const NodeId id : nodes_) {
      Node node = scratch_[id];
      for (Value& operand : std::span(node.storage).first(2)) {
        if (!operand.is_wire() || !std::ranges::binary_search(nodes_, operand.node())) continue;
        const auto place = std::ranges::lower_bound(nodes_, operand.node()) - nodes_.begin();
        operand = Value::wire(Patches::kLocal + static_cast<uint32_t>(place));
      }
      patches_.nodes.push_back({node, id == root ? root : kNoNode, root});
    }
    patches_.patches.push_back(
        {.root = root, .nodes_end = static_cast<uint32_t>(patches_.nodes.size())});
  }

  Editor& editor_;
  const Graph& graph_;
  std::span<const Grouping> groupings_;
  Graph scratch_;
  Analyses analyses_{graph_};
  Patches patches_;
  // Of the current tree.
  std::vector<NodeId> nodes_;  // the root is the last
  size_t taken_ = 0;           // so many of them are wired anew
  std::vector<Value> terms_;   // that are in no group yet
  std::set<Value> late_;       // the terms and groups on a recurrence through the root
  std::vector<Value> chosen_;  // for each term of the pattern
  ptrdiff_t choices_left_ = 0;
};

}  // namespace

std::optional<Grouping> Grouping::of(const std::shared_ptr<const Rule>& rule, const OpTable& ops) {
  const OpForm& root = *definition_of(rule->replacements[0].old_value, rule->pattern);
  if (rule->replacements.size() != 1 || uses_in_pattern(*rule, root.results[0]) != 0 ||
      !std::ranges::all_of(root.ops, is_associative) || has_list(root)) {
    return std::nullopt;
  }
  Grouping made{.ops = root.ops};
  add_joins(*rule, root, made);
  // Of two terms, one that may be anything is the rest of the tree as it stands.
  const auto is_free = [&](const Operand* term) {
    return takes_any_op(*rule, *term) && uses_in_pattern(*rule, term->variable) == 1;
  };
  if ((made.terms.size() == 2 && std::ranges::any_of(made.terms, is_free)) ||
      std::ranges::count(rule->made, root.ops, &OpForm::ops) >= std::ssize(made.joins)) {
    return std::nullopt;
  }
  made.index.add(CompiledRule(rule, ops));
  return made;
}

bool regroup(RewriteRun& run, std::span<const Grouping> groupings) {
  run.editor.sweep();
  run.editor.arrange();
  run.editor.sweep();
  const Patches found = Regrouper(run, groupings).run();
  std::vector<PatchRef> all;
  for (uint32_t i = 0; i < found.patches.size(); ++i) all.push_back({&found, i});
  if (!all.empty()) run.editor.commit_all(all);
  return !all.empty();
}

}  // namespace graft
