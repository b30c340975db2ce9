#include "arch/needs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "arch/fit.h"

namespace graft {
namespace {

void insert(std::vector<std::string>& sorted, std::string_view name) {
  const auto place = std::ranges::lower_bound(sorted, name);
  if (place == sorted.end() || *place != name) sorted.emplace(place, name);
}

}  // namespace

void Needs::add(const Needs& other) {
  for (const std::string& key : other.capabilities) insert(capabilities, key);
  for (const std::string& unit : other.units) insert(units, unit);
}

std::string Needs::text() const {
  if (empty()) return "nothing beyond the plain array";
  std::string list = fmt::format("{}", fmt::join(capabilities, ", "));
  if (!units.empty()) {
    list += fmt::format("{}the unit{} {}", list.empty() ? "" : ", and ",
                        units.size() == 1 ? "" : "s", fmt::join(units, ", "));
  }
  return list + "; `graft compile --arch plain` does without";
}

Needs needs_of(const Graph& graph, const Mapping& mapping) {
  static const Array plain = shipped_array("plain");
  Needs needs;
  if (graph.form == Form::steering) {
    insert(needs.capabilities, "steering");
  } else if (!unprotected_edges(graph, mapping).empty()) {
    insert(needs.capabilities, "lock_step");
  }
  for (const Misfit& misfit : misfits(graph, plain)) {
    if (misfit.kind == Misfit::Kind::unit) {
      for (const std::string& unit : graph.info(misfit.node).units) {
        if (!plain.tiles.front().has(unit)) insert(needs.units, unit);
      }
    } else if (misfit.kind == Misfit::Kind::without_ops ||
               (misfit.kind != Misfit::Kind::inputs && graph.form != Form::steering)) {
      insert(needs.capabilities, kind_name(misfit.kind));
    }
  }
  return needs;
}

std::vector<OrderEdge> unprotected_edges(const Graph& graph, const Mapping& mapping,
                                         Draining draining) {
  std::vector<OrderEdge> edges = order_edges(graph);
  const StallOrder order(graph, mapping);
  std::map<std::pair<NodeId, int>, std::vector<int>> reached;
  std::erase_if(edges, [&](const OrderEdge& edge) {
    if (edge.kind == OrderEdge::Kind::before_return && draining == Draining::always) return true;
    // The edge may start in the first round of a run and end in the last.
    const auto [entry, fresh] = reached.try_emplace({edge.from, edge.distance});
    if (fresh) entry->second = order.first_rounds_after(edge.from, 0, edge.distance);
    return entry->second[edge.to] <= edge.distance;
  });
  return edges;
}

}  // namespace graft
