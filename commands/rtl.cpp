#include <fmt/format.h>

#include <cmath>

#include "commands/files.h"
#include "commands/hardware.h"
#include "interp/arguments.h"
#include "rtl/area.h"
#include "rtl/array_writer.h"
#include "rtl/simulator.h"

namespace graft::commands {
namespace {

int64_t whole(double area) { return std::llround(area); }

void add_area(Report& report, const rtl::Design& design, const Settings& settings) {
  const Console& console = settings.console;
  const auto technology = read_technology(settings);
  const rtl::Area area = rtl::area_of(design, technology.get(), console.progress);
  const auto depth = [&](double value) {
    return fmt::format("{:.{}f}", value, technology ? 2 : 0);
  };
  const auto heading = [](std::string_view what) {
    return fmt::format("\n{:20} {:>9}  {:>6}", what, "area", "share");
  };
  const auto row = [&](std::string_view name, double part) {
    return fmt::format("{:20} {:9}  {:5.1f}%", name, whole(part), 100 * part / area.total);
  };
  const std::string title = styled(Style::bold, design.array.name);
  report.add({{"area", whole(area.total)}, {"depth", Report::verbatim(depth(area.depth))}});
  if (technology) {
    report.add({{"logic_um2", whole(area.total)},
                {"sram_um2", whole(area.memory)},
                {"period_ns", Report::verbatim(depth(area.depth))}});
    report.say(fmt::format(
        "{}: {} um2 of logic and {} of SRAM at {} bits, with a period of {} ns\n", title,
        whole(area.total), whole(area.memory), design.parameters.width, depth(area.depth)));
    if (design.is_chip() && !technology->macro)
      console.warning("no Liberty file has a memory, so the banks count for nothing");
  } else {
    report.say(fmt::format("{}: {} gate equivalents at {} bits, and at most {} gates deep\n", title,
                           whole(area.total), design.parameters.width, depth(area.depth)));
  }
  Report parts = Report::object().say(heading("part") + '\n');
  for (size_t p = 0; p < area.parts.size(); ++p) {
    parts.add(rtl::Area::kPartNames[p], whole(area.parts[p]));
    if (area.parts[p] > 0) parts.say(row(rtl::Area::kPartNames[p], area.parts[p]) + '\n');
  }
  report.add("parts", parts).say(heading("unit") + "  tiles     each  depth\n");
  const auto unit_report = [&](const rtl::UnitArea& unit) {
    return Report::object({{"unit", unit.name},
                           {"ops", unit.ops},
                           {"tiles", unit.tiles},
                           {"area", whole(unit.gates.area)},
                           {"depth", Report::verbatim(depth(unit.gates.depth))},
                           {"latency", unit.latency},
                           {"fused", unit.is_fused},
                           {"model", unit.has_model}})
        .say(fmt::format("{}  {:5}  {:7}  {:>5}{}\n", row(unit.name, unit.gates.area * unit.tiles),
                         unit.tiles, whole(unit.gates.area), depth(unit.gates.depth),
                         unit.has_model ? "  without its simulation model" : ""));
  };
  report.add("units", Report::list(area.by_unit, unit_report));

  const auto priced = rtl::capability_areas(design, area, technology.get(), console.progress);
  Report capabilities = Report::object().say(priced.empty() ? "" : heading("capability") + '\n');
  for (const auto& [name, part] : priced)
    capabilities.add(name, whole(part)).say(row(name, part) + '\n');
  const std::vector<std::string> warnings = rtl::depth_warnings(area, technology ? "ns" : "gates");
  std::ranges::for_each(warnings, console.warning);
  report.add({{"capabilities", capabilities}, {"warnings", warnings}});
}

void check_rtl_usage(const Settings& settings, bool has_folder) {
  const bool has_kernel = !settings.input.empty();
  if (settings.output == "-" && settings.wants_area())
    throw UsageError("the Verilog and the report cannot both go to stdout");
  if (!has_folder && has_kernel) throw UsageError("a kernel needs a folder; give -o DIR");
  if (!has_folder && settings.json && !settings.wants_area())
    throw UsageError("--json needs -o or --area");
  if (int{!settings.args.empty()} + int{!settings.check.empty()} != int{has_kernel}) {
    throw UsageError("a kernel goes with one of --args and --check");
  }
}

std::vector<rtl::File> run_files(const Settings& settings, const rtl::Design& design,
                                 Program& program) {
  settle_on_array(program, design.array);
  const rtl::LoadedKernel kernel(design, program);
  if (settings.check.empty()) return kernel.run_files(parse_arguments({"--args", settings.args}));
  const std::vector<Run> runs = read_runs(settings.check);
  if (runs.empty()) throw Error(settings.check + " has no runs");
  return kernel.run_files(runs[0].arguments);
}

}  // namespace

CommandResult rtl(const Settings& settings) {
  const bool has_folder = !settings.output.empty() && settings.output != "-";
  check_rtl_usage(settings, has_folder);
  auto ops = read_ops(settings);
  std::optional<Program> program;
  if (!settings.input.empty()) {
    Module module = read_upgraded(settings, settings.input, ops);
    ops = program.emplace(program_of(only_function(module))).graph().ops;
  }
  const Array array = program ? read_array_for(settings, *program) : read_array(settings, *ops);
  const rtl::Design design(array, *ops, hardware_sizes(settings, array));
  if (!array.lock_step())
    settings.console.note("the Verilog runs in lock step, which the array's mappings also allow");

  Report report = Report::object({{"array", array.name}, {"width", design.parameters.width}});
  std::vector<rtl::File> files = rtl::array_files(design);
  if (!has_folder && !settings.wants_area()) {
    report.say("/* verilator lint_off DECLFILENAME */\n");
    for (const rtl::File& file : files) report.say('\n' + file.text);
  }
  if (has_folder) {
    files = rtl::folder_files(design, std::move(files));
    if (program)
      std::ranges::move(run_files(settings, design, *program), std::back_inserter(files));
    report.add("files", Report::list(files, [](const rtl::File& file) { return file.name; }));
    report.say(fmt::format(
        "wrote {} files to {}; {}\n", files.size(), settings.output,
        program ? "`make check` there runs the kernel" : "`make` there builds the simulator"));
  }
  if (settings.wants_area()) add_area(report, design, settings);
  if (has_folder) write_folder(settings.output, files);
  return show(settings, report);
}

}  // namespace graft::commands
