#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "arch/variation.h"
#include "cli/fired_rules.h"
#include "cli/options.h"
#include "cli/report.h"
#include "cli/rtl.h"
#include "cli/sweep_costs.h"
#include "cli/sweep_summary.h"
#include "driver/staged.h"
#include "support/parallel.h"
#include "view/plot.h"

namespace graft::cli {
namespace {

/// What could be loaded, or else why not.
template <typename T>
struct Loaded {
  std::optional<T> value;
  std::string error;

  template <typename Load>
  void attempt(const Load& load) {
    try {
      value = load();
    } catch (const Error& failure) {
      error = failure.what();
    }
  }
};

struct Variant {
  std::string name;
  Rulebook rulebook;
  std::vector<Loaded<Array>> arrays;  // latencies go by op, so each variant has its own
  std::vector<std::unique_ptr<ArrayCosts>> costs;  // for each array; null unless they are wanted
};

struct Kernel {
  Module module;
  std::vector<std::vector<Run>> runs;  // for each function, with what they should give
};

/// An array of --arch, with one value for each --vary.
struct Design {
  std::string path;
  std::string name;
  std::vector<std::pair<std::string, std::string>> settings;
};

/// Splits `NAME=A,B`, in which the list may be empty.
std::pair<std::string, std::vector<std::string>> named_list(const std::string& text,
                                                            const char* usage) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw UsageError(fmt::format("{}, not '{}'", usage, text));
  }
  std::vector<std::string> items;
  std::istringstream list(text.substr(equals + 1));
  for (std::string item; std::getline(list, item, ',');) {
    if (!item.empty()) items.push_back(item);
  }
  return {text.substr(0, equals), items};
}

/// One row to fill in.
struct Job {
  const Graph* graph;
  const std::vector<Run>* runs;
  const Variant* variant;
  const Array* array;
  const ArrayCosts* costs;
  size_t row;
};

/// A variant's ops, followed by those that only others define: an array may list their units.
OpTable ops_for_arrays(const Variant& own, const std::vector<Variant>& all) {
  OpTable table = *own.rulebook.ops();
  for (const Variant& other : all) {
    const OpTable& ops = *other.rulebook.ops();
    for (size_t op = OpTable::shipped()->size(); op < ops.size(); ++op) {
      const OpInfo& info = ops[static_cast<Op>(op)];
      if (!table.find(info.name)) table.add(info);
    }
  }
  return table;
}

class SweepCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.push_back({"IN", &paths_, "", "The kernels: graphs in MLIR, or C, C++ or LLVM IR", true});
    flags.push_back(
        {.names = "--arch",
         .target = &arch_paths_,
         .value = "A.yaml",
         .help = "The arrays: files, or plain, zeonica, staged or spatial (default: a 4x4 mesh)",
         .takes_several = true});
    flags.push_back({"--vary", &variations_, "KEY=V,V",
                     "Try each array with each of these values, as in size=4x4,6x6"});
    rules_.declare_all(flags, "Add this rule file to every variant");
    flags.push_back(
        {"--variant", &variant_texts_, "NAME=R,R", "Compare this list of rules with the others"});
    flags.push_back({"--baseline", &baseline_, "NAME",
                     "The array or variant that the means compare with (default: the first)"});
    flags.push_back({"--expect", &expected_, "SAVED.csv",
                     "Fail if an II is higher than in this earlier table"});
    flags.push_back(
        {"--area", &with_costs_, "", "Add area, utilisation and energy; this runs Yosys"});
    flags.push_back({"--plot", &plot_.path, "OUT.html", "The same, and draw cycles against area"});
    hardware_.declare(flags);
    flags.push_back({"--csv", &csv_, "", "Print CSV in place of a table"});
    flags.push_back(
        {"--no-header", &no_header_, "", "Leave out the first line, so that outputs concatenate"});
    source_.declare(flags);
    latency_.declare_latency(flags);
    require_.declare(flags);
    check_.declare(flags);
    reference_.declare(flags);
    mapper_.declare(flags);
    loops_.declare(flags);
  }

  int run() override {
    if (json && csv_) throw UsageError("--json and --csv do not go together");
    if (arch_paths_.empty()) arch_paths_.emplace_back();
    program_ = loops_.options();
    with_costs_ |= !plot_.path.empty();
    list_designs();
    load_variants();
    load_arrays();
    price_arrays();
    load_kernels();
    for (size_t k = 0; k < paths_.size(); ++k) plan_rows(k);
    // A misspelt name should not cost the whole sweep.
    means_of(rows_, baseline_);
    const Source saved = expected_.empty() ? Source() : read_source(expected_);
    if (!expected_.empty()) rises_over(rows_, saved);
    run_jobs();
    std::set<std::string> warnings;
    for (const SweepRow& row : rows_) warnings.insert(row.unsound.begin(), row.unsound.end());
    std::for_each(warnings.begin(), warnings.end(), print_warning);

    const std::vector<SweepMean> means = means_of(rows_, baseline_);
    const SweepColumns columns{.header = !no_header_, .costs = with_costs_};
    print(json   ? sweep_json(rows_, means, columns)
          : csv_ ? sweep_csv(rows_, columns)
                 : sweep_table(rows_, columns));
    if (!json && !csv_ && !no_header_ && means.size() > 1) print('\n' + means_table(means));
    if (!plot_.path.empty()) plot(means);
    const auto rises = expected_.empty() ? std::vector<std::string>() : rises_over(rows_, saved);
    std::for_each(rises.begin(), rises.end(), print_error);
    const auto failed = std::count_if(rows_.begin(), rows_.end(),
                                      [](const SweepRow& row) { return !row.error.empty(); });
    if (failed != 0) throw Error(fmt::format("{} of {} rows failed", failed, rows_.size()));
    return rises.empty() ? 0 : 1;
  }

 private:
  void list_designs() {
    constexpr size_t kMaxDesigns = 10'000;
    for (const std::string& path : arch_paths_)
      designs_.push_back({path, path.empty() ? default_array().name : path});
    for (const std::string& text : variations_) {
      const auto [key, values] = named_list(text, "--vary takes KEY=VALUE,VALUE");
      if (values.empty() || designs_.size() * values.size() > kMaxDesigns) {
        throw UsageError("--vary needs a value, and makes at most 10,000 arrays in all");
      }
      for (const Design& design : std::exchange(designs_, {})) {
        for (const std::string& value : values) {
          designs_.push_back(
              {design.path, fmt::format("{} {}={}", design.name, key, value), design.settings});
          designs_.back().settings.emplace_back(key, value);
        }
      }
    }
  }

  void load_variants() {
    if (variant_texts_.empty()) variant_texts_.emplace_back("default=");
    std::set<std::string> names;
    for (const std::string& text : variant_texts_) {
      const auto [name, rules] = named_list(text, "--variant takes NAME=R,R");
      if (!names.insert(name).second)
        throw UsageError(fmt::format("two variants are called '{}'", name));
      variants_.push_back({name, rules_.load(rules)});
    }
    // A pipe can be read only once.
    const auto piped = [](const auto& paths) {
      return std::count(paths.begin(), paths.end(), "-") != 0;
    };
    if (variants_.size() > 1 && (piped(paths_) || piped(arch_paths_))) {
      throw UsageError("a sweep of several variants cannot read stdin");
    }
  }

  void load_arrays() {
    for (Variant& variant : variants_) {
      const OpTable ops = ops_for_arrays(variant, variants_);
      latency_.read(ops);  // a fault there is that of no single row
      std::map<std::string, Loaded<Array>> files;
      for (const Design& design : designs_) {
        const auto [file, is_new] = files.try_emplace(design.path);
        if (is_new)
          file->second.attempt([&] { return load_array(design.path, latency_.latency, ops); });
        std::optional<Array>& array = variant.arrays.emplace_back(file->second).value;
        if (!array) continue;
        if (is_new && &variant == variants_.data())
          std::for_each(array->notes.begin(), array->notes.end(), print_note);
        for (const auto& [key, value] : design.settings)
          array = varied(std::move(*array), key, value, ops);
      }
    }
  }

  void price_arrays() {
    for (Variant& variant : variants_) {
      for (const Loaded<Array>& array : variant.arrays) {
        // graft builds no hardware for steering.
        const bool is_priced = with_costs_ && array.value && !array.value->capabilities.steering;
        variant.costs.push_back(
            is_priced ? std::make_unique<ArrayCosts>(*array.value, *variant.rulebook.ops(),
                                                     hardware_.parameters(), progress_)
                      : nullptr);
      }
    }
  }

  void plot(const std::vector<SweepMean>& means) const {
    std::vector<view::DesignPoint> points;
    for (const SweepMean& mean : means) {
      if (mean.area != 0 && mean.cycles != 0)
        points.push_back({mean.design, mean.area, mean.cycles});
    }
    plot_.write_text(view::plot_page(
        "Cycles against area, with " + means[0].baseline + " as the baseline", points));
  }

  void load_kernels() {
    kernels_.resize(paths_.size() * variants_.size());
    for_each_job(kernels_.size(), [&](size_t n) {
      const InputFlags input{paths_[n / variants_.size()], source_};
      progress_.show("reading " + input.path);
      kernels_[n].attempt([&] {
        Kernel kernel{mapper_.assume(input.read(variants_[n % variants_.size()].rulebook.ops()))};
        const std::vector<Run> given = check_.beside(input.path).read(kernel.module);
        for (const Function& function : kernel.module.functions) {
          reference_.expect(function, kernel.runs.emplace_back(given), check_);
        }
        return kernel;
      });
    });
  }

  void plan_rows(size_t k) {
    for (size_t a = 0; a < designs_.size(); ++a) {
      for (size_t v = 0; v < variants_.size(); ++v) {
        const Loaded<Kernel>& kernel = kernels_[k * variants_.size() + v];
        const Loaded<Array>& array = variants_[v].arrays[a];
        SweepRow row{paths_[k], "", designs_[a].name, variants_[v].name,
                     kernel.value ? array.error : kernel.error};
        if (!kernel.value) {
          rows_.push_back(row);
          continue;
        }
        for (size_t n = 0; n < kernel.value->runs.size(); ++n) {
          const Graph& graph = kernel.value->module.functions[n].graph;
          if (array.value) {
            jobs_.push_back({&graph, &kernel.value->runs[n], &variants_[v], &*array.value,
                             variants_[v].costs[a].get(), rows_.size()});
          }
          row.function = graph.name;
          rows_.push_back(row);
        }
      }
    }
  }

  void run_jobs() {
    std::atomic<size_t> done = 0;
    for_each_job(jobs_.size(), [&](size_t n) {
      try {
        fill(rows_[jobs_[n].row], jobs_[n]);
      } catch (const std::exception& error) {
        rows_[jobs_[n].row].error = error.what();
      }
      progress_.show(fmt::format("{} of {} rows", ++done, jobs_.size()));
    });
  }

  void fill(SweepRow& row, const Job& job) const {
    const CompileOptions options{
        .target = job.array->capabilities.steering ? Target::steering : Target::mapped,
        .map = {mapper_.effort},
        .runs = *job.runs,
        .step_limit = check_.step_limit};
    const CompiledProgram made =
        compile_program(*job.graph, job.variant->rulebook, *job.array, options, program_);
    const Compiled& compiled = made.compiled;
    for (const prover::RuleCheck& check : require_.judge(compiled.stats, job.variant->rulebook)) {
      if (check.verdict == prover::Verdict::unsound) row.unsound.push_back(check.message);
    }
    if (made.staged) {
      row.ii = made.staged->ii();
      row.lower_bound = highest_bound(made.loops);
      row.optimal = row.ii == row.lower_bound;
    } else if (compiled.mapped) {
      row.ii = compiled.mapped->mapping.ii;
      row.lower_bound = compiled.mapped->lower_bound;
      row.optimal = compiled.mapped->optimal;
    }
    row.cycles = compiled.outcomes.empty() || compiled.outcomes[0].is_partial
                     ? 0
                     : compiled.outcomes[0].steps;
    if (job.costs != nullptr) job.costs->fill(row, made);
    row.ops_before = compiled.ops_before;
    row.ops_after = compiled.ops_after;
  }

  std::vector<std::string> paths_;
  std::vector<std::string> arch_paths_;
  std::vector<std::string> variations_;
  std::vector<std::string> variant_texts_;
  RulebookFlags rules_;
  std::string baseline_;
  std::string expected_;
  bool with_costs_ = false;
  OutputFlags plot_;
  HardwareFlags hardware_;
  bool csv_ = false;
  bool no_header_ = false;
  SourceFlags source_;
  ArrayFlags latency_;
  RequireFlags require_;
  CheckFlags check_;
  ReferenceFlags reference_;
  MapFlags mapper_;
  LoopFlags loops_;

  ProgramOptions program_;
  Progress progress_;
  std::vector<Design> designs_;
  std::vector<Variant> variants_;
  std::vector<Loaded<Kernel>> kernels_;  // for each path, one for each variant's ops
  std::vector<SweepRow> rows_;
  std::vector<Job> jobs_;
};

const RegisterCommand<SweepCommand> sweep_command(
    80, "sweep", "Compare kernels, arrays and rule sets in one table",
    "graft sweep *.c --arch small.yaml large.yaml --variant plain= --variant new=mine.rules");

}  // namespace
}  // namespace graft::cli
