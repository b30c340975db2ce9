// How commands reach the array's Verilog.
#pragma once

#include "arch/hardware_sizes.h"
#include "commands/settings.h"
#include "driver/compile.h"
#include "driver/program.h"
#include "rtl/area.h"

namespace graft::commands {

/// Those of the array, and then --width and --size. Throws a UsageError for a size that does not
/// exist or is out of range.
HardwareSizes hardware_sizes(const Settings& settings, const Array& array);

/// Of --liberty; null without it.
std::shared_ptr<const rtl::Technology> read_technology(const Settings& settings);

/// What runs cost on the Verilog of an array.
class ArrayCosts {
 public:
  /// Synthesises the parts that are not in the cache. The array and the ops must outlive this.
  ArrayCosts(const Array& array, const OpTable& ops, const HardwareSizes& sizes,
             const rtl::Technology* technology, const rtl::Progress& progress);

  const rtl::Area& area() const { return area_; }
  /// Of the first run.
  double energy(const Compiled& made) const;
  /// Likewise; 0 without a technology.
  double microseconds(const Compiled& made) const;

 private:
  rtl::Design design_;
  bool has_clock_;
  rtl::Area area_;
};

/// Runs the program on the simulator of its array, on which it must have been settled. All three
/// must outlive the runner. Only the first run writes the waveform.
Runner hardware_runner(const Settings& settings, const Program& program, const Array& array);

}  // namespace graft::commands
