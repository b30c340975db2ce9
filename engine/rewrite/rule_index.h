#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/match/trie.h"

namespace graft {

/// A rule made ready for the engine: how to match it, and how to lay out what it makes.
struct CompiledRule {
  static constexpr uint32_t kMatched = UINT32_MAX;

  CompiledRule(std::shared_ptr<const Rule> source, const OpTable& ops);

  struct Made {
    VariableId replaces = kNoVariable;     // a matched op whose node this one can take over
    VariableId type_source = kNoVariable;  // a matched value of the same type
  };

  std::shared_ptr<const Rule> rule;
  std::unique_ptr<Plan> plan;
  std::vector<Made> made;          // for each made op
  std::vector<uint32_t> new_node;  // for each variable: its place among the new nodes, or kMatched
  uint32_t node_count = 0;
  /// Whatever the old value needed, the new one needs too, so no cycle can be left unused.
  bool keeps_inputs;
};

/// A list of rules made ready for matching, once for any number of graphs and threads.
struct RuleIndex {
  RuleIndex() = default;
  RuleIndex(std::span<const std::shared_ptr<const Rule>> rules, const OpTable& ops) {
    for (const auto& rule : rules) add(CompiledRule(rule, ops));
  }

  void add(CompiledRule recipe) {
    trie.add(recipe.plan->steps, static_cast<uint32_t>(recipes.size()));
    recipes.push_back(std::move(recipe));
  }

  std::vector<CompiledRule> recipes;
  Trie trie;
};

}  // namespace graft
