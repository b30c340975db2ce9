// Each choice of terms is wired up in a scratch copy of the graph and put to the matcher, so a
// rule's conditions and types count as they always do. A tree of n terms has n - 1 ops in any
// grouping, so the copy needs no new nodes and its counts of uses stay right.
#include "engine/rewrite/fixpoint.h"

#include <algorithm>
#include <cassert>
#include <deque>
#include <numeric>
#include <set>

#include "engine/analysis/analyses.h"
#include "engine/analysis/recurrences.h"
#include "engine/rules/traits.h"

namespace graft {
namespace {

constexpr int kChoicesPerTerm = 128;  // of a tree, for each rule
constexpr size_t kMostTreeOps = 1'024;

/// The op of the tree that this one can be part of; `dead` if there is none.
Op tree_op(Op op) {
  if (op == Op::add || op == Op::sub) return Op::add;
  return op == Op::mul || op == Op::and_ || op == Op::or_ || op == Op::xor_ ? op : Op::dead;
}

bool subtracts(const OpForm& form) { return form.ops.size() == 1 && form.ops[0] == Op::sub; }

std::vector<Op> tree_ops(const OpForm& form) {
  return subtracts(form) ? std::vector{Op::add} : form.ops;
}

/// Whether the operand names no op and no immediate.
bool takes_any_op(const Rule& rule, const Operand& operand) {
  return operand.kind == Operand::Kind::variable &&
         rule.variables[operand.variable].kind != Variable::Kind::immediate &&
         definition_of(operand.variable, rule.pattern) == nullptr;
}

int add_joins(const Rule& rule, const OpForm& form, bool negative, Grouping& grouping) {
  Grouping::Join join{{}, subtracts(form)};
  for (size_t i = 0; i < 2; ++i) {
    const Operand& operand = form.operands[i];
    const OpForm* inner = definition_of(operand.variable, rule.pattern);
    negative ^= i == 1 && join.subtracts;
    if (inner != nullptr && tree_ops(*inner) == grouping.ops && inner->lists() == 0 &&
        uses_in(rule.pattern, operand.variable) == 1) {
      join.sides[i] = add_joins(rule, *inner, negative, grouping);
    } else {
      join.sides[i] = static_cast<int>(grouping.terms.size());
      grouping.terms.push_back(&operand);
      grouping.negative.push_back(negative);
    }
  }
  grouping.joins.push_back(join);
  return -static_cast<int>(grouping.joins.size());
}

/// A tree has no match unless one of its terms has one of these ops. `dead` stands for any term.
std::vector<Op> telling_ops(const Grouping& grouping) {
  for (const Operand* term : grouping.terms) {
    const OpForm* form = definition_of(term->variable, grouping.index.recipes[0].rule->pattern);
    if (form == nullptr || form->properties != 0 || form->results.size() > 1) continue;
    // A group that an earlier rule has gathered is a term too.
    const auto is_group = [&](Op op) { return std::ranges::count(grouping.ops, tree_op(op)) != 0; };
    if (std::ranges::none_of(form->ops, is_group)) return form->ops;
  }
  return {Op::dead};
}

class Regrouper {
 public:
  Regrouper(RewriteRun& run, std::span<const Grouping> groupings, bool ahead)
      : editor_(run.editor), graph_(run.graph), ahead_(ahead) {
    for (const Grouping& grouping : groupings) {
      for (const Op op : telling_ops(grouping))
        by_term_.at(static_cast<size_t>(op)).push_back(&grouping);
    }
  }

  /// A patch for each tree in which some rule finds its terms.
  Patches run() {
    std::vector<NodeId> roots;
    inner_.resize(graph_.size());
    NodeId block = 0;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (graph_[id].op == Op::block) block = id;
      if (tree_op(graph_[id].op) == Op::dead) continue;
      roots.push_back(id);
      // What an earlier block computes may have been taken out of a loop, and stays there.
      for (const Value operand : graph_.operands(id)) {
        if (tree_op(graph_.op(operand)) != tree_op(graph_[id].op) || operand.node() < block)
          continue;
        inner_[operand.node()] = editor_.uses()[operand.node()] == 1;
      }
    }
    for (const NodeId root : roots) {
      if (inner_[root]) continue;
      op_ = tree_op(graph_[root].op);
      nodes_.clear();
      terms_.clear();
      open(root, false);
      if (nodes_.size() > 1) regroup_tree(root);
    }
    return std::move(patches_);
  }

 private:
  struct Leaf {
    Value value;
    bool negative = false;

    friend auto operator<=>(Leaf, Leaf) = default;
  };

