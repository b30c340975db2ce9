// Pages that show one of several things at a time: the rewrites of a compile, or a program's
// stages.
#pragma once

#include <span>
#include <string>

#include "arch/array.h"
#include "engine/graph/staged.h"
#include "view/dot.h"

namespace graft::view {

inline constexpr size_t kMaxShownRewrites = 1000;

struct ShownRewrite {
  std::string rule;
  std::string place;   // of the rule
  uint32_t line = 0;   // of the op
  std::string before;  // netlists, as a trace has them
  std::string after;
  std::string staying;  // the lines of `before` that are also there afterwards
};

/// Each rewrite with a picture of its ops before and after; of many, only the first.
std::string rewrites_page(const std::string& name, std::span<const ShownRewrite> rewrites);

/// The sequencer's program as a graph of blocks.
std::string sequencer_dot(const Staged& staged);

/// The sequencer, and then the page of each stage, with these options.
std::string stages_page(const Staged& staged, std::span<const DotOptions> options,
                        const Array& array, std::string& warning);

}  // namespace graft::view
