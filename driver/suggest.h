// Proposes new fused ops for a set of kernels, and measures what each would buy.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "arch/mapper.h"

namespace graft {

struct Suggestion {
  struct Effect {
    size_t kernel = 0;  // an index into the given kernels
    uint64_t fusions = 0;
    int ii_before = 0;
    int ii_after = 0;
    size_t ops_before = 0;
    size_t ops_after = 0;
  };

  std::string name;
  std::string body;
  std::string rules;            // a rule file that has passed the check
  std::vector<Effect> effects;  // on the kernels in which it fires

  int ii_saved() const;
  int64_t ops_saved() const;
};

/// At most `count`, the best first. Each kernel is compiled with the shipped rules, and then
/// mapped again with the new op, on the array with its unit added to each tile that can run all of
/// its parts. A kernel that cannot be compiled gets a note, unless none can.
std::vector<Suggestion> suggest_fusions(std::span<const Graph> kernels, const Array& array,
                                        const MapOptions& options, size_t count,
                                        std::vector<std::string>& notes);

}  // namespace graft
