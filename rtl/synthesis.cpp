#include "rtl/synthesis.h"

#include <fmt/core.h>

#include <atomic>
#include <optional>
#include <sstream>

#include "support/cache.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/process.h"

namespace graft::rtl {
namespace {

constexpr double kTransistorsOfNand = 4;

/// Maps onto Yosys's own CMOS gates and plain flip-flops, so that no cell library is needed.
std::string script_of(const SynthesisJob& job) {
  std::string parameters;
  for (const auto& [name, value] : job.top.parameters)
    parameters += fmt::format(" -chparam {} {}", name, value);
  return fmt::format(
      "{}hierarchy -top {}{}; proc; flatten; opt -nodffe -nosdff; wreduce; peepopt; alumacc; "
      "opt_clean; memory; opt_expr -mux_undef -undriven -fine; techmap; opt_expr -mux_undef "
      "-mux_bool; "
      "opt_clean; dffunmap; "
      // The script is that of `abc -fast`, a flag that newer versions lack.
      "abc -g cmos -script +strash;dretime;map; opt_clean; stat -tech cmos; ltp "
      "-noff",
      job.black_boxes.empty() ? "" : fmt::format("blackbox {}; ", job.black_boxes), job.top.module,
      parameters);
}

std::optional<double> number_after(const std::string& text, std::string_view mark) {
  const size_t at = text.rfind(mark);
  if (at == std::string::npos) return std::nullopt;
  return std::strtod(&text[at + mark.size()], nullptr);
}

Gates run_yosys(const std::string& yosys, const SynthesisJob& job) {
  std::string text;
  for (const File& file : job.files) text += file.text;
  const ToolResult result =
      run_tool({yosys, "-f", "verilog -sv", "-p", script_of(job), "/dev/stdin"}, text);
  const std::optional<double> transistors =
      number_after(result.output, "Estimated number of transistors:");
  const std::optional<double> depth = number_after(result.output, "(length=");
  if (!result.succeeded || !transistors || !depth) {
    throw Error(fmt::format("Yosys cannot synthesise {}: {}", job.top.module, result.errors));
  }
  return {*transistors / kTransistorsOfNand, std::max(0, static_cast<int>(*depth))};
}

}  // namespace

std::vector<Gates> synthesise(std::span<const SynthesisJob> jobs,
                              const std::function<void(std::string_view)>& progress) {
  const std::string version = tool_version("yosys", "yosys");
  std::vector<CacheEntry> entries;
  std::map<std::string, Gates> known;  // by the path of the entry
  std::vector<size_t> missing;
  for (const SynthesisJob& job : jobs) {
    const CacheEntry& entry =
        entries.emplace_back("areas", version + script_of(job) + fingerprint(job.files));
    const auto [place, fresh] = known.try_emplace(entry.path());
    Gates& gates = place->second;
    if (fresh && !(std::istringstream(entry.read().value_or("")) >> gates.area >> gates.depth))
      missing.push_back(entries.size() - 1);
  }

  const std::string yosys = required_tool("yosys", "yosys");
  std::atomic<size_t> started = 0;
  for_each_job(missing.size(), [&](size_t n) {
    const SynthesisJob& job = jobs[missing[n]];
    if (progress)
      progress(fmt::format("synthesising {}, {} of {}", job.top.module, ++started, missing.size()));
    Gates& gates = known.at(entries[missing[n]].path()) = run_yosys(yosys, job);
    entries[missing[n]].write(fmt::format("{} {}\n", gates.area, gates.depth));
  });

  std::vector<Gates> answers;
  for (const CacheEntry& entry : entries) answers.push_back(known.at(entry.path()));
  return answers;
}

}  // namespace graft::rtl
