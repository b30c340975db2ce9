#include "rtl/synthesis.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <boost/algorithm/string.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <sstream>
#include <vector>

#include "support/cache.h"
#include "support/error.h"
#include "support/output.h"
#include "support/parallel.h"
#include "support/process.h"
#include "support/source.h"
#include "support/text.h"

namespace graft::rtl {
namespace {

/// The text after each `key`, with no white space in it.
std::vector<std::string_view> after_each(std::string_view text, std::string_view key) {
  std::vector<std::string_view> parts;
  for (size_t at = text.find(key); at != std::string_view::npos;) {
    const size_t start = at + key.size();
    const bool is_word = at == 0 || (std::isalpha(static_cast<unsigned char>(text[at - 1])) == 0 &&
                                     text[at - 1] != '_');
    at = text.find(key, start);
    if (is_word) parts.push_back(text.substr(start, at - start));
  }
  return parts;
}

/// The largest number that follows `mark` in a group of this name; 0 if there is none.
double largest_in(std::string_view text, std::string_view group, std::string_view mark = "") {
  double largest = 0;
  for (const std::string_view part : after_each(text, group)) {
    const size_t at = part.find(mark);
    if (at != std::string_view::npos)
      largest = std::max(largest, std::strtod(part.data() + at + mark.size(), nullptr));
  }
  return largest;
}

MemoryMacro macro_of(std::string_view text, const std::string& path) {
  if (!boost::icontains(text, "time_unit:1ns") || !boost::icontains(text, "load_unit(1,pf)"))
    throw Error(path + ": graft reads a memory's figures only in the units 1ns and 1pf");
  return {largest_in(text, "area:"),
          std::exp2(largest_in(text, "address_width:")) * largest_in(text, "word_width:"),
          largest_in(text, "cell_rise(", "values("), largest_in(text, "rise_power(", "values(")};
}

constexpr double kTransistorsOfNand = 4;

// The script is that of `abc -fast`, a flag that newer versions lack.
constexpr std::string_view kOntoGates =
    "abc -g cmos -script +strash;dretime;map; opt_clean; stat -tech cmos; ltp -noff";
constexpr std::string_view kOntoCells =
    "dfflibmap -liberty \"{0}/cells.lib\"; "
    "abc -liberty \"{0}/cells.lib\" -constr \"{0}/drive\" -script \"{0}/abc\"; "
    "setundef -zero; splitnets; opt_clean -purge; stat -liberty \"{0}/cells.lib\"; "
    "write_verilog -noattr -noexpr \"{0}/netlist.v\"";
constexpr std::string_view kCellMapping = "&get -n; &st; &dch; &nf; &put; buffer -p -N 8; topo\n";
// Each net of a part that works is taken to switch in this share of the cycles.
constexpr std::string_view kTiming = R"(read_liberty {{{0}/cells.lib}}
read_verilog {{{0}/netlist.v}}
link_design part
set_cmd_units -time ns
create_clock -name clk -period 1000 [get_ports -quiet clk]
set_input_delay 0 -clock clk [all_inputs]
set_output_delay 0 -clock clk [all_outputs]
puts "delay [expr 1000 - min(1000, [worst_slack -max])]"
foreach {{name activity}} {{idle 0 busy 0.2}} {{
  set_power_activity -global -activity $activity
  lassign [sta::design_power [sta::cmd_corner]] internal switching
  puts "$name [expr ($internal + $switching) * 1e6]"
}}
)";

/// Up to Yosys's own gates and plain flip-flops.
std::string script_of(const SynthesisJob& job) {
  std::string parameters;
  for (const auto& [name, value] : job.top.parameters)
    parameters += fmt::format(" -chparam {} {}", name, value);
  return fmt::format(
      "{}hierarchy -top {}{}; proc; flatten; opt -nodffe -nosdff; wreduce; peepopt; alumacc; "
      "opt_clean; memory; opt_expr -mux_undef -undriven -fine; techmap; opt_expr -mux_undef "
      "-mux_bool; opt_clean; dffunmap; rename -top part; ",
      job.black_boxes.empty() ? "" : fmt::format("blackbox {}; ", job.black_boxes), job.top.module,
      parameters);
}

std::optional<double> number_after(const std::string& text, std::string_view mark) {
  const size_t at = text.rfind(mark);
  if (at == std::string::npos) return std::nullopt;
  return std::strtod(&text[at + mark.size()], nullptr);
}

/// Yosys maps no latches, so they are counted.
double latches_in(const std::string& log) {
  return number_after(log, "     $_DLATCH_P_ ").value_or(0);
}

std::string run_yosys(const SynthesisJob& job, std::string_view mapping) {
  std::string text;
  for (const File& file : job.files) text += file.text;
  const ToolResult result = run_tool({required_tool("yosys", "yosys"), "-f", "verilog -sv", "-p",
                                      script_of(job) + std::string(mapping), "/dev/stdin"},
                                     text);
  if (!result.succeeded)
    throw Error(fmt::format("Yosys cannot synthesise {}: {}", job.top.module, result.errors));
  return result.output;
}

Gates in_gates(const SynthesisJob& job) {
  constexpr double kTransistorsOfLatch = 10;
  const std::string log = run_yosys(job, kOntoGates);
  const std::optional<double> transistors = number_after(log, "Estimated number of transistors:");
  if (!transistors) throw Error("Yosys gives no estimate for " + job.top.module);
  const double area = (*transistors + kTransistorsOfLatch * latches_in(log)) / kTransistorsOfNand;
  return {area, std::max(0.0, number_after(log, "(length=").value_or(0)), area};
}

Gates in_cells(const SynthesisJob& job, const Technology& technology) {
  const ScratchFolder scratch;
  // No wires count, not even the library's guess.
  const std::string cells =
      boost::replace_all_copy(technology.cells, "default_wire_load", "no_wire");
  const File files[] = {{"cells.lib", cells},
                        {"drive", "set_driving_cell " + technology.inverter + "\nset_load 0\n"},
                        {"abc", std::string(kCellMapping)},
                        {"timing.tcl", fmt::format(kTiming, scratch.path().string())}};
  write_folder(scratch.path(), files);
  const std::string log = run_yosys(job, fmt::format(kOntoCells, scratch.path().string()));
  if (latches_in(log) > 0 && technology.latch_um2 == 0)
    throw Error("the Liberty file has no latch");
  Gates gates{number_after(log, "part':").value_or(0) + latches_in(log) * technology.latch_um2};
  // OpenSTA reads no `signed`.
  const auto netlist = scratch.path() / "netlist.v";
  write_file_atomically(netlist,
                        boost::replace_all_copy(read_bytes(netlist).value(), " signed ", " "));
  const ToolResult timed = run_tool({required_tool("sta", "opensta"), "-no_init", "-no_splash",
                                     "-exit", scratch.path() / "timing.tcl"});
  const std::optional<double> busy = number_after(timed.output, "\nbusy ");
  if (!busy)
    throw Error(
        fmt::format("OpenSTA cannot time {}: {}{}", job.top.module, timed.output, timed.errors));
  gates.depth = number_after(timed.output, "delay ").value_or(0);
  gates.idle = number_after(timed.output, "\nidle ").value_or(0);
  gates.energy = *busy - gates.idle;
  return gates;
}

}  // namespace

