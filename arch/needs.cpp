#include "arch/needs.h"

#include <fmt/format.h>

#include <algorithm>

#include "arch/fit.h"
#include "arch/stalls.h"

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

}  // namespace graft
