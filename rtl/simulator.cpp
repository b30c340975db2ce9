#include "rtl/simulator.h"

#include <fmt/core.h>

#include "interp/staged.h"
#include "rtl/array_writer.h"
#include "rtl/bits.h"
#include "support/cache.h"
#include "support/output.h"
#include "support/process.h"
#include "support/source.h"

namespace graft::rtl {
namespace {

namespace fs = std::filesystem;

std::string build_simulator(const Design& design, std::span<const File> files, bool traces,
                            const Notify& progress) {
  const std::string make = required_tool("make", "make");
  const ScratchFolder scratch;
  write_folder(scratch.path(), files);
  const std::pair<const char*, const char*> steps[] = {
      {design.is_chip() ? "obj/Vgraft_chip.mk" : "obj/Vgraft_testbench.mk",
       "translating the Verilog with Verilator"},
      {"obj/simulator", "compiling the simulator, which later runs on this array will reuse"}};
  for (const auto& [target, doing] : steps) {
    if (progress) progress(fmt::format("{}: {}", design.array.name, doing));
    const ToolResult result =
        run_tool({make, "-C", scratch.path(), target, traces ? "TRACE=1" : "TRACE="});
    if (!result.succeeded) {
      throw Error(
          fmt::format("cannot build the simulator of {}:\n{}", design.array.name, result.errors));
    }
  }
  return read_bytes(scratch.path() / "obj/simulator").value();
}

fs::path built_simulator(const Design& design, bool traces, const Notify& progress) {
  const std::vector<File> files = folder_files(design, array_files(design));
  std::string key = tool_version("verilator", "verilator");
  key += tool_version("g++", "g++") + fingerprint(files) + (traces ? " trace" : "");
  const CacheEntry entry("simulators", key);
  if (!entry.read()) entry.write(build_simulator(design, files, traces, progress));
  std::error_code shows_later;
  fs::permissions(entry.path(), fs::perms::owner_exec, fs::perm_options::add, shows_later);
  return entry.path();
}

/// The number after a word that starts a line of the testbench's output.
std::optional<uint64_t> figure(const std::string& output, const std::string& word, int base = 10) {
  const size_t at = ('\n' + output).find('\n' + word + ' ');
  if (at == std::string::npos) return std::nullopt;
  return std::strtoull(&output[at + word.size()], nullptr, base);
}

}  // namespace

Simulator::Simulator(const Design& given, bool traces, const Notify& progress)
    : design(given), program(built_simulator(given, traces, progress)) {}

LoadedKernel::LoadedKernel(const Design& design, const Program& kernel)
    : design_(design),
      kernel_(kernel),
      bits_(bits_text(design, kernel)),
      reference_(
          kernel,
          {design.array.capabilities.sequencer.value_or(Capabilities::Sequencer()).switch_cycles,
           design.array.ctrl_mem_items}) {}

Outcome LoadedKernel::interpret(const Arguments& arguments, RunOptions options) const {
  options.latencies = design_.array.latencies;
  options.latencies.lock_step = true;  // the Verilog runs every array in lock step
  return reference_.run(arguments, options);
}

Outcome LoadedKernel::run(const Simulator& simulator, const Arguments& arguments,
                          const RunOptions& options, const std::string& waveform,
                          uint64_t* modelled) const {
  const Outcome expected = interpret(arguments, options);
  if (modelled != nullptr) *modelled = expected.steps;
  MemoryImage image(reference_.bytecode(), arguments, design_);

  const ScratchFolder scratch;
  const File files[] = {
      {"bits", bits_}, {"inputs", image.inputs_text()}, {"memory", image.memory_text()}};
  write_folder(scratch.path(), files);
  // Branches can make the sequencer slower than staged form says, but by no more than its rows.
  const uint64_t slack = kernel_.sequencer() ? static_cast<uint64_t>(design_.parameters.rows) : 1;
  const uint64_t waiting =
      design_.has_sequencer() ? design_.array.capabilities.sequencer->switch_cycles : 0;
  std::vector<std::string> command{
      simulator.program, fmt::format("+cycles={}", (expected.steps + waiting + 16) * slack)};
  for (const char* name : {"bits", "inputs", "memory", "dump", "waveform"}) {
    command.push_back(fmt::format("+{}={}", name, (scratch.path() / name).string()));
  }
  if (waveform.empty()) command.pop_back();
  const ToolResult ran = run_tool(command);
  if (!waveform.empty())
    write_file_atomically(waveform, read_source(scratch.path() / "waveform").text);

  const std::optional<uint64_t> result = figure(ran.output, "result", 16);
  const std::optional<uint64_t> cycles =
      figure(ran.output, kernel_.sequencer() ? "cycles" : "busy");
  const std::string cause =
      design_.parameters.width < 64 ? "; a value may not fit a datapath of 32 bits" : "";
  if (!ran.succeeded || !result || !cycles) {
    throw Error(fmt::format("the Verilog gave no result{}: {}{}", cause,
                            ran.output.substr(0, ran.output.find('\n')), ran.errors));
  }
  image.set_globals(expected);
  Outcome outcome =
      image.outcome(*result, expected.returned_type, read_source(scratch.path() / "dump").text);
  outcome.steps = *cycles;
  outcome.firings = expected.firings;
  outcome.stall_cycles = expected.stall_cycles;
  if (const std::optional<std::string> difference = first_difference(outcome, expected)) {
    throw Error(fmt::format("the Verilog differs from the interpreter{}: {}", cause, *difference));
  }
  return outcome;
}

std::vector<File> LoadedKernel::run_files(const Arguments& arguments,
                                          const RunOptions& options) const {
  const Outcome expected = interpret(arguments, options);
  MemoryImage before(reference_.bytecode(), arguments, design_);
  Arguments changed = arguments;
  for (size_t a = 0; a < expected.arguments.size(); ++a)
    changed[a].values = expected.arguments[a].values;
  MemoryImage after(reference_.bytecode(), changed, design_);
  after.set_globals(expected);

  std::string lines =
      fmt::format("{} {}\n", kernel_.sequencer() ? "cycles" : "busy", expected.steps);
  if (expected.returned && !expected.returned_type.is_address()) {
    lines +=
        fmt::format("result {:016x}\n",
                    static_cast<uint64_t>(*encode(*expected.returned, expected.returned_type)));
  }
  return {{"kernel.bits", bits_},
          {"inputs.hex", before.inputs_text()},
          {"memory.hex", before.memory_text()},
          {"expected.hex", after.memory_text()},
          {"expected.txt", lines}};
}

}  // namespace graft::rtl
