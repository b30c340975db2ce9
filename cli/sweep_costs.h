// The columns of a sweep that come from the array's Verilog.
#pragma once

#include "cli/sweep_table.h"
#include "cli/terminal.h"
#include "driver/staged.h"
#include "rtl/area.h"

namespace graft::cli {

class ArrayCosts {
 public:
  /// Synthesises the parts that are not in the cache. The array and the ops must outlive this.
  ArrayCosts(const Array& array, const OpTable& ops, const rtl::Parameters& parameters,
             const Progress& progress);

  /// The row has its cycles already.
  void fill(SweepRow& row, const CompiledProgram& made) const;

 private:
  const Array& array_;
  rtl::Design design_;
  rtl::Area area_;
};

}  // namespace graft::cli
