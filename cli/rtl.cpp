#include "cli/rtl.h"

#include <fmt/format.h>

#include <cmath>

#include "cli/json.h"
#include "driver/function.h"
#include "interp/runs_file.h"
#include "rtl/area.h"
#include "rtl/array_writer.h"
#include "rtl/folder.h"
#include "rtl/simulator.h"

namespace graft::cli {
namespace {

int64_t whole(double area) { return std::llround(area); }

class AreaReport {
 public:
  explicit AreaReport(const rtl::Design& design) : design_(design) {
    const Progress progress;
    const auto show = [&](std::string_view text) { progress.show(text); };
    area_ = rtl::area_of(design, show);
    capabilities_ = rtl::capability_areas(design, area_, show);
    warnings_ = rtl::depth_warnings(area_);
    std::ranges::for_each(warnings_, print_warning);
  }

  void add_to(Json::Members& members) const {
    Json::Members parts;
    for (size_t p = 0; p < area_.parts.size(); ++p)
      parts.emplace_back(rtl::Area::kPartNames[p], whole(area_.parts[p]));
    std::vector<Json> units;
    for (const rtl::UnitArea& unit : area_.by_unit) {
      units.push_back(Json::object({{"unit", unit.name},
                                    {"ops", Json::array({unit.ops.begin(), unit.ops.end()})},
                                    {"tiles", unit.tiles},
                                    {"area", whole(unit.gates.area)},
                                    {"depth", unit.gates.depth},
                                    {"latency", unit.latency},
                                    {"fused", unit.is_fused},
                                    {"model", unit.has_model}}));
    }
    Json::Members capabilities;
    for (const auto& [name, area] : capabilities_) capabilities.emplace_back(name, whole(area));
    members.insert(members.end(),
                   {{"area", whole(area_.total)},
                    {"depth", area_.depth},
                    {"parts", Json::object(parts)},
                    {"units", Json::array(units)},
                    {"capabilities", Json::object(capabilities)},
                    {"warnings", Json::array({warnings_.begin(), warnings_.end()})}});
  }

  std::string text() const {
    std::string text =
        fmt::format("{}: {} gate equivalents at {} bits, and at most {} gates deep\n",
                    styled(Style::bold, design_.array.name), whole(area_.total),
                    design_.parameters.width, area_.depth);
    text += heading("part") + '\n';
    for (size_t p = 0; p < area_.parts.size(); ++p) {
      if (area_.parts[p] > 0) text += row(rtl::Area::kPartNames[p], area_.parts[p]) + '\n';
    }
    text += heading("unit") + "  tiles     each  depth\n";
    for (const rtl::UnitArea& unit : area_.by_unit) {
      text += fmt::format("{}  {:5}  {:7}  {:5}{}\n", row(unit.name, unit.gates.area * unit.tiles),
                          unit.tiles, whole(unit.gates.area), unit.gates.depth,
                          unit.has_model ? "  without its simulation model" : "");
    }
    if (!capabilities_.empty()) text += heading("capability") + '\n';
    for (const auto& [name, area] : capabilities_) text += row(name, area) + '\n';
    return text;
  }

 private:
  static std::string heading(std::string_view what) {
    return fmt::format("\n{:20} {:>9}  {:>6}", what, "area", "share");
  }
  std::string row(std::string_view name, double area) const {
    return fmt::format("{:20} {:9}  {:5.1f}%", name, whole(area), 100 * area / area_.total);
  }

  const rtl::Design& design_;
  rtl::Area area_;
  std::vector<rtl::CapabilityArea> capabilities_;
  std::vector<std::string> warnings_;
};

class RtlCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.push_back({"IN", &input_.path, "", "A mapped or staged kernel, for the folder to run"});
    flags.push_back(
        {"-o,--output", &folder_, "DIR",
         "Write the Verilog, a testbench and a Makefile (default: the Verilog to stdout)"});
    flags.push_back({"--area", &area_, "", "Report area and logic depth, from Yosys"});
    flags.push_back({"--args", &arguments_, "JSON", "The kernel's arguments"});
    flags.push_back({"--check", &runs_, "runs.json", "Take them from the first of these runs"});
    array_.declare(flags);
    rules_.declare(flags);
    hardware_.declare(flags);
  }

