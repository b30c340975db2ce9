#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "cli/json.h"
#include "cli/options.h"
#include "driver/compile.h"
#include "driver/function.h"
#include "engine/graph/legalize.h"
#include "view/graphviz.h"
#include "view/infer_array.h"
#include "view/page.h"
#include "view/steps.h"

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
    rules_.declare(flags,
                   "Learn the ops that this rule file defines; with --rewrites, apply it too");
    aliasing_.declare_aliasing(flags);
    flags.push_back(
        {"--rewrites", &rewrites_, "", "Compile the input, and step through its rewrites"});
  }

  int run() override {
    output_.check_usage(json);
    const std::string format = chosen_format();
    if (rewrites_ && format != "html")
      throw UsageError("--rewrites makes a page, so OUT must be .html");
    const auto rulebook = rewrites_ ? std::optional(rules_.load()) : std::nullopt;
    const auto ops = rewrites_ ? rulebook->ops() : rules_.ops();
    Module module = aliasing_.assume(input_.read_upgraded(ops));
    Function& function = only_function(module);
    Array array = array_.read_for(function);
    if (rewrites_) refuse_staged(function);
    const Graph& graph = function.graph;
    output_.write_text(rewrites_ ? rewrites(graph, *rulebook, array)
                                 : picture(function, array, format));
    if (json) {
      print_json(Json::object(
          {{"output", output_.path},
           {"format", format},
           {"ops", function.staged ? function.staged->op_count() : graph.op_count()},
           {"ii", function.staged                            ? Json(function.staged->ii())
                  : function.mapping && !is_placed(function) ? Json(function.mapping->ii)
                                                             : Json()}}));
    }
    return 0;
  }

 private:
  std::string rewrites(const Graph& graph, const Rulebook& rulebook, const Array& array) const {
    std::vector<view::ShownRewrite> shown;
    CompileOptions options{.target = graph.form == Form::steering || array.capabilities.steering
                                         ? Target::steering
                                         : Target::mapped,
                           .map = {.prove = false}};
    options.trace = [&](const RewriteEvent& event) {
      shown.push_back(
          {event.rule.name, event.rule.place.text(), event.line, event.before, event.after});
    };
    compile(graph, rulebook, array, options);
    return view::rewrites_page(graph.name, shown);
  }

  std::string picture(Function& function, Array& array, const std::string& format) const {
    if (function.staged) return staged_picture(function, array, format);
    Mapping* mapping = function.mapping ? &*function.mapping : nullptr;
    if (mapping != nullptr) settle_array(function, array, format == "html");
    if (mapping == nullptr && function.graph.form == Form::predicate) legalize(function.graph);
    const view::DotOptions options = marks(function.graph, mapping, array);
    if (format == "dot") return view::to_dot(function.graph, options);
    if (format == "svg") return view::to_svg(function.graph, options);
    std::string warning;
    std::string page = view::to_html(function.graph, options, array, warning);
    if (!warning.empty()) print_warning("the page shows only the array: " + warning);
    if (mapping == nullptr) {
      print_note(
          "the page shows only the graph; view what `graft compile -o` writes to see the array");
    }
    return page;
  }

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

  std::string staged_picture(Function& function, const Array& array,
                             const std::string& format) const {
    const Staged& staged = *function.staged;
    if (format == "dot") return view::sequencer_dot(staged);
    if (format == "svg") return view::lay_out(view::sequencer_dot(staged));
    settle_on_array(function, array);
    std::vector<view::DotOptions> options;
    for (const Stage& stage : staged.stages)
      options.push_back(marks(stage.graph, &stage.mapping, array));
    std::string warning;
    std::string page = view::stages_page(staged, options, array, warning);
    if (!warning.empty()) print_warning("a stage shows only the array: " + warning);
    return page;
  }

  /// Makes `array` the one that the mapping is for. Only the page cannot do without it.
  void settle_array(Function& function, Array& array, bool needed) const {
    const Graph& graph = function.graph;
    if (!array_.path.empty() || (is_placed(function) && needed))
      return settle_on_array(function, array);
    if (is_placed(function)) return;
    if (std::optional<Array> inferred = view::infer_array(graph, *function.mapping)) {
      array = std::move(*inferred);
    } else if (needed) {
      graph.fail(kNoNode,
                 "the mapping fits no plain mesh or king mesh; give its array with --arch");
    }
  }

  view::DotOptions marks(const Graph& graph, const Mapping* mapping, const Array& array) const {
    view::DotOptions options{mapping};
    if (graph.form != Form::predicate) return options;
    if (graph.op_count() > kMaxAnalysedOps) {
      print_note(fmt::format("above {} ops what limits II is not marked", kMaxAnalysedOps));
      return options;
    }
    options.recurrence = critical_recurrence(graph, array.latencies);
    std::vector<IILimit> limits;
    try {
      limits = ii_limits(graph, array);
    } catch (const Error&) {
      return options;  // a graph that the array cannot run can still be drawn
    }
    if (limits.empty()) return options;
    options.limit = limits[0].summary;
    if (limits[0].cycle.empty()) options.recurrence.clear();
    if (limits[0].kind != IILimit::Kind::tiles) options.limiting_ops = limits[0].ops;
    return options;
  }

  InputFlags input_{.takes_staged = true};
  OutputFlags output_;
  ArrayFlags array_;
  RulebookFlags rules_;
  MapFlags aliasing_;
  std::string format_;
  bool rewrites_ = false;
};

const RegisterCommand<ViewCommand> view_command(70, "view",
                                                "Draw a graph, or a mapping on its array",
                                                "graft view fir.mapped.mlir -o fir.html");

}  // namespace
}  // namespace graft::cli
