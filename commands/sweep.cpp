#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "commands/compile.h"
#include "commands/files.h"
#include "commands/hardware.h"
#include "commands/sweep_summary.h"
#include "support/parallel.h"
#include "support/text.h"
#include "view/page.h"

namespace graft::commands {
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

struct RuleVariant {
  std::string name;
  Rulebook rulebook;
  std::vector<Loaded<Array>> arrays;  // latencies go by op, so each variant has its own
  std::vector<std::unique_ptr<ArrayCosts>> costs;  // for each array; null unless they are wanted
};

struct SweptKernel {
  Module module;
  std::vector<std::vector<Run>> runs;  // for each function, with what they should give
  std::vector<Reference> references;   // likewise
};

/// An array of --arch, with one value for each --vary.
struct SweptArray {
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
  const auto items = split_at(std::string_view(text).substr(equals + 1), ",");
  return {text.substr(0, equals), {items.begin(), items.end()}};
}

/// One row to fill in.
struct SweepJob {
  const Graph* graph;
  const std::vector<Run>* runs;
  const RuleVariant* variant;
  const Array* array;
  const ArrayCosts* costs;
  size_t row;
};

/// A variant's ops, followed by those that only others define: an array may list their units.
OpTable ops_for_arrays(const RuleVariant& own, const std::vector<RuleVariant>& all) {
  OpTable table = *own.rulebook.ops();
  for (const RuleVariant& other : all) {
    for (const OpInfo& info : other.rulebook.ops()->added()) {
      if (!table.find(info.name)) table.add(info);
    }
  }
  return table;
}

class Sweep {
 public:
  explicit Sweep(const Settings& settings)
      : settings_(settings), console_(settings.console), paths_(settings.inputs) {}

  CommandResult run() {
    if (settings_.json && settings_.sweep.csv)
      throw UsageError("--json and --csv do not go together");
    if (paths_.empty()) throw UsageError("sweep needs a kernel");
    compile_options(settings_, default_array());  // a fault there is that of no single row
    list_designs();
    load_variants();
    load_arrays();
    price_arrays();
    load_kernels();
    for (size_t k = 0; k < paths_.size(); ++k) plan_rows(k);
    // A misspelt name should not cost the whole sweep.
    means_of(rows_, settings_.sweep.baseline);
    const std::string& expected = settings_.sweep.expect;
    const Source saved = expected.empty() ? Source() : read_source(expected);
    if (!expected.empty()) rises_over(rows_, saved);
    run_jobs();
    note_what_is_left_out();

    const std::vector<SweepMean> means = means_of(rows_, settings_.sweep.baseline);
    CommandResult result = show(settings_, sweep_report(settings_, rows_, means));
    if (!settings_.sweep.plot.empty()) plot(means);
    if (!expected.empty()) std::ranges::for_each(rises_over(rows_, saved), console_.error);
    const auto failed =
        std::ranges::count_if(rows_, [](const SweepRow& row) { return !row.error.empty(); });
    if (failed != 0) console_.error(fmt::format("{} of {} rows failed", failed, rows_.size()));
    return result;
  }

 private:
  void list_designs() {
    constexpr size_t kMaxDesigns = 10'000;
    for (const std::string& path : settings_.sweep.archs) designs_.push_back({path, path});
    if (designs_.empty()) designs_.push_back({"", default_array().name});
    for (const std::string& text : settings_.sweep.vary) {
      const auto [key, values] = named_list(text, "--vary takes KEY=VALUE,VALUE");
      if (values.empty() || designs_.size() * values.size() > kMaxDesigns) {
        throw UsageError("--vary needs a value, and makes at most 10,000 arrays in all");
      }
      for (const SweptArray& design : std::exchange(designs_, {})) {
        for (const std::string& value : values) {
          designs_.push_back(
              {design.path, fmt::format("{} {}={}", design.name, key, value), design.settings});
          designs_.back().settings.emplace_back(key, value);
        }
      }
    }
  }

  void load_variants() {
    std::set<std::string> names;
    for (const std::string& text : settings_.sweep.variants) {
      const auto [name, rules] = named_list(text, "--variant takes NAME=R,R");
      if (!names.insert(name).second)
        throw UsageError(fmt::format("two variants are called '{}'", name));
      variants_.push_back({name, read_rulebook(settings_, rules)});
    }
    if (variants_.empty()) variants_.push_back({"default", read_rulebook(settings_)});
    // A pipe can be read only once.
    const auto piped = [](const auto& paths) { return std::ranges::count(paths, "-") != 0; };
    if (variants_.size() > 1 && (piped(paths_) || piped(settings_.sweep.archs))) {
      throw UsageError("a sweep of several variants cannot read stdin");
    }
  }

  void load_arrays() {
    for (RuleVariant& variant : variants_) {
      const OpTable ops = ops_for_arrays(variant, variants_);
      // A fault in the latencies is that of no single row.
      if (&variant == variants_.data()) read_array(settings_, ops);
      std::map<std::string, Loaded<Array>> files;
      for (const SweptArray& design : designs_) {
        const auto [file, is_new] = files.try_emplace(design.path);
        if (is_new)
          file->second.attempt(
              [&] { return at_width(settings_, load_array(design.path, settings_.latency, ops)); });
        std::optional<Array>& array = variant.arrays.emplace_back(file->second).value;
        if (!array) continue;
        if (is_new && &variant == variants_.data())
          std::ranges::for_each(array->notes, console_.note);
        for (const auto& [key, value] : design.settings)
          array = varied(std::move(*array), key, value, ops);
      }
    }
  }

