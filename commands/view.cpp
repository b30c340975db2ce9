#include <fmt/core.h>

#include <cctype>
#include <filesystem>

#include "commands/compile.h"
#include "commands/files.h"
#include "view/dot.h"
#include "view/infer_array.h"
#include "view/page.h"

namespace graft::commands {
namespace {

std::string view_format(const Settings& settings) {
  if (!settings.format.empty()) return settings.format;
  std::string ending = std::filesystem::path(settings.output).extension().string();
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (settings.writes_stdout() || ending == ".dot" || ending == ".gv") return "dot";
  if (ending == ".svg") return "svg";
  if (ending == ".html" || ending == ".htm") return "html";
  throw UsageError(fmt::format("'{}' must end in .dot, .svg or .html, or --format must say which",
                               settings.output));
}

std::string rewrites_page(Settings settings, const Function& function, const Rulebook& rulebook,
                          const Array& array) {
  if (function.graph.form == Form::steering) settings.form = "steering";
  settings.no_native = true;  // a native run changes no choice of `compile`
  std::vector<view::ShownRewrite> shown;
  const auto show_one = [&](const RewriteEvent& event) {
    shown.push_back({event.rule.name, event.rule.place.text(), event.line, event.before,
                     event.after, event.staying});
  };
  replay(compile_function(settings, function, rulebook, array).recipe, rulebook, array, show_one);
  return view::rewrites_page(function.graph.name, shown);
}

view::DotOptions marks(const Settings& settings, const Graph& graph, const Mapping* mapping,
                       const Array& array) {
  if (graph.form == Form::predicate && graph.op_count() > view::kMaxAnalysedOps) {
    settings.console.note(
        fmt::format("above {} ops what limits II is not marked", view::kMaxAnalysedOps));
  }
  return view::with_limit_marked(graph, mapping, array);
}

std::string staged_picture(const Settings& settings, Program& program, const Array& array,
                           const std::string& format) {
  const Staged& staged = *program.sequencer();
  if (format == "dot") return view::sequencer_dot(staged);
  if (format == "svg") return view::lay_out(view::sequencer_dot(staged));
  settle_on_array(program, array);
  std::vector<view::DotOptions> options;
  for (const Stage& stage : staged.stages)
    options.push_back(marks(settings, stage.graph, &stage.mapping, array));
  std::string warning;
  std::string page = view::stages_page(staged, options, array, warning);
  if (!warning.empty()) settings.console.warning("a stage shows only the array: " + warning);
  return page;
}

/// Makes `array` the one that the mapping is for. Only the page cannot do without it.
void settle_array(const Settings& settings, Program& program, Array& array, bool needed) {
  if (!settings.arch.empty()) return settle_on_array(program, array);
  if (program.kind() == Program::Kind::placed)
    return needed ? settle_on_array(program, array) : void();
  auto& [graph, mapping] = program.stages()[0];
  if (std::optional<Array> inferred = view::infer_array(graph, mapping)) {
    array = std::move(*inferred);
  } else if (needed) {
    graph.fail(kNoNode, "the mapping fits no plain mesh or king mesh; give its array with --arch");
  }
}

}  // namespace

std::string picture(const Settings& settings, Program& program, Array array,
                    const std::string& format) {
  if (program.sequencer()) return staged_picture(settings, program, array, format);
  Graph& graph = program.stages()[0].graph;
  const Mapping* mapping = program.mapping();
  if (mapping != nullptr) settle_array(settings, program, array, format == "html");
  if (mapping == nullptr && graph.form == Form::predicate) legalize(graph);
  const view::DotOptions options = marks(settings, graph, mapping, array);
  if (format == "dot") return view::to_dot(graph, options);
  if (format == "svg") return view::to_svg(graph, options);
  std::string warning;
  std::string page = view::to_html(graph, options, array, warning);
  if (!warning.empty()) settings.console.warning("the page shows only the array: " + warning);
  if (mapping == nullptr) {
    settings.console.note(
        "the page shows only the graph; view what `graft compile -o` writes to see the array");
  }
  return page;
}

CommandResult view(const Settings& settings) {
  require_one_stdout(settings);
  const std::string format = view_format(settings);
  if (settings.rewrites && format != "html")
    throw UsageError("--rewrites makes a page, so OUT must be .html");
  const auto rulebook = settings.rewrites ? std::optional(read_rulebook(settings)) : std::nullopt;
  Module module =
      read_upgraded(settings, settings.input, rulebook ? rulebook->ops() : read_ops(settings));
  const Function& function = only_function(module);
  Program program = program_of(function);
  const Array array = read_array_for(settings, program);
  write_text(settings.output, rulebook ? rewrites_page(settings, function, *rulebook, array)
                                       : picture(settings, program, array, format));
  return show(settings, Report::object({{"output", settings.output},
                                        {"format", format},
                                        {"ops", program.op_count()},
                                        {"ii", Report::or_null(program.ii())}}));
}

}  // namespace graft::commands
