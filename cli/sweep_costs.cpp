#include "cli/sweep_costs.h"

#include <cmath>

#include "rtl/activity.h"

namespace graft::cli {

ArrayCosts::ArrayCosts(const Array& array, const OpTable& ops, const rtl::Parameters& parameters,
                       const Progress& progress)
    : array_(array),
      design_(array, ops, parameters),
      area_(rtl::area_of(design_, [&](std::string_view text) { progress.show(text); })) {}

void ArrayCosts::fill(SweepRow& row, const CompiledProgram& made) const {
  std::vector<rtl::ActivePeriod> periods;
  if (made.staged) {
    for (const Stage& stage : made.staged->stages) {
      double share = 0;
      for (const LoopReport& loop : made.loops)
        share += loop.stage == stage.graph.name ? loop.share : 0;
      const auto cycles =
          static_cast<uint64_t>(std::llround(share * static_cast<double>(row.cycles)));
      periods.push_back({&stage.graph, &stage.mapping, cycles});
    }
  } else {
    periods.push_back({&made.compiled.graph, &made.compiled.mapped->mapping, row.cycles});
  }
  row.area = std::round(area_.total);  // as `rtl --area` rounds it
  row.utilisation = rtl::utilisation(array_, periods);
  row.energy = rtl::energy(design_, area_, periods);
}

}  // namespace graft::cli
