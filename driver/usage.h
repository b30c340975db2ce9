// What a run gets out of an array, in figures that count only work that was done.
#pragma once

#include "driver/program.h"

namespace graft {

struct Usage {
  /// The source's accesses that acted, and its arithmetic whose result was stored or returned.
  /// Addresses, the tests of branches, constants and conversions do not count.
  uint64_t useful_ops = 0;
  /// For each unit that acted on valid operands, in which share of its tiles' cycles it did.
  std::vector<std::pair<std::string, double>> unit_shares;
  /// A guess at the cycles of a small scalar core; 0 unless the source is control flow.
  uint64_t scalar_cycles = 0;
};

/// Runs both. `source` is in control-flow or predicate form, and `program` on the array.
Usage measure_usage(const Graph& source, const Program& program, const Array& array,
                    const Arguments& arguments, uint64_t step_limit);

/// The cycles to load a mapped or staged program, at one control word, constant or row of the
/// sequencer in each.
size_t configuration_cycles(const Program& program, const Array& array);

}  // namespace graft
