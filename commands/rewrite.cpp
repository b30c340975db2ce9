#include "driver/rewrite.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "commands/compile_report.h"
#include "commands/files.h"
#include "support/parallel.h"
#include "support/text.h"

namespace graft::commands {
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

}  // namespace

CommandResult rewrite(const Settings& settings) {
  require_one_stdout(settings);
  if (settings.json && settings.wants_netlist())
    throw UsageError("--json and --netlist do not go together");
  note_empty_rules(settings, settings.rules);
  Stopwatch watch;
  const RuleSet rules = load_rules(settings.rules);
  Report seconds = Report::object({{"rules", watch.lap()}});
  Settings lenient = settings;
  lenient.source.keeps_unknown_ops = true;
  Module module = read_input(lenient, settings.input, rules.ops);
  seconds.add("read", watch.lap());
  std::vector<RewriteReport> reports(module.functions.size());
  const RewriteOptions options{.trace = rewrite_printer(settings, module.functions[0].graph.file)};
  const size_t jobs = options.trace ? 1 : reports.size();  // a trace goes function by function
  for_each_job(jobs, [&](size_t job) {
    for (size_t i = job; i < reports.size(); i += jobs)
      reports[i] = rewrite_function(module.functions[i], rules, options);
  });
  RewriteReport total;
  for (const RewriteReport& done : reports) {
    std::ranges::for_each(done.notes, settings.console.note);
    total.ops_before += done.ops_before;
    total.ops_after += done.ops_after;
    add_stats(total.stats, done.stats);
  }
  seconds.add("rewrite", watch.lap());
  judge_fired(settings, total.stats, rules);

  Report report = Report::object().say(fmt::format("{}: {}\n", styled(Style::bold, settings.output),
                                                   counted(total.stats.rewrites, "rewrite")));
  add_ops(report, total.ops_before, total.ops_after, total.ops_before);
  add_rules(report, total.stats);
  report.add("may_alias", module.functions[0].graph.aliasing.may_overlap);
  if (settings.wants_netlist()) {
    write_text(settings.output, netlists(settings, module));
    return {report, std::move(module)};
  }
  // As a filter it is silent.
  if (settings.writes_stdout()) report = Report::object();
  return write_graphs(settings, std::move(module),
                      [&] { return report.add("seconds", seconds.add("write", watch.lap())); });
}

}  // namespace graft::commands