Technology read_technology(std::span<const std::string> paths) {
  Technology technology;
  for (const std::string& path : paths) {
    std::string whole = read_source(path).text;
    std::string text = whole;
    std::erase_if(text,
                  [](unsigned char letter) { return std::isspace(letter) != 0 || letter == '"'; });
    if (largest_in(text, "word_width:") > 0) {
      technology.macro = macro_of(text, path);
      continue;
    }
    const std::vector<std::string_view> cells = after_each(text, "cell(");
    if (cells.empty()) throw Error(path + ": this is no Liberty file, as it has no cell");
    if (!technology.cells.empty())
      throw Error(path + ": --liberty takes only one file of standard cells");
    for (const std::string_view cell : cells) {
      const std::string name(cell.substr(0, cell.find(')')));
      if (boost::icontains(name, "inv") && !boost::contains(cell, "three_state"))
        technology.inverter = name;
      const double area = largest_in(cell, "area:");
      const bool holds_a_bit =
          !after_each(cell, "latch(").empty() || !after_each(cell, "ff(").empty();
      if (area > 0 && holds_a_bit && (technology.latch_um2 == 0 || area < technology.latch_um2))
        technology.latch_um2 = area;
    }
    technology.hash = text_hash(whole);
    technology.cells = std::move(whole);
  }
  if (technology.cells.empty()) throw Error("--liberty needs a file of standard cells");
  return technology;
}

std::vector<Gates> synthesise(std::span<const SynthesisJob> jobs, const Technology* technology,
                              const std::function<void(std::string_view)>& progress) {
  const std::string version =
      tool_version("yosys", "yosys") +
      (technology == nullptr
           ? std::string(kOntoGates)
           : fmt::format("{}{}{}{}{}",
                         run_tool({required_tool("sta", "opensta"), "-version"}).output,
                         technology->hash, kOntoCells, kCellMapping, kTiming));
  std::vector<CacheEntry> entries;
  std::map<std::string, Gates> known;  // by the path of the entry
  std::vector<size_t> missing;
  for (const SynthesisJob& job : jobs) {
    const CacheEntry& entry =
        entries.emplace_back("areas", version + script_of(job) + fingerprint(job.files));
    const auto [place, fresh] = known.try_emplace(entry.path());
    Gates& gates = place->second;
    if (fresh && !(std::istringstream(entry.read().value_or("")) >> gates.area >> gates.depth >>
                   gates.energy >> gates.idle))
      missing.push_back(entries.size() - 1);
  }

  std::atomic<size_t> started = 0;
  for_each_job(missing.size(), [&](size_t n) {
    const SynthesisJob& job = jobs[missing[n]];
    if (progress)
      progress(fmt::format("synthesising {}, {} of {}", job.top.module, ++started, missing.size()));
    Gates& gates = known.at(entries[missing[n]].path()) =
        technology != nullptr ? in_cells(job, *technology) : in_gates(job);
    entries[missing[n]].write(
        fmt::format("{} {} {} {}\n", gates.area, gates.depth, gates.energy, gates.idle));
  });

  std::vector<Gates> answers;
  for (const CacheEntry& entry : entries) answers.push_back(known.at(entry.path()));
  return answers;
}

}  // namespace graft::rtl
