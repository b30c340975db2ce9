#include "explore/mining.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "dsl/load.h"
#include "prover/check.h"
#include "support/error.h"
#include "support/parallel.h"

namespace graft::explore {
namespace {

constexpr size_t kMostSpellings = 4;

/// A shape, and where it occurs.
struct MinedShape {
  Shape shape;
  size_t occurrences = 0;
  std::set<size_t> graphs;
  bool is_cone = false;
  Behaviour behaviour;
};

using MinedShapes = std::map<std::string, MinedShape>;  // by body

void add(MinedShapes& all, const MinedShape& more) {
  const auto [entry, is_new] = all.try_emplace(body_of(more.shape), more);
  if (is_new) return;
  entry->second.occurrences += more.occurrences;
  entry->second.graphs.insert(more.graphs.begin(), more.graphs.end());
}

/// Adds the shapes that take as operands the numbers in which alike shapes differ.
void add_general_shapes(MinedShapes& all) {
  std::map<std::string, std::vector<MinedShape>> alike;
  for (const auto& [body, seen] : all) alike[body_without_numbers(seen.shape)].push_back(seen);
  for (auto& [body, group] : alike) {
    const std::vector<Immediate> first = numbers_of(group[0].shape);
    std::vector<bool> differs(first.size());
    for (const MinedShape& seen : group) {
      const std::vector<Immediate> own = numbers_of(seen.shape);
      for (size_t i = 0; i < own.size(); ++i)
        differs[i] = differs[i] || own[i].bits != first[i].bits;
    }
    // An op needs an operand.
    if (group[0].shape.graph.arguments.empty() && std::ranges::count(differs, true) == 0) {
      differs.flip();
    }
    if (std::ranges::count(differs, true) == 0) continue;
    for (MinedShape& seen : group) {
      seen.shape = with_inputs_for(std::move(seen.shape), differs);
      add(all, seen);
    }
  }
}

/// The names that a spelling has for the inputs or results of the op, in the op's order.
std::string paired(const std::vector<size_t>& of_op, const std::vector<size_t>& own,
                   std::string (*name)(size_t)) {
  std::vector<std::string> names(own.size());
  for (size_t i = 0; i < own.size(); ++i) names[of_op[i]] = name(own[i]);
  return fmt::format("{}", fmt::join(names, ", "));
}

MinedUnit unit_of(std::vector<const MinedShape*> group) {
  std::ranges::stable_sort(group, std::greater(), &MinedShape::occurrences);
  // `fuse` finds a cone in any grouping.
  group.resize(std::min(group.size(), group[0]->is_cone ? 1 : kMostSpellings));
  const MinedShape& first = *group[0];
  MinedUnit unit{name_of(first.shape), body_of(first.shape)};
  unit.is_cone = first.is_cone;
  unit.ports = first.behaviour.inputs.size() + first.behaviour.results.size();
  for (const MinedShape* seen : group) {
    unit.spellings.push_back({pattern_of(seen->shape),
                              paired(first.behaviour.results, seen->behaviour.results, result_name),
                              paired(first.behaviour.inputs, seen->behaviour.inputs, input_name)});
    unit.occurrences += seen->occurrences;
    unit.graphs.insert(seen->graphs.begin(), seen->graphs.end());
  }
  const Graph& graph = first.shape.graph;
  for (const Node& node : graph.nodes) {
    if (!is_wiring(node.op)) unit.parts.push_back(node.op);
  }
  // `fuse` would look for the parts of a fused op, and not for that op.
  unit.spellings[0].is_body =
      std::ranges::all_of(unit.parts, [&](Op op) { return (*graph.ops)[op].body.empty(); });
  return unit;
}

bool is_proved(const MinedUnit& unit, std::span<const std::string> files,
               const std::string& earlier) {
  try {
    RuleLoader loader;
    for (const std::string& name : files) loader.load(name);
    // As one file, since a rule of one unit can shadow that of another in their phase.
    const RuleSet rules = loader.parse({"units.rules", earlier + unit.rules()});
    return prover::check_rules(rules, {.required = prover::Verdict::proved}).faults.empty();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string MinedUnit::rules() const {
  const Spelling& own = spellings.at(0);
  std::string text =
      body.starts_with('{')
          ? fmt::format("op {}({}) -> ({}) {}\n", name, own.operands, own.results, body)
          : fmt::format("op {}({}) = {}\n", name, own.operands, body);
  // Forced units share a phase, as one may be built on another.
  const std::string phase = is_forced ? "mined_units after arithmetic" : name + " choose";
  text += fmt::format("\nphase {} {{\n", is_cone ? name : phase);
  for (size_t i = 0; i < spellings.size(); ++i) {
    const auto& [pattern, results, operands, is_body] = spellings[i];
    text += is_body ? fmt::format("  fuse {}\n", name)
                    : fmt::format("  rule {0}{1} {{\n    {2}\n    =>\n    {3} = {0}({4})\n  }}\n",
                                  name, i == 0 ? "" : fmt::format("_spelling_{}", i + 1), pattern,
                                  results, operands);
  }
  return text + "}\n";
}

bool MinedUnit::is_built_on(const std::string& op) const {
  return std::ranges::any_of(spellings, [&](const Spelling& spelling) {
    return spelling.pattern.find(' ' + op + '(') != std::string::npos;
  });
}

std::vector<MinedUnit> mine_units(std::span<const Graph* const> graphs, const ShapeLimits& limits) {
  MinedShapes by_body;
  for (size_t g = 0; g < graphs.size(); ++g) {
    for (Shape& shape : find_shapes(*graphs[g], limits)) add(by_body, {std::move(shape), 1, {g}});
    for (Shape& shape : find_cones(*graphs[g], limits))
      add(by_body, {std::move(shape), 1, {g}, true});
  }
  add_general_shapes(by_body);
  std::vector<MinedShape*> usable;
  for (auto& [body, seen] : by_body) {
    const size_t inputs = seen.shape.graph.arguments.size();
    if (inputs > 0 && inputs <= ShapeLimits::kInputs) usable.push_back(&seen);
  }
  for_each_job(usable.size(),
               [&](size_t i) { usable[i]->behaviour = behaviour_of(usable[i]->shape); });

  std::map<uint64_t, std::vector<const MinedShape*>> by_behaviour;
  for (const MinedShape* seen : usable) by_behaviour[seen->behaviour.fingerprint].push_back(seen);
  std::vector<MinedUnit> units;
  for (const auto& [fingerprint, group] : by_behaviour) units.push_back(unit_of(group));
  std::ranges::stable_sort(units, std::greater(), &MinedUnit::occurrences);
  return units;
}

bool keep_proved_spellings(MinedUnit& unit, std::span<const std::string> files,
                           const std::string& earlier) {
  const std::vector<MinedUnit::Spelling> all = unit.spellings;
  unit.spellings.clear();
  for (const MinedUnit::Spelling& spelling : all) {
    unit.spellings.push_back(spelling);
    if (is_proved(unit, files, earlier)) continue;
    if (unit.spellings.size() == 1) return false;
    unit.spellings.pop_back();
  }
  return true;
}

}  // namespace graft::explore
