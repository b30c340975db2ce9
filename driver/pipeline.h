// What `compile` runs and tries, read from text. patterns/compile.pipeline is the shipped one.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/rules/rule.h"
#include "flow/passes.h"

namespace graft {

enum class Target : uint8_t { predicate, steering, mapped };

struct Pipeline {
  struct Name {
    std::string text;
    Place place;
  };
  using Names = std::vector<Name>;

  /// Rules that are applied one place at a time, and those that clean up after each.
  struct Step {
    Names rules;
    Names then;
  };

  /// `compile` tries each combination of one entry from each list.
  struct Variants {
    std::vector<PassList> loops{{}};
    std::vector<RoundEnds> rounds{RoundEnds::at_back_edges};
    std::vector<Names> without{{}};
    Names users_after;
    size_t improve = 0;  // how many of the best go on to `choose`
  };

  PassList prepare;  // these three are for a program whose loops are planned
  PassList plan;
  PassList cut;
  Names fuse;
  Step fit;
  Step choose;
  std::array<Variants, 3> variants;

  const Variants& variants_for(Target target) const {
    return variants.at(static_cast<size_t>(target));
  }
};

/// The file at `path`, or the shipped pipeline if that is empty. Throws an Error at the first
/// fault; names of rules are checked when a Rulebook loads them.
Pipeline load_pipeline(const std::string& path = {});

}  // namespace graft
