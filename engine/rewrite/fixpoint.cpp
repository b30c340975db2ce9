// The engine works in rounds. Each round matches on a graph that nothing changes, so threads need
// no locks, and each match claims the ops that it reads or replaces. Each run of the worklist then
// chooses among the matches that lie within it, in program order, and leaves out those whose claims
// clash with an earlier one. The few that cross a border come last. A rule keeps the value and
// validity of all that it does not replace, so the chosen patches are right together. The runs do
// not depend on the threads, and so neither does the result.
#include "engine/rewrite/fixpoint.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "engine/analysis/analyses.h"
#include "engine/analysis/value_numbering.h"
#include "engine/rewrite/patch.h"
#include "engine/rules/op_class.h"
#include "support/parallel.h"

namespace graft {
namespace {

/// With fewer than one change in this many nodes, following users beats scanning the graph.
constexpr size_t kNodesPerChange = 64;
/// Rules that ask analyses take ten times as long for each op, and so have shorter runs.
constexpr size_t kRegionLength = 1024;
constexpr uint64_t kSpareRewrites = 2'000;
constexpr uint64_t kRewritesPerNode = 16;
/// Rounds that look at the whole graph may together look at this many nodes, and some more rounds.
constexpr uint64_t kScannedNodes = 4'000'000;
constexpr uint64_t kSpareScans = 100;

enum class Held : uint8_t { no, read, written };

class Fixpoint {
 public:
  Fixpoint(RewriteRun& run, const Phase& phase, const RuleIndex& rules)
      : run_(run),
        graph_(run.graph),
        phase_(phase),
        rules_(rules),
        careful_(phase.once),
        fired_(recipes_.size()),
        fired_late_(recipes_.size()),
        rewrite_limit_(kSpareRewrites + kRewritesPerNode * graph_.size()),
        scan_limit_(kScannedNodes + kSpareScans * graph_.size()) {
    for (const CompiledRule& recipe : recipes_) {
      const Plan& plan = *recipe.plan;
      depth_ = std::max(depth_, plan.depth);
      careful_ |= plan.traits.needs_dataflow();
      needs_analyses_ |= plan.traits.whole_graph || plan.traits.moves_memory;
      asks_clocks_ |= plan.traits.whole_graph;
      if (!plan.traits.finds_twins) continue;
      for (const OpForm& form : plan.rule.pattern) {
        const std::vector<Op> members = members_of(form, *graph_.ops);
        twin_ops_.insert(twin_ops_.end(), members.begin(), members.end());
      }
    }
  }

  std::vector<uint64_t> run() {
    careful_ ? run_carefully() : run_quickly();
    return std::move(fired_);
  }

 private:
  /// For rules that need no analysis and keep the order of the program by their form.
  void run_quickly() {
    std::optional<std::vector<NodeId>> worklist;
    while (!run_.stopped()) {
      if (!worklist) run_.editor.sweep();
      match(worklist, nullptr);
      select();
      if (chosen_.empty() && !worklist) break;
      record(describe());
      if (chosen_.empty()) {
        worklist.reset();
      } else if (chosen_.size() * kNodesPerChange < graph_.size()) {
        worklist = run_.editor.commit_few(chosen_, depth_);
        add_deferred(*worklist);
      } else {
        run_.editor.commit_all(chosen_, fired_rules_keep_inputs());
        worklist.reset();
      }
    }
  }

  /// Analyses a graph that is in order before each round, and checks it for cycles afterwards.
  void run_carefully() {
    if (!run_.editor.arrange()) return;  // the caller reports the cycle
    while (!run_.stopped()) {
      run_.editor.sweep();
      match({}, needs_analyses_ ? &run_.editor.analyses() : nullptr);
      select();
      if (chosen_.empty()) break;
      if (phase_.once) return commit_once();
      const Graph saved = graph_;
      const std::vector<RewriteEvent> events = describe();
      while (!chosen_.empty() && !commit_checked()) {
        run_.editor.restore(saved);
        if (chosen_.size() == 1) refusals_.emplace(chosen_[0]->root, chosen_[0]->rule);
        chosen_.resize(chosen_.size() / 2);
      }
      if (!chosen_.empty()) refusals_.clear();
      record(events);
    }
  }

  bool fired_rules_keep_inputs() const {
    for (size_t rule = 0; rule < recipes_.size(); ++rule) {
      if (fired_[rule] != 0 && !recipes_[rule].keeps_inputs) return false;
    }
    return true;
  }