  void price_arrays() {
    std::shared_ptr<const rtl::Technology> technology;  // read for the first array that needs it
    for (RuleVariant& variant : variants_) {
      for (const Loaded<Array>& array : variant.arrays) {
        std::unique_ptr<ArrayCosts>& costs = variant.costs.emplace_back();
        // graft builds no hardware for steering.
        if (!settings_.wants_area() || !array.value || array.value->capabilities.steering) continue;
        const HardwareSizes sizes = hardware_sizes(settings_, *array.value);
        if (!technology) technology = read_technology(settings_);
        costs = std::make_unique<ArrayCosts>(*array.value, *variant.rulebook.ops(), sizes,
                                             technology.get(), console_.progress);
      }
    }
  }

  void note_what_is_left_out() const {
    std::set<int> sizes;
    for (const SweepJob& job : jobs_) {
      if (!job.array->capabilities.sequencer && !job.array->capabilities.steering)
        sizes.insert(job.array->tile_count());
    }
    if (sizes.size() > 1 && settings_.unroll.empty()) {
      console_.note(
          "without a sequencer no loop is unrolled, so more tiles may stay idle; --unroll auto "
          "would fill them");
    }
    if (settings_.wants_area() && settings_.liberty.empty())
      console_.note("the clock is not counted; --liberty gives times");
  }

  void plot(const std::vector<SweepMean>& means) const {
    std::vector<view::DesignPoint> points;
    for (const SweepMean& mean : means) {
      if (mean.area != 0 && mean.cycles != 0)
        points.push_back({mean.design, mean.area, mean.time != 0 ? mean.time : mean.cycles});
    }
    write_text(settings_.sweep.plot,
               view::plot_page("with " + means[0].baseline + " as the baseline", points,
                               means[0].time != 0));
  }

  void load_kernels() {
    kernels_.resize(paths_.size() * variants_.size());
    for_each_job(kernels_.size(), [&](size_t n) {
      const std::string& path = paths_[n / variants_.size()];
      console_.progress("reading " + path);
      kernels_[n].attempt([&] {
        SweptKernel kernel{
            read_input(settings_, path, variants_[n % variants_.size()].rulebook.ops())};
        const std::vector<Run> given = read_checks(settings_, kernel.module, path);
        for (const Function& function : kernel.module.functions) {
          kernel.references.push_back(
              expect_results(settings_, function, kernel.runs.emplace_back(given)));
        }
        return kernel;
      });
    });
  }

  void plan_rows(size_t k) {
    for (size_t a = 0; a < designs_.size(); ++a) {
      for (size_t v = 0; v < variants_.size(); ++v) {
        const Loaded<SweptKernel>& kernel = kernels_[k * variants_.size() + v];
        const Loaded<Array>& array = variants_[v].arrays[a];
        SweepRow row{paths_[k], "", designs_[a].name, variants_[v].name,
                     kernel.value ? array.error : kernel.error};
        if (!kernel.value) {
          rows_.push_back(row);
          continue;
        }
        for (size_t n = 0; n < kernel.value->runs.size(); ++n) {
          const Graph& graph = kernel.value->module.functions[n].graph;
          if (a == 0 && v == 0) warn_of_idle_code(settings_, graph, kernel.value->references[n]);
          if (array.value) {
            jobs_.push_back({&graph, &kernel.value->runs[n], &variants_[v], &*array.value,
                             variants_[v].costs[a].get(), rows_.size()});
          }
          row.function = graph.name;
          row.has_idle_code = !kernel.value->references[n].never_acted.empty();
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
      console_.progress(fmt::format("{} of {} rows", ++done, jobs_.size()));
    });
  }

  void fill(SweepRow& row, const SweepJob& job) const {
    const Rulebook& rulebook = job.variant->rulebook;
    CompileOptions options = compile_options(settings_, *job.array);
    options.runs = *job.runs;
    options.runs_are_made_up = settings_.check.empty();
    options.measures_usage = true;
    const Compiled compiled = graft::compile(*job.graph, rulebook, *job.array, options);
    judge_fired(settings_, compiled.stats, rulebook.all_phases());
    if (job.costs != nullptr) {
      row.area = std::round(job.costs->area().total);  // as `rtl --area` rounds it
      row.energy = job.costs->energy(compiled);
      row.microseconds = job.costs->microseconds(compiled);
    }
    if (compiled.usage) {
      row.useful_ops_per_cycle =
          static_cast<double>(compiled.usage->useful_ops) / static_cast<double>(compiled.cycles());
      row.utilisation = row.useful_ops_per_cycle / job.array->tile_count();
      if (!compiled.usage->unit_shares.empty()) row.busiest_unit = compiled.usage->unit_shares[0];
    }
    if (!compiled.loops.empty())
      row.busiest_loop = std::ranges::max(compiled.loops, {}, &LoopReport::share);
    if (compiled.cycles() != 0) row.stall_cycles = compiled.outcomes[0].stall_cycles;
    row.ii = compiled.program.ii();
    row.lower_bound = compiled.lower_bound;
    row.cycles = compiled.cycles();
    row.ops_before = compiled.ops_before;
    row.ops_after = compiled.program.op_count();
  }

  const Settings& settings_;
  const Console& console_;
  const std::vector<std::string>& paths_;
  std::vector<SweptArray> designs_;
  std::vector<RuleVariant> variants_;
  std::vector<Loaded<SweptKernel>> kernels_;  // for each path, one for each variant's ops
  std::vector<SweepRow> rows_;
  std::vector<SweepJob> jobs_;
};

}  // namespace

CommandResult sweep(const Settings& settings) { return Sweep(settings).run(); }

}  // namespace graft::commands
