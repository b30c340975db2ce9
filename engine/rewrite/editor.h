#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/analysis/analyses.h"
#include "engine/match/user_lists.h"
#include "engine/rewrite/patch.h"
#include "engine/rewrite/use_counts.h"

namespace graft {

/// Where the nodes that rewrites appended belong: each just before an older node.
struct Positions {
  NodeId first_appended = 0;
  std::vector<NodeId> of_appended;

  NodeId of(NodeId id) const { return id < first_appended ? id : of_appended[id - first_appended]; }
};

/// The living nodes by position, except that each follows what it waits for: its operands, and
/// with `orders_memory` the earlier accesses that it conflicts with. Nothing if that is a cycle.
std::optional<std::vector<NodeId>> program_order(const Graph& graph, const Positions& positions,
                                                 bool orders_memory);

/// Keeps only the listed nodes, in that order.
void reorder(Graph& graph, std::span<const NodeId> order);

/// Drops the dead nodes of a graph that is in order.
/// `new_ids` is overwritten.
void compact(Graph& graph, std::vector<NodeId>& new_ids);

/// Commits patches to a graph, and keeps the books that matching needs.
class Editor {
 public:
  explicit Editor(Graph& graph) : graph_(graph), uses_(graph), positions_{graph.size(), {}} {}

  std::span<const uint32_t> uses() const { return uses_.all(); }
  const UserLists& users();
  /// Of a graph that is arranged and swept. They last until it changes, also from phase to phase.
  Analyses& analyses();

  /// Commits by passes over the whole graph, which suits many patches. They must be in the order
  /// of their roots. Call `sweep` next, which has nothing to do if the patches are known to leave
  /// no dead cycle.
  void commit_all(std::span<const PatchRef> patches, bool keep_inputs = false);
  /// Commits in time that depends only on the patches. Returns the ops at which a pattern of the
  /// given depth may now match, in order.
  std::vector<NodeId> commit_few(std::span<const PatchRef> patches, unsigned depth);

  /// Removes what is unused, dead cycles too, and counts uses anew.
  void sweep();
  /// Puts the nodes in program order, without dead ones, after a `sweep`. With `checks_order`, also
  /// keeps conflicting accesses in order and looks for cycles. Returns false if there is one.
  bool arrange(bool checks_order = false);

  /// Goes back to a copy that was made while the graph was arranged.
  void restore(const Graph& saved);

 private:
  void note_arranged();
  bool overwrite(PatchRef patch, UseChanges& changes);
  void apply(PatchRef patch, UseChanges& changes);
  Value resolved(Value value);
  void forward_everywhere();
  void drop_replaced(std::vector<NodeId>* thinned);

  Graph& graph_;
  UseCounts uses_;
  Positions positions_;
  std::optional<UserLists> users_;
  std::optional<Analyses> analyses_;
  std::vector<UseChanges> changes_;  // of `commit_all`, for each run of the graph
  bool counted_ = false;
  bool arranged_ = false;
  std::vector<Value> forward_;     // for each replaced node, its new value
  std::vector<NodeId> forwarded_;  // those nodes
  std::vector<NodeId> new_ids_;    // of the patch that is being applied
};

}  // namespace graft
