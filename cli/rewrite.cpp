#include "driver/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "cli/netlist_flags.h"
#include "cli/options.h"
#include "cli/report.h"
#include "dsl/load.h"

namespace graft::cli {
namespace {

class Stopwatch {
 public:
  /// The seconds since the last call.
  double lap() {
    const auto start = std::exchange(last_, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(last_ - start).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

class RewriteCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    rules_.declare(flags, "Apply this rule file or shipped set (required)");
    flags.back().required = true;
    output_.declare(flags, "Write the graph here, in place of stdout");
    netlist_.declare(flags, "Write the graph in rule syntax, in place of MLIR");
    aliasing_.declare_aliasing(flags);
    trace_.declare(flags);
  }

  int run() override {
    if (output_.path.empty()) output_.path = std::string("-");
    output_.check_usage(json);
    if (json && netlist_.wanted()) throw UsageError("--json and --netlist do not go together");
    Stopwatch watch;
    const RuleSet rules = load_rules(rules_.names);
    const double loading = watch.lap();
    input_.source.options.keeps_unknown_ops = true;
    Module module = aliasing_.assume(input_.read(rules.ops));
    const double reading = watch.lap();
    RewriteReport total;
    for (Function& function : module.functions) {
      const RewriteOptions options{.trace = trace_.printer(function.graph.file)};
      add(total, rewrite_function(function, rules, options));
    }
    const double rewriting = watch.lap();

    if (netlist_.wanted()) {
      output_.write_text(netlist_.text(module));
      return 0;
    }
    output_.write(module, [&] {
      if (!json) return output_.is_stdout() ? "" : summary(total);
      const Json seconds = Json::object(
          {{"rules", loading}, {"read", reading}, {"rewrite", rewriting}, {"write", watch.lap()}});
      return Json::object({{"ops_before", total.ops_before},
                           {"ops_after", total.ops_after},
                           {"rewrites", total.stats.rewrites},
                           {"rules", fired_rules(total.stats)},
                           {"may_alias", aliasing_.may_alias},
                           {"seconds", seconds}})
                 .text() +
             '\n';
    });
    return 0;
  }

 private:
  static void add(RewriteReport& total, const RewriteReport& report) {
    for (const std::string& note : report.notes) print_note(note);
    total.ops_before += report.ops_before;
    total.ops_after += report.ops_after;
    total.stats.rewrites += report.stats.rewrites;
    std::vector<RewriteStats::Fired>& all = total.stats.fired;
    for (const RewriteStats::Fired& fired : report.stats.fired) {
      const auto known =
          std::find_if(all.begin(), all.end(), [&](const RewriteStats::Fired& other) {
            return other.rule == fired.rule && other.phase == fired.phase;
          });
      if (known == all.end()) {
        all.push_back(fired);
      } else {
        known->times += fired.times;
      }
    }
  }

  std::string summary(const RewriteReport& total) const {
    Report report(output_.path, counted(total.stats.rewrites, "rewrite"));
    report.ops(total.ops_before, total.ops_after);
    report.rules(total.stats);
    return Report::join({&report, 1}, false);
  }

  InputFlags input_;
  RuleFlags rules_;
  OutputFlags output_;
  NetlistFlags netlist_;
  MapFlags aliasing_;
  TraceFlags trace_;
};

const RegisterCommand<RewriteCommand> rewrite_command(
    20, "rewrite", "Apply only the given rules, to a fixpoint",
    "graft rewrite fir.mlir --rules constants --rules mine.rules -o fused.mlir");

}  // namespace
}  // namespace graft::cli
