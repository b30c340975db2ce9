#pragma once

#include <memory>
#include <span>
#include <vector>

#include "engine/match/trie.h"
#include "engine/rewrite/recipe.h"

namespace graft {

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
