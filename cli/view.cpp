#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "arch/legality.h"
#include "cli/json.h"
#include "cli/options.h"
#include "engine/graph/legalize.h"
#include "view/infer_array.h"
#include "view/page.h"

namespace graft::cli {
namespace {

/// Finding memory order takes time for each pair of accesses.
constexpr size_t kMaxAnalysedOps = 5000;

class ViewCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.declare(flags);
    output_.declare(flags, "The picture: a .dot, .svg or .html file; - is stdout");
    flags.back().required = true;
    flags.push_back({.names = "--format",
                     .target = &format_,
                     .value = "dot|svg|html",
                     .help = "The format, where OUT's name does not say (for stdout: dot)",
                     .choices = {"dot", "svg", "html"}});
    array_.declare(flags);
    rules_.declare(flags);
    aliasing_.declare_aliasing(flags);
  }

  int run() override {
    output_.check_usage(json);
    const std::string format = chosen_format();
    const auto ops = rules_.ops();
    Array array = array_.read(*ops);
    Module module = input_.read_upgraded(ops);
    Function& function = only_function(module);
    Graph& graph = function.graph;

    view::DotOptions options;
    if (function.mapping) {
      options.mapping = &*function.mapping;
      settle_array(function, array, format == "html");
    }
    if (graph.form == Form::predicate) options.recurrence = recurrence(function, array);

    std::string warning;
    output_.write_text(format == "dot"   ? view::to_dot(graph, options)
                       : format == "svg" ? view::to_svg(graph, options)
                                         : view::to_html(graph, options, array, warning));
    if (!warning.empty()) print_warning("the page shows only the array: " + warning);
    if (format == "html" && !function.mapping) {
      print_note(
          "the page shows only the graph; view what `graft compile -o` writes to see the array");
    }
    if (json) {
      print_json(Json::object({{"output", output_.path},
                               {"format", format},
                               {"ops", graph.op_count()},
                               {"ii", function.mapping ? Json(function.mapping->ii) : Json()}}));
    }
    return 0;
  }

 private:
  std::string chosen_format() const {
    if (!format_.empty()) return format_;
    std::string ending = std::filesystem::path(output_.path).extension().string();
    for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (output_.is_stdout() || ending == ".dot" || ending == ".gv") return "dot";
    if (ending == ".svg") return "svg";
    if (ending == ".html" || ending == ".htm") return "html";
    throw UsageError(fmt::format("'{}' must end in .dot, .svg or .html, or --format must say which",
                                 output_.path));
  }

  /// Makes `array` the one that the mapping is for. Only the page cannot do without it.
  void settle_array(const Function& function, Array& array, bool needed) const {
    if (!array_.path.empty()) return check_mapping(function.graph, *function.mapping, array);
    if (std::optional<Array> inferred = view::infer_array(function.graph, *function.mapping)) {
      array = std::move(*inferred);
    } else if (needed) {
      function.graph.fail(
          kNoNode, "the mapping fits no plain mesh or king mesh; give its array with --arch");
    }
  }

  std::vector<RecurrenceStep> recurrence(Function& function, const Array& array) const {
    if (function.graph.op_count() > kMaxAnalysedOps) {
      print_note(
          fmt::format("above {} ops the critical recurrence is not marked", kMaxAnalysedOps));
      return {};
    }
    if (!function.mapping) legalize(function.graph);
    return critical_recurrence(function.graph, array.latencies, aliasing_.aliasing());
  }

  InputFlags input_;
  OutputFlags output_;
  ArrayFlags array_;
  RuleFlags rules_;
  MapFlags aliasing_;
  std::string format_;
};

const RegisterCommand<ViewCommand> registered(70, "view", "Draw a graph, or a mapping on its array",
                                              "graft view fir.mapped.mlir -o fir.html");

}  // namespace
}  // namespace graft::cli
