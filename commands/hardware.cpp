#include "commands/hardware.h"

#include <fmt/format.h>

#include <utility>

#include "commands/outputs.h"
#include "rtl/bits.h"
#include "rtl/simulator.h"

namespace graft::commands {
namespace {

/// Unless the user has chosen sizes, the hardware grows to what the kernel needs.
rtl::Parameters sizes_for(const Settings& settings, const Program& program, const Array& array) {
  rtl::Parameters sizes = hardware_parameters(settings);
  if (!settings.sizes.empty()) return sizes;
  const std::vector<std::string> raised =
      rtl::grow_to_fit(sizes, array, *program.graph().ops, kernel_of(program));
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
        kernel(design, kernel_of(program)),
        simulator(design, !settings.run.waveform.empty(), settings.console.note),
        waveform(settings.run.waveform) {}

  const rtl::Design design;
  const rtl::LoadedKernel kernel;
  const rtl::Simulator simulator;
  std::string waveform;
};

}  // namespace

rtl::Kernel kernel_of(const Program& program) {
  if (program.sequencer()) return rtl::Kernel(*program.sequencer());
  const Graph& graph = program.graph();
  if (program.kind() == Program::Kind::mapped) return {graph, *program.mapping()};
  graph.fail(kNoNode,
             graph.name + " is neither mapped nor staged; give the output of `graft compile`");
}

rtl::Parameters hardware_parameters(const Settings& settings) {
  rtl::Parameters parameters;
  try {
    if (!settings.width.empty()) parameters.set("width=" + settings.width);
    for (const std::string& size : settings.sizes) parameters.set(size);
  } catch (const Error& error) {
    throw UsageError(fmt::format("--size: {}", error.what()));
  }
  return parameters;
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