  int run() override {
    check_usage();
    const auto ops = rules_.ops();
    std::optional<Module> module;
    if (!input_.path.empty()) module = input_.read_upgraded(ops);
    Function* function = module ? &only_function(*module) : nullptr;
    const Array array = function != nullptr ? array_.read_for(*function) : array_.read(*ops);
    const rtl::Design design(array, function != nullptr ? *function->graph.ops : *ops,
                             hardware_.parameters());
    if (!array.lock_step())
      print_note("the Verilog runs in lock step, which the array's mappings also allow");

    std::vector<rtl::File> files = rtl::array_files(design);
    if (folder_.empty() && !area_) {
      print("/* verilator lint_off DECLFILENAME */\n");
      for (const rtl::File& file : files) print('\n' + file.text);
      return 0;
    }
    files = rtl::folder_files(design, std::move(files));
    if (function != nullptr)
      std::ranges::move(run_files(design, *function), std::back_inserter(files));
    std::optional<AreaReport> report;
    if (area_) report.emplace(design);
    if (!folder_.empty()) rtl::write_files(folder_, files);
    json ? print_json(json_report(design, files, report)) : print(text_report(files, report));
    return 0;
  }

 private:
  void check_usage() {
    if (folder_ == "-" && area_)
      throw UsageError("the Verilog and the report cannot both go to stdout");
    if (folder_ == "-") folder_.clear();
    if (folder_.empty() && (!input_.path.empty() || (json && !area_))) {
      throw UsageError(input_.path.empty() ? "--json needs -o or --area"
                                           : "a kernel needs a folder; give -o DIR");
    }
    if (!arguments_.empty() + !runs_.empty() != !input_.path.empty()) {
      throw UsageError("a kernel goes with one of --args and --check");
    }
  }

  std::vector<rtl::File> run_files(const rtl::Design& design, Function& function) const {
    settle_on_array(function, design.array);
    const rtl::LoadedKernel kernel(design, kernel_of(function));
    if (runs_.empty()) return kernel.run_files(parse_arguments({"--args", arguments_}));
    const std::vector<Run> runs = read_runs(runs_);
    if (runs.empty()) throw Error(runs_ + " has no runs");
    return kernel.run_files(runs[0].arguments);
  }

  Json json_report(const rtl::Design& design, const std::vector<rtl::File>& files,
                   const std::optional<AreaReport>& report) const {
    Json::Members members{{"array", design.array.name}, {"width", design.parameters.width}};
    if (!folder_.empty()) {
      std::vector<Json> names;
      for (const rtl::File& file : files) names.emplace_back(file.name);
      members.emplace_back("files", Json::array(names));
    }
    if (report) report->add_to(members);
    return Json::object(members);
  }

  std::string text_report(const std::vector<rtl::File>& files,
                          const std::optional<AreaReport>& report) const {
    std::string text;
    if (!folder_.empty()) {
      text = fmt::format("wrote {} files to {}; `make{}` there {}\n", files.size(), folder_,
                         input_.path.empty() ? "" : " check",
                         input_.path.empty() ? "builds the simulator" : "runs the kernel");
    }
    return report ? text + report->text() : text;
  }

  InputFlags input_{.takes_staged = true};
  std::string folder_;
  bool area_ = false;
  std::string arguments_;
  std::string runs_;
  ArrayFlags array_;
  RuleFlags rules_;
  HardwareFlags hardware_;
};

const RegisterCommand<RtlCommand> rtl_command(
    46, "rtl", "Write an array as Verilog, or report its area",
    "graft rtl --arch small.yaml --rules mine.rules -o hardware --area");

}  // namespace
}  // namespace graft::cli