  bool commit_checked() {
    run_.editor.commit_all(chosen_);
    return run_.editor.arrange(true);
  }

  /// Leaves out each patch that would close a cycle together with those before it.
  void drop_cyclic_patches() {
    const Graph saved = graph_;
    const auto commits = [&] {
      const bool is_acyclic = commit_checked();
      run_.editor.restore(saved);
      return is_acyclic;
    };
    if (commits()) return;
    for (const PatchRef patch : std::exchange(chosen_, {})) {
      chosen_.push_back(patch);
      if (!commits()) chosen_.pop_back();
    }
  }

  void commit_once() {
    // Each choice may be left out, whereas a conversion is whole or nothing.
    if (phase_.chooses) drop_cyclic_patches();
    record(describe());
    if (!commit_checked()) {
      phase_.place.fail(fmt::format("the rules of '{}' close a cycle without 'prev'", phase_.name));
    }
  }

  /// Without a worklist, matches at every op.
  void match(const std::optional<std::vector<NodeId>>& worklist, Analyses* analyses) {
    std::optional<ValueNumbering> numbering;
    const UserLists* users = nullptr;
    const bool looks_ahead = asks_clocks_ && graph_.size() > kRegionLength && has_several_threads();
    for_each_job(looks_ahead ? 2 : 1, [&](size_t job) {
      // Clocks take as long as all else that the runs share. One made in vain changes no answer.
      if (job == 1) return void(Analyses(analyses).clocks());
      if (!worklist && !twin_ops_.empty()) numbering.emplace(graph_, twin_ops_);
      if (rules_.trie.looks_at_users()) users = &run_.editor.users();
      if (looks_ahead) analyses->origins();
    });
    if (!worklist) scanned_ += graph_.size();
    const size_t count = worklist ? worklist->size() : graph_.size();
    const auto root_at = [&](uint32_t item) {
      return item == count ? graph_.size() : worklist ? (*worklist)[item] : item;
    };
    const size_t length = careful_ ? kRegionLength : kRunLength;
    parts_ = run_count(count, length);
    run_.patches.resize(std::max(run_.patches.size(), parts_));
    // This thread's heap has freed pages to give. Another's would have to get fresh ones.
    for (Patches& part : std::span(run_.patches).first(parts_)) {
      part.clear();
      part.reserve(std::min(count, length) / 3);
    }
    claims_.resize(std::max<size_t>(claims_.size(), graph_.size()));
    const auto work = [&](size_t run, uint32_t begin, uint32_t end) {
      std::optional<Analyses> region;
      if (analyses != nullptr) region.emplace(analyses);
      const Snapshot snapshot{graph_, run_.editor.uses(), numbering ? &*numbering : nullptr,
                              region ? &*region : nullptr};
      PatchBuilder builder(rules_, snapshot, users, refusals_, run_.patches[run]);
      const auto try_at = [&](NodeId root) {
        if (rules_.trie.may_match(graph_, graph_[root])) builder.try_at(root);
      };
      if (worklist) {
        for (uint32_t i = begin; i < end; ++i) try_at((*worklist)[i]);
      } else {
        const auto may_start = [&](NodeId id) { return rules_.trie.may_start(graph_[id].op); };
        for (const NodeId root : Selection(begin, end, may_start)) try_at(root);
      }
      select_within(run_.patches[run], begin == 0 ? 0 : root_at(begin), root_at(end));
    };
    for_each_run(count, work, length);
  }

  /// Takes the patch, unless its claims clash with those of one that is taken.
  void offer(Patches& part, uint32_t index) {
    // In a single sweep every rule reads the graph as it came in, so only replacing conflicts.
    const auto clashes = [&](Patches::Claim claim) {
      const Held held = claims_[claim.node];
      return phase_.once ? claim.writes != 0 && held == Held::written
                         : held == Held::written || (claim.writes != 0 && held == Held::read);
    };
    if (std::ranges::any_of(part.claims_of(index), clashes))
      return part.deferred.push_back(part.patches[index].root);
    for (const Patches::Claim claim : part.claims_of(index))
      claims_[claim.node] =
          std::max(claims_[claim.node], claim.writes ? Held::written : Held::read);
    part.taken.push_back({&part, index});
  }

  /// Chooses among the patches that claim only the nodes from `begin` to `end`, as no other run
  /// does.
  void select_within(Patches& part, NodeId begin, NodeId end) {
    const auto is_own = [&](Patches::Claim claim) {
      return claim.node >= begin && claim.node < end;
    };
    for (uint32_t i = 0; i < part.patches.size(); ++i)
      std::ranges::all_of(part.claims_of(i), is_own) ? offer(part, i) : part.crossing.push_back(i);
  }

