#include <fmt/core.h>

#include "frontend/native.h"
#include "interp/made_up.h"

namespace graft {
namespace {

using frontend::NativeKernel;
using frontend::NotNative;

constexpr size_t kShownArgumentBytes = 400;

/// Returns if the two agree. Throws NotNative if the source leaves the result open.
void confirm(const NativeKernel& kernel, const Graph& graph, const Run& run,
             const Outcome& imported) {
  const auto usual = kernel.run(run.arguments, imported, NativeKernel::Conditions::usual);
  const std::optional<std::string> difference = first_difference(imported, usual.outcome);
  if (!difference) return;
  if (usual.is_undefined ||
      first_difference(kernel.run(run.arguments, imported, NativeKernel::Conditions::other).outcome,
                       usual.outcome)) {
    throw NotNative("the source leaves the result undefined");
  }
  std::string arguments = to_json(run.arguments);
  if (std::ranges::any_of(run.arguments, &Argument::is_global))
    arguments += ", and the globals " + globals_json(run.arguments);
  if (arguments.size() > kShownArgumentBytes)
    arguments = fmt::format("{:.{}} ...", arguments, kShownArgumentBytes);
  graph.fail(kNoNode,
             fmt::format("graft's reading of {} differs from the natively compiled source: {}\n"
                         "The arguments were {}\n"
                         "Either graft is at fault, or the source has undefined behaviour, such as "
                         "an access through a pointer of another type.",
                         graph.name, *difference, arguments));
}

}  // namespace

std::string Reference::text() const {
  if (imported_runs == 0) return native_runs == 0 ? "" : "the natively compiled source";
  if (why_not_native.empty()) return "the input, interpreted";
  if (native_runs == 0)
    return fmt::format("graft's reading of the source, since {}", why_not_native);
  return fmt::format(
      "the natively compiled source; on {} of {} runs graft's reading of it, since {}",
      imported_runs, imported_runs + native_runs, why_not_native);
}

Reference expect_results(const Function& input, std::vector<Run>& runs,
                         const ReferenceOptions& options) {
  const Graph& graph = input.graph;
  if (graph.older_dialect) return {};
  const bool makes_up = runs.empty();
  if (makes_up) runs = make_up_runs(graph, {.allows_partial = true});
  std::vector<const Run*> open;
  for (const Run& run : runs) {
    if (makes_up || !run.expected) open.push_back(&run);
  }
  complete_runs(graph, runs, {.step_limit = options.step_limit});

  Reference reference{.imported_runs = open.size(), .never_acted = never_acted(graph, runs)};
  if (input.native.sources.empty() || open.empty()) return reference;
  std::optional<NativeKernel> kernel;
  for (const Run* run : open) {
    try {
      if (!options.native) throw NotNative("native runs are turned off");
      if (!run->expected || run->expected->is_partial || has_endless_array(run->arguments)) {
        throw NotNative("the run is too large to repeat");
      }
      if (!kernel) kernel.emplace(input.native, graph);
      confirm(*kernel, graph, *run, *run->expected);
      ++reference.native_runs;
      --reference.imported_runs;
    } catch (const NotNative& why) {
      reference.why_not_native = why.what();
      if (!kernel) break;
    }
  }
  return reference;
}

}  // namespace graft