  void open(NodeId id, bool negative) {
    nodes_.push_back(id);
    for (const Value operand : graph_.operands(id)) {
      const bool opens =
          operand.is_wire() && inner_[operand.node()] && nodes_.size() < kMostTreeOps;
      opens ? open(operand.node(), negative) : terms_.push_back({operand, negative});
      negative ^= graph_[id].op == Op::sub;
    }
  }

  void regroup_tree(NodeId root) {
    groupings_ = {by_term_[0].begin(), by_term_[0].end()};
    for (const Leaf term : terms_) {
      const auto& more = by_term_[static_cast<size_t>(graph_.op(term.value))];
      groupings_.insert(more.begin(), more.end());
    }
    if (groupings_.empty()) return;
    std::ranges::sort(nodes_);
    std::ranges::sort(terms_);
    const size_t as_it_stands = ahead_ ? ops_in_matches() : 0;
    if (ahead_ && as_it_stands == 0) return;
    taken_ = 0;
    late_.clear();
    for (const Leaf term : terms_) {
      if (graph_.form != Form::predicate) break;
      if (analyses_.recurrences().on_one_cycle(term.value, Value::wire(root))) late_.insert(term);
    }
    // What comes round a recurrence joins last, to keep that short.
    const auto is_early = [&](Leaf term) { return !late_.contains(term); };
    std::stable_partition(terms_.begin(), terms_.end(), is_early);
    for (const Grouping* grouping : groupings_) {
      if (std::ranges::count(grouping->ops, op_) == 0) continue;
      gather_groups(*grouping, false);
      // A group of negative terms is subtracted whole. The first term of the tree stays positive.
      if (std::ranges::count(grouping->negative, true) == 0) gather_groups(*grouping, true);
    }
    if (taken_ <= as_it_stands) return;
    // The rest becomes a balanced tree.
    const auto late = std::stable_partition(terms_.begin(), terms_.end(), is_early);
    std::deque<Leaf> early(terms_.begin(), late);
    for (; early.size() > 1; early.erase(early.begin(), early.begin() + 2)) {
      early.push_back(join(early[0], early[1]));
    }
    for (const Leaf term : std::span(late, terms_.end())) {
      early = {early.empty() ? term : join(early[0], term)};
    }
    assert(taken_ == nodes_.size() && !early[0].negative);
    add_patch(root);
  }

  /// How many ops of the tree the rules would take, each match unless an earlier one overlaps it.
  size_t ops_in_matches() {
    size_t count = 0;
    std::set<NodeId> claimed;
    const auto is_claimed = [&](Patches::Claim claim) { return claimed.contains(claim.node); };
    for (const NodeId id : nodes_) {
      for (const Grouping* grouping : groupings_) {
        const Patches found = match_at(id, *grouping);
        if (found.patches.empty() || std::ranges::any_of(found.claims, is_claimed)) continue;
        for (const Patches::Claim claim : found.claims) claimed.insert(NodeId{claim.node});
        count += grouping->joins.size();
      }
    }
    return count;
  }

  Value wire_up(size_t place, Value a, Value b, bool is_difference) {
    scratch_[nodes_[place]].op = is_difference ? Op::sub : op_;
    scratch_.set_operands(nodes_[place], std::array{a, b});
    return Value::wire(nodes_[place]);
  }

  Leaf join(Leaf a, Leaf b) {
    if (a.negative && !b.negative) std::swap(a, b);
    return {wire_up(taken_++, a.value, b.value, a.negative != b.negative), a.negative};
  }

