// Kernels, and what they take on an array with some more units.
#pragma once

#include <optional>

#include "driver/compile.h"
#include "explore/mining.h"

namespace graft::explore {

struct WorkloadKernel {
  Graph graph;
  std::vector<Run> runs;  // the first gives the cycles
  /// With its narrow loads packed, which no plan may choose until there is a unit for the lanes.
  std::optional<Graph> packed;
};

/// An array, with the new ops that its tiles may list.
struct ArrayDesign {
  Array array;
  std::vector<MinedUnit> units;

  std::string rules() const;
};

/// One kernel, compiled.
struct Measurement {
  int ii = 0;           // of the slowest stage, if there are several
  uint64_t cycles = 0;  // 0 if it has no full run
  size_t ops = 0;
  std::vector<Graph> graphs;   // the mapped one, or one for each stage
  std::vector<double> shares;  // of the cycles, for each of them

  size_t count(std::string_view unit) const;
};

using Measurements = std::vector<Measurement>;  // for each kernel

struct WorkloadOptions {
  std::vector<std::string> rules;  // the user's
  std::string pipeline;
  CompileOptions compile;  // each kernel brings its own runs
  ShapeLimits limits;
  std::function<void(std::string_view)> progress = [](std::string_view) {};  // from any thread
};

class Workload {
 public:
  /// Compiles the kernels for the array. One that fails gets a note and is left out, and so does
  /// one without a full run if `needs_cycles`. Throws an Error if none is left.
  Workload(std::vector<WorkloadKernel> given, const Array& array, WorkloadOptions settings,
           bool needs_cycles, std::vector<std::string>& notes);

  Rulebook rulebook(const ArrayDesign& design) const;
  /// The design with one more op, which no tile has yet. Its name may get a number.
  ArrayDesign with_op(ArrayDesign design, MinedUnit unit) const;
  /// The design without this unit on any tile, and without its op if that is a new one.
  ArrayDesign without_unit(ArrayDesign design, const std::string& name) const;
  /// Compiles these kernels anew, in parallel, and keeps the other measurements. Nothing if one of
  /// them fails.
  std::optional<Measurements> measure(const ArrayDesign& design, const std::set<size_t>& changed,
                                      Measurements measurements) const;
  std::set<size_t> all() const;

  const WorkloadOptions options;
  std::vector<WorkloadKernel> kernels;
  Measurements baseline;

 private:
  Measurement compile(const WorkloadKernel& kernel, const Rulebook& rules,
                      const Array& array) const;
};

/// The geometric mean of the cycles, as a share of those before.
double cycle_ratio(const Measurements& after, const Measurements& before);

}  // namespace graft::explore
