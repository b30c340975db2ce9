#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "cli/rtl.h"
#include "cli/suggest_report.h"

namespace graft::cli {
namespace {

class SuggestCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.push_back({"IN", &paths_, "", "Kernels: graph files, C, C++ or LLVM IR", true});
    flags.push_back({"-o,--output", &folder_.path, "DIR",
                     "Write each suggestion as DIR/NAME.rules, or the design of --budget"});
    flags.push_back({"--top", &count_, "N", "Print the best N (default: 5)"});
    flags.push_back(
        {"--max-ops", &most_ops_, "N", "The most ops in a unit, from 2 to 6 (default: 4)"});
    flags.push_back({"--budget", &percent_, "PERCENT",
                     "Choose units and capabilities within so much more area; this runs Yosys"});
    flags.push_back({"--remove-unused", &removes_unused_, "",
                     "With --budget, first remove the units that no kernel uses"});
    source_.declare(flags);
    array_.declare(flags);
    rules_.declare(flags);
    check_.declare(flags);
    reference_.declare(flags);
    mapper_.declare(flags);
    hardware_.declare(flags);
  }

  int run() override {
    check_usage();
    const auto ops = rules_.load().ops();
    const Array array = array_.read(*ops);
    std::vector<explore::Kernel> kernels = read_kernels(ops);
    for (const char* name : SearchReport::kFileNames) {
      if (budget_ && !folder_.path.empty()) folder_.check_folder(name);
    }
    std::vector<std::string> notes;
    const explore::Workload workload(std::move(kernels), array,
                                     {rules_.names,
                                      rules_.pipeline,
                                      {mapper_.effort},
                                      check_.step_limit,
                                      {most_ops_},
                                      [&](std::string_view text) { progress_.show(text); }},
                                     budget_.has_value(), notes);
    std::ranges::for_each(notes, print_note);
    budget_ ? search(workload, array) : suggest(workload, array);
    return 0;
  }

 private:
  void check_usage() {
    if (folder_.path == "-") folder_.path.clear();
    if (most_ops_ < 2 || most_ops_ > explore::ShapeLimits::kMostOps) {
      throw UsageError("--max-ops takes a number from 2 to 6");
    }
    if (percent_.empty() && removes_unused_) throw UsageError("--remove-unused goes with --budget");
    if (percent_.empty()) return;
    char* end = nullptr;
    const double percent = std::strtod(percent_.c_str(), &end);
    const std::string_view rest = end;
    if (rest == percent_ || !(rest.empty() || rest == "%") || !(percent >= 0 && percent <= 1e6)) {
      throw UsageError(fmt::format("--budget takes a percentage such as 10, not '{}'", percent_));
    }
    budget_ = {percent, removes_unused_, hardware_.parameters()};
  }

  std::vector<explore::Kernel> read_kernels(const std::shared_ptr<const OpTable>& ops) {
    std::vector<explore::Kernel> kernels;
    for (const std::string& path : paths_) {
      progress_.show("reading " + path);
      Module module = mapper_.assume(InputFlags{path, source_}.read_upgraded(ops));
      const std::vector<Run> given = check_.beside(path).read(module);
      for (Function& function : module.functions) {
        for (const FusedPattern& pattern : function.fused_patterns) add_pattern(pattern, path);
        std::vector<Run> runs = given;
        reference_.expect(function, runs, check_);
        runs.resize(std::min<size_t>(runs.size(), 1));
        kernels.push_back({std::move(function.graph), std::move(runs)});
      }
    }
    return kernels;
  }

  /// Keeps a pattern that Neura's miner found as a rule file, if an op can hold it.
  void add_pattern(const FusedPattern& pattern, const std::string& path) {
    if (!definitions_.insert(pattern.definition).second) return;
    std::string name = pattern.name;
    for (int n = 2; patterns_.contains(name); ++n) name = fmt::format("{}_{}", pattern.name, n);
    const std::string text =
        fmt::format("// A neura.fused_op of {1}.\nop {0}{2}\n\nphase {0} {{\n  fuse {0}\n}}\n",
                    name, on_one_line(path), pattern.definition);
    try {
      parse_rules({name, text});
      patterns_[name] = text;
    } catch (const Error& error) {
      print_note(fmt::format("{}: a fused op makes no unit: {}", path, error.what()));
    }
  }

  void suggest(const explore::Workload& workload, const Array& array) const {
    const std::vector<explore::Suggestion> all = explore::suggest_fusions(workload, array, count_);
    if (all.empty()) {
      print_note(
          fmt::format("no fusion of up to {} ops would save an op or a cycle here", most_ops_));
    }
    std::map<std::string, std::string> files;
    std::string printed = imports_of(rules_.names, "");
    const auto add = [&](const std::string& name, const std::string& text) {
      files[name + ".rules"] = imports_of(rules_.names, folder_.path) + text;
      printed += (printed.empty() ? "" : "\n") + text;
    };
    std::vector<Json> reports;
    for (const explore::Suggestion& suggestion : all) {
      const std::string text = suggestion_text(suggestion, reports.size() + 1, workload, array);
      add(suggestion.unit.name, text);
      reports.push_back(suggestion_json(suggestion, text, workload));
    }
    std::vector<Json> patterns;
    for (const auto& [name, text] : patterns_) {
      add(name, text);
      patterns.push_back(Json::object({{"name", name}, {"rules", text}}));
    }
    if (!folder_.path.empty() && !files.empty()) folder_.write_folder(files);
    if (!json) return print(printed);
    print_json(Json::object(
        {{"suggestions", Json::array(reports)}, {"fused_ops", Json::array(patterns)}}));
  }

  void search(const explore::Workload& workload, const Array& array) const {
    const std::vector<explore::Step> steps =
        explore::search_within(budget_.value(), workload, array);
    const SearchReport report{workload, steps};
    if (!folder_.path.empty()) folder_.write_folder(report.files(folder_.path));
    if (json) return print_json(report.json());
    print(report.text());
    print(folder_.path.empty()
              ? "\nGive -o DIR to write the units and the array.\n"
              : fmt::format("\nwrote units.rules, array.yaml, front.csv and front.html to {}\n",
                            folder_.path));
  }

  std::vector<std::string> paths_;
  OutputFlags folder_;
  uint64_t count_ = 5;
  uint64_t most_ops_ = explore::ShapeLimits().ops;
  std::string percent_;
  bool removes_unused_ = false;
  SourceFlags source_;
  ArrayFlags array_;
  RulebookFlags rules_;
  CheckFlags check_;
  ReferenceFlags reference_;
  MapFlags mapper_;
  HardwareFlags hardware_;

  Progress progress_;
  std::optional<explore::Budget> budget_;
  std::set<std::string> definitions_;
  std::map<std::string, std::string> patterns_;  // the rule file for each name
};

const RegisterCommand<SuggestCommand> suggest_command(
    90, "suggest", "Find the units that would speed up your kernels, and what they cost",
    "graft suggest fir.c gemm.c --arch plain --budget 10 -o design");

}  // namespace
}  // namespace graft::cli
