#include "commands/hardware.h"

#include <fmt/ranges.h>

#include <utility>

#include "commands/files.h"
#include "rtl/bits.h"
#include "rtl/simulator.h"

namespace graft::commands {
namespace {

/// Unless the user has chosen sizes, the hardware grows to what the kernel needs.
HardwareSizes sizes_for(const Settings& settings, const Program& program, const Array& array) {
  HardwareSizes sizes = hardware_sizes(settings, array);
  if (!settings.sizes.empty()) return sizes;
  const std::vector<std::string> raised =
      rtl::grow_to_fit(sizes, array, *program.graph().ops, program);
  if (!raised.empty()) {
    settings.console.note(
        fmt::format("{} needs larger hardware than the default, and runs with --size {}",
                    program.graph().name, fmt::join(raised, " --size ")));
  }
  return sizes;
}

/// A program, loaded on the simulator of its array.
struct Simulation {
  Simulation(const Settings& settings, const Program& program, const Array& array)
      : design(array, *program.graph().ops, sizes_for(settings, program, array)),
        kernel(design, program),
        simulator(design, !settings.run.waveform.empty(), settings.console.note),
        waveform(settings.run.waveform) {}

  const rtl::Design design;
  const rtl::LoadedKernel kernel;
  const rtl::Simulator simulator;
  std::string waveform;
};

}  // namespace

HardwareSizes hardware_sizes(const Settings& settings, const Array& array) {
  HardwareSizes parameters = HardwareSizes::of(array);
  try {
    if (!settings.width.empty()) parameters.set("width=" + settings.width);
    for (const std::string& size : settings.sizes) parameters.set(size);
  } catch (const Error& error) {
    throw UsageError(fmt::format("--size: {}", error.what()));
  }
  return parameters;
}

std::shared_ptr<const rtl::Technology> read_technology(const Settings& settings) {
  if (settings.liberty.empty()) return nullptr;
  return std::make_shared<rtl::Technology>(rtl::read_technology(settings.liberty));
}

ArrayCosts::ArrayCosts(const Array& array, const OpTable& ops, const HardwareSizes& sizes,
                       const rtl::Technology* technology, const rtl::Progress& progress)
    : design_(array, ops, sizes),
      has_clock_(technology != nullptr),
      area_(rtl::area_of(design_, technology, progress)) {}

double ArrayCosts::energy(const Compiled& made) const {
  std::vector<rtl::ActivePeriod> periods;
  for (const Stage& stage : made.program.stages())
    periods.push_back(
        {&stage.graph, &stage.mapping, made.share_of(stage) * static_cast<double>(made.cycles())});
  return rtl::energy(design_, area_, periods);
}

double ArrayCosts::microseconds(const Compiled& made) const {
  return has_clock_ ? static_cast<double>(made.cycles()) * area_.depth / 1000 : 0;
}

Runner hardware_runner(const Settings& settings, const Program& program, const Array& array) {
  refuse_input_as_output(settings.run.waveform);
  const auto loaded = std::make_shared<Simulation>(settings, program, array);
  return [loaded, &settings](const Arguments& arguments, const RunOptions& options) {
    uint64_t modelled = 0;
    Outcome outcome = loaded->kernel.run(loaded->simulator, arguments, options,
                                         std::exchange(loaded->waveform, ""), &modelled);
    if (outcome.steps != modelled) {
      settings.console.warning(
          fmt::format("the Verilog takes {} cycles and the interpreter {}: the sequencer needs a "
                      "cycle for each call and branch, which switch_cycles does not cover",
                      outcome.steps, modelled));
    }
    return outcome;
  };
}

}  // namespace graft::commands