  /// Chooses among the patches that the runs have left, and lists all in the order of their roots.
  void select() {
    chosen_.clear();
    deferred_.clear();
    for (Patches& part : std::span(run_.patches).first(parts_)) {
      const auto within = std::ssize(part.taken);
      for (const uint32_t index : part.crossing) offer(part, index);
      std::ranges::inplace_merge(part.taken, part.taken.begin() + within, {}, &PatchRef::index);
      chosen_.insert(chosen_.end(), part.taken.begin(), part.taken.end());
      deferred_.insert(deferred_.end(), part.deferred.begin(), part.deferred.end());
    }
    if (chosen_.size() * kNodesPerChange >= graph_.size()) claims_.clear();
    for (size_t i = 0; i < chosen_.size() && !claims_.empty(); ++i) {
      for (const Patches::Claim claim : chosen_[i].all->claims_of(chosen_[i].index))
        claims_[claim.node] = Held::no;
    }
    chosen_.resize(std::min(chosen_.size(), run_.options.stop_after - run_.stats.rewrites));
  }

  void add_deferred(std::vector<NodeId>& worklist) const {
    worklist.insert(worklist.end(), deferred_.begin(), deferred_.end());
    std::sort(worklist.begin(), worklist.end());
    worklist.erase(std::unique(worklist.begin(), worklist.end()), worklist.end());
  }

  /// The chosen patches for a trace, if there is one. They must not be committed yet.
  std::vector<RewriteEvent> describe() const {
    std::vector<RewriteEvent> events;
    if (!run_.options.trace) return events;
    PatchDescriber describer(graph_, run_.editor.uses());
    for (const PatchRef patch : chosen_)
      events.push_back(describer.describe(patch, *recipes_[patch->rule].rule));
    return events;
  }

  void record(const std::vector<RewriteEvent>& events) {
    for (size_t i = 0; i < std::min(events.size(), chosen_.size()); ++i)
      run_.options.trace(events[i]);
    rewrites_ += chosen_.size();
    run_.stats.rewrites += chosen_.size();
    const bool late = rewrites_ > rewrite_limit_ / 2 || scanned_ > scan_limit_ / 2;
    for (const PatchRef patch : chosen_) {
      ++fired_[patch->rule];
      if (late) fired_late_[patch->rule] = true;
    }
    if (!chosen_.empty()) run_.stats.last = recipes_[chosen_.back()->rule].rule;
    if (rewrites_ > rewrite_limit_ || scanned_ > scan_limit_) fail_endless();
  }

  [[noreturn]] void fail_endless() const {
    std::vector<std::string> names;
    for (size_t i = 0; i < recipes_.size(); ++i) {
      const Rule& rule = *recipes_[i].rule;
      const std::string name = fmt::format("{} ({})", rule.name, rule.place.text());
      if (fired_late_[i] && (names.empty() || names.back() != name)) names.push_back(name);
    }
    throw EndlessRules(fmt::format(
        "{}: the rules of phase '{}' never reach a fixpoint; at the step limit, after {} "
        "rewrites, these still fire: {}",
        graph_.file.empty() ? graph_.name : graph_.file, phase_.name, rewrites_,
        fmt::join(names, ", ")));
  }

  RewriteRun& run_;
  Graph& graph_;
  const Phase& phase_;
  const RuleIndex& rules_;
  std::span<const CompiledRule> recipes_ = rules_.recipes;
  unsigned depth_ = 0;
  bool careful_;
  bool needs_analyses_ = false;
  bool asks_clocks_ = false;
  std::vector<Op> twin_ops_;
  Refusals refusals_;
  size_t parts_ = 0;
  std::vector<Held> claims_;
  std::vector<PatchRef>& chosen_ = run_.chosen;
  std::vector<NodeId> deferred_;  // the roots of the matches that lost a conflict
  std::vector<uint64_t> fired_;
  std::vector<bool> fired_late_;
  uint64_t rewrites_ = 0;
  uint64_t scanned_ = 0;
  uint64_t rewrite_limit_;
  uint64_t scan_limit_;
};

}  // namespace

std::vector<uint64_t> run_to_fixpoint(RewriteRun& run, const Phase& phase, const RuleIndex& rules) {
  return Fixpoint(run, phase, rules).run();
}

}  // namespace graft
