#include <fmt/format.h>

#include <utility>

#include "cli/rtl.h"
#include "driver/function.h"
#include "rtl/bits.h"
#include "rtl/simulator.h"
#include "support/source.h"

namespace graft::cli {
namespace {

/// Unless the user has chosen sizes, the hardware grows to what the kernel needs.
rtl::Parameters sizes_for(const HardwareFlags& flags, const Function& function,
                          const Array& array) {
  rtl::Parameters sizes = flags.parameters();
  if (!flags.sizes.empty()) return sizes;
  const std::vector<std::string> raised =
      rtl::grow_to_fit(sizes, array, *function.graph.ops, kernel_of(function));
  if (!raised.empty()) {
    print_note(fmt::format("{} needs larger hardware than the default, and runs with --size {}",
                           function.graph.name, fmt::join(raised, " --size ")));
  }
  return sizes;
}

/// A function, loaded on the simulator of its array. Only its first run writes the waveform.
class Session {
 public:
  Session(const RtlFlags& flags, const Function& function, const Array& array)
      : design_(array, *function.graph.ops, sizes_for(flags.hardware, function, array)),
        kernel_(design_, kernel_of(function)),
        simulator_(design_, !flags.waveform.empty(), print_note),
        waveform_(flags.waveform) {}

  Outcome run(const Arguments& arguments, const RunOptions& options) {
    uint64_t modelled = 0;
    Outcome outcome =
        kernel_.run(simulator_, arguments, options, std::exchange(waveform_, ""), &modelled);
    if (outcome.steps != modelled) {
      print_warning(
          fmt::format("the Verilog takes {} cycles and the interpreter {}: the sequencer needs a "
                      "cycle for each call and branch, which switch_cycles does not cover",
                      outcome.steps, modelled));
    }
    return outcome;
  }

 private:
  const rtl::Design design_;
  const rtl::LoadedKernel kernel_;
  const rtl::Simulator simulator_;
  std::string waveform_;
};

}  // namespace

rtl::Kernel kernel_of(const Function& function) {
  const Graph& graph = function.graph;
  if (!is_on_array(function) || is_placed(function)) {
    graph.fail(kNoNode,
               graph.name + " is neither mapped nor staged; give the output of `graft compile`");
  }
  return function.staged ? rtl::Kernel(*function.staged) : rtl::Kernel(graph, *function.mapping);
}

void HardwareFlags::declare(Flags& flags) {
  flags.push_back({.names = "--width",
                   .target = &width,
                   .value = "BITS",
                   .help = "The width of the Verilog's datapath: 32 or 64 (default)",
                   .choices = {"32", "64"}});
  flags.push_back(
      {"--size", &sizes, "NAME=N", "Set another size of the Verilog, such as constants=64"});
}

rtl::Parameters HardwareFlags::parameters() const {
  rtl::Parameters parameters;
  try {
    if (!width.empty()) parameters.set("width=" + width);
    for (const std::string& size : sizes) parameters.set(size);
  } catch (const Error& error) {
    throw UsageError(fmt::format("--size: {}", error.what()));
  }
  return parameters;
}

std::string HardwareFlags::bits(const Function& function, const Array& array) const {
  const rtl::Kernel kernel = kernel_of(function);
  return rtl::bits_text(rtl::Design(array, *function.graph.ops, parameters()), kernel);
}

void RtlFlags::declare(Flags& flags) {
  flags.push_back({"--rtl", &on, "", "Run a mapping on the array's Verilog, with Verilator"});
  flags.push_back(
      {"--waveform", &waveform, "OUT.vcd", "With --rtl, write the signals of the first run"});
  hardware.declare(flags);
}

void RtlFlags::check_usage() const {
  if (!on && !(waveform.empty() && hardware.width.empty() && hardware.sizes.empty())) {
    throw UsageError("--waveform, --width and --size need --rtl");
  }
  if (waveform == "-") throw UsageError("--waveform needs a file, since stdout has the results");
}

Outcome RtlFlags::run(const Function& function, const Array& array, const Arguments& arguments,
                      uint64_t step_limit) const {
  if (was_read(waveform))
    throw Error(waveform + " is an input; name another file for the waveform");
  return Session(*this, function, array).run(arguments, {.step_limit = step_limit});
}

Verdict RtlFlags::check_runs(const Function& function, const Array& array,
                             std::span<const Run> runs, uint64_t step_limit) const {
  if (was_read(waveform))
    throw Error(waveform + " is an input; name another file for the waveform");
  Session session(*this, function, array);
  const Runner runner = [&](const Arguments& arguments, const RunOptions& options) {
    return session.run(arguments, options);
  };
  const size_t most_firings = array.tiles.size() * static_cast<size_t>(array.ctrl_mem_items);
  return graft::check_runs(runner, most_firings, runs, {.step_limit = step_limit});
}

}  // namespace graft::cli