  /// Puts one value, with this sign, in the place of the terms of each match.
  void gather_groups(const Grouping& grouping, bool negative) {
    const Rule& rule = *grouping.index.recipes[0].rule;
    // The operands that take anything choose last, and first among what no other could take.
    std::vector<size_t> order(grouping.terms.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_partition(order.begin(), order.end(),
                          [&](size_t i) { return !takes_any_op(rule, *grouping.terms[i]); });
    std::stable_partition(terms_.begin(), terms_.end(), [&](Leaf term) {
      return std::ranges::none_of(grouping.terms, [&](const Operand* operand) {
        return !takes_any_op(rule, *operand) && may_match(rule, *operand, term.value);
      });
    });
    chosen_.resize(order.size());
    choices_left_ = kChoicesPerTerm * std::ssize(terms_);
    while (terms_.size() >= order.size() && choose(grouping, order, negative)) {
      taken_ += grouping.joins.size();
      terms_.insert(terms_.begin(), {Value::wire(nodes_[taken_ - 1]), negative});
      if (std::ranges::any_of(chosen_, [&](Leaf term) { return late_.contains(term); })) {
        late_.insert(terms_[0]);
      }
    }
  }

  /// Finds terms for the operands that are `wanted`, and on success leaves them out of `terms_`.
  bool choose(const Grouping& grouping, std::span<const size_t> wanted, bool negative) {
    if (wanted.empty()) return matches(grouping);
    const Rule& rule = *grouping.index.recipes[0].rule;
    const size_t next = wanted[0];
    for (auto term = terms_.begin(); term != terms_.end() && choices_left_ > 0; ++term) {
      if (term->negative != (negative || grouping.negative[next])) continue;
      if (!may_match(rule, *grouping.terms[next], term->value)) continue;
      --choices_left_;
      const auto place = term - terms_.begin();
      chosen_[next] = *term;
      terms_.erase(term);
      if (choose(grouping, wanted.subspan(1), negative)) return true;
      term = terms_.insert(terms_.begin() + place, chosen_[next]);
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
    if (depth == 0 || form->lists() != 0) return true;
    return std::ranges::all_of(form->operands, [&](const Operand& inner) {
      return std::ranges::any_of(given,
                                 [&](Value v) { return may_match(rule, inner, v, depth - 1); });
    });
  }

  bool matches(const Grouping& grouping) {
    const auto value_of = [&](int i) {
      return i >= 0 ? chosen_[static_cast<size_t>(i)].value
                    : Value::wire(nodes_[taken_ + static_cast<size_t>(~i)]);
    };
    size_t place = taken_;
    for (const auto& [sides, is_difference] : grouping.joins) {
      wire_up(place++, value_of(sides[0]), value_of(sides[1]), is_difference);
    }
    return !match_at(nodes_[place - 1], grouping).patches.empty();
  }

  Patches match_at(NodeId id, const Grouping& grouping) {
    const Snapshot snapshot{scratch_, editor_.uses(), nullptr, &analyses_};
    const UserLists* users = grouping.index.trie.looks_at_users() ? &editor_.users() : nullptr;
    const Refusals none;
    Patches found;
    PatchBuilder(grouping.index, snapshot, users, none, found).try_at(id);
    return found;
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
  std::vector<std::vector<const Grouping*>> by_term_{graph_.ops->size()};  // by its op
  const bool ahead_;
  Graph scratch_{graph_};
  Analyses analyses_{graph_};
  Patches patches_;
  std::vector<bool> inner_;  // the ops that are part of their user's tree
  // Of the current tree.
  Op op_ = Op::dead;
  std::set<const Grouping*> groupings_;  // that its terms may suit, in the order of the rules
  std::vector<NodeId> nodes_;            // the root is the last
  size_t taken_ = 0;                     // so many of them are wired anew
  std::vector<Leaf> terms_;              // that are in no group yet
  std::set<Leaf> late_;                  // the terms and groups on a recurrence through the root
  std::vector<Leaf> chosen_;             // for each term of the pattern
  ptrdiff_t choices_left_ = 0;
};

}  // namespace

std::optional<Grouping> Grouping::of(const std::shared_ptr<const Rule>& rule, const OpTable& ops) {
  const OpForm& root = *definition_of(rule->replacements[0].old_value, rule->pattern);
  Grouping made{.ops = tree_ops(root)};
  if (rule->replacements.size() != 1 || uses_in(rule->pattern, root.results[0]) != 0 ||
      !std::ranges::all_of(made.ops, [](Op op) { return tree_op(op) == op; }) ||
      root.lists() != 0) {
    return std::nullopt;
  }
  add_joins(*rule, root, false, made);
  // Of two terms, one that may be anything is the rest of the tree as it stands.
  const auto is_free = [&](const Operand* term) {
    return takes_any_op(*rule, *term) && uses_in(rule->pattern, term->variable) == 1;
  };
  if ((made.terms.size() == 2 && std::ranges::any_of(made.terms, is_free)) ||
      std::ranges::count(rule->made, made.ops, tree_ops) >= std::ssize(made.joins)) {
    return std::nullopt;
  }
  made.index.add(CompiledRule(rule, ops));
  return made;
}

bool regroup(RewriteRun& run, std::span<const Grouping> groupings, bool ahead) {
  run.editor.sweep();
  run.editor.arrange();
  run.editor.sweep();
  const Patches found = Regrouper(run, groupings, ahead).run();
  std::vector<PatchRef> all;
  for (uint32_t i = 0; i < found.patches.size(); ++i) all.push_back({&found, i});
  if (!all.empty()) run.editor.commit_all(all);
  return !all.empty();
}

}  // namespace graft
