#include "commands/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "driver/overlap.h"
#include "driver/rewrite.h"
#include "engine/graph/netlist.h"
#include "interp/arguments.h"
#include "support/output.h"
#include "support/source.h"
#include "support/text.h"

namespace graft::commands {
namespace {

/// Whether it is a file with nothing but space, and comments of rule files or of YAML.
bool is_blank_file(const std::string& path) {
  const std::string text = read_bytes(path).value_or("unknown");
  for (size_t at = 0; (at = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF", at)) != text.npos;) {
    const bool is_block = text.compare(at, 2, "/*") == 0;
    if (!is_block && text.compare(at, 2, "//") != 0 && text[at] != '#') return false;
    at = std::min(text.find(is_block ? "*/" : "\n", at + 1), text.size()) + (is_block ? 2 : 1);
  }
  return true;
}

Array array_with_notes(const Settings& settings, const std::string& name, const OpTable& ops) {
  Array array = load_array(name, settings.latency, ops);
  std::ranges::for_each(array.notes, settings.console.note);
  if (is_blank_file(settings.latency))
    settings.console.note(settings.latency + " is empty, so it changes no latency");
  return array;
}

std::string printed(const Settings& settings, const Report& report) {
  return settings.json ? report.json() + '\n' : report.text(settings.console.has_colour);
}

/// The ops of the line, their users, and what lies up to two ops before them.
std::vector<bool> ops_around(const Graph& graph, uint64_t line) {
  std::vector<bool> chosen(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) chosen[id] = graph[id].line == line;
  const std::vector<bool> centre = chosen;
  const auto each_wire = [&](const auto& visit) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      for (const Value operand : graph.operands(id)) {
        if (operand.is_wire()) visit(graph.owner(operand.node()), id);
      }
    }
  };
  for (int step = 0; step < 2; ++step) {
    const std::vector<bool> known = chosen;
    each_wire([&](NodeId source, NodeId user) { chosen[source] = chosen[source] || known[user]; });
  }
  each_wire([&](NodeId source, NodeId user) { chosen[user] = chosen[user] || centre[source]; });
  return chosen;
}

std::string statements(const Graph& graph, const std::vector<bool>& chosen) {
  std::string text;
  for (NodeId id = 0; id < graph.size(); ++id) {
    std::string statement = chosen[id] ? netlist_text(graph, {&id, 1}, "") : "";
    if (statement.empty()) continue;
    statement.pop_back();
    // To a rule an argument is an immediate, and `%arg0` would be a wire.
    std::replace(statement.begin(), statement.end(), '%', '#');
    const Node& node = graph[id];
    std::string remark = node.type.is_none() ? "" : node.type.text();
    if (node.line != 0) remark += fmt::format("{}line {}", remark.empty() ? "" : ", ", node.line);
    text += remark.empty() ? statement + '\n' : fmt::format("{:44} // {}\n", statement, remark);
  }
  return text;
}

}  // namespace

void note_empty_rules(const Settings& settings, std::span<const std::string> names) {
  for (const std::string& name : names) {
    if (is_blank_file(name))
      settings.console.note(name + " is empty, so it adds no rule and no op");
  }
}

std::shared_ptr<const OpTable> read_ops(const Settings& settings) {
  note_empty_rules(settings, settings.rules);
  RuleLoader loader;
  for (const std::string& name : settings.rules) loader.load(name);
  return loader.ops();
}

Rulebook read_rulebook(const Settings& settings, std::span<const std::string> more) {
  std::vector<std::string> all = settings.rules;
  all.insert(all.end(), more.begin(), more.end());
  note_empty_rules(settings, all);
  return Rulebook(all, !settings.no_default_rules, settings.pipeline);
}

void assume_aliasing(const Settings& settings, Function& function) {
  if (settings.may_alias && settings.no_alias)
    throw UsageError("give only one of --may-alias and --no-alias");
  choose_aliasing(function, settings.may_alias  ? AliasChoice::may_alias
                            : settings.no_alias ? AliasChoice::no_alias
                                                : AliasChoice::as_written);
}

Module read_input(const Settings& settings, const std::string& path,
                  std::shared_ptr<const OpTable> ops) {
  InputOptions options = settings.source;
  options.ops = std::move(ops);
  Module module = load_input(path, options);
  for (Function& function : module.functions) assume_aliasing(settings, function);
  return module;
}

Module read_upgraded(const Settings& settings, const std::string& path,
                     std::shared_ptr<const OpTable> ops) {
  Module module = read_input(settings, path, std::move(ops));
  for (Function& function : module.functions) {
    if (!function.graph.older_dialect) continue;
    settings.console.note(upgrade(function.graph));
    function.mapping.reset();
  }
  return module;
}

Function& only_function(Module& module) {
  if (module.functions.size() == 1) return module.functions[0];
  const auto name = [](const Function& function) { return function.graph.name; };
  module.functions[0].graph.fail(
      kNoNode, fmt::format("there are several kernels ({}); choose one with --function",
                           join_texts(module.functions, name)));
}

Array read_array(const Settings& settings, const OpTable& ops) {
  return at_width(settings, array_with_notes(settings, settings.arch, ops));
}

Array at_width(const Settings& settings, Array array) {
  if (!settings.width.empty()) array.capabilities.width = std::stoi(settings.width);
  return array;
}

Array read_array_for(const Settings& settings, const Program& program) {
  return array_with_notes(settings, settings.arch.empty() ? usual_array(program) : settings.arch,
                          *program.graph().ops);
}

std::vector<Run> read_checks(const Settings& settings, Module& module, const std::string& kernel) {
  if (settings.check.empty()) return {};
  only_function(module);
  const auto beside = std::filesystem::path(kernel).replace_filename(settings.check);
  std::error_code unreadable;
  const bool is_beside =
      settings.check.find('/') == std::string::npos && std::filesystem::exists(beside, unreadable);
  return read_runs(is_beside ? beside.string() : settings.check);
}

void refuse_input_as_output(const std::string& path) {
  const std::filesystem::path file(path);
  std::error_code unknown;
  if (path == "-" || !std::filesystem::is_regular_file(file, unknown)) return;
  if (was_read(path)) throw Error(path + ": this is an input, so it cannot be the output too");
  if (is_source_file(path) || file.extension() == ".h" || file.extension() == ".hpp") {
    throw Error(path + ": this is source code, which graft does not replace");
  }
}

CommandResult show(const Settings& settings, Report report) {
  settings.console.out(printed(settings, report));
  return {std::move(report)};
}

void require_one_stdout(const Settings& settings) {
  if (settings.json && settings.writes_stdout()) {
    throw UsageError("the graph and the JSON report cannot both go to stdout; give -o a file");
  }
}

CommandResult write_graphs(const Settings& settings, Module module,
                           const std::function<Report()>& report) {
  if (settings.output.empty()) return {show(settings, report()).report, std::move(module)};
  std::error_code missing;
  if (!std::filesystem::equivalent(settings.output, module.graph_file, missing))
    refuse_input_as_output(settings.output);
  const Console& console = settings.console;
  console.err("");  // ends a line of progress
  Report made;
  write_file_atomically(settings.output, [&](const TextSink& sink) {
    write_module(module, sink);
    made = report();
    (settings.writes_stdout() ? console.err : console.out)(printed(settings, made));
  });
  return {std::move(made), std::move(module)};
}

void write_text(const std::string& path, std::string_view text) {
  refuse_input_as_output(path);
  write_file_atomically(path, text);
}

std::string netlists(const Settings& settings, const Module& module) {
  const uint64_t line = settings.around;
  std::string text;
  for (const Function& function : module.functions) {
    const Graph& graph = function.graph;
    const std::string part =
        statements(graph, line != 0 ? ops_around(graph, line) : std::vector(graph.size(), true));
    if (!part.empty()) text += (text.empty() ? "" : "\n") + part;
  }
  if (text.empty()) {
    throw Error(
        fmt::format("{}:{}: no op of this line is left; --netlist shows all with their lines",
                    module.functions[0].graph.file, line));
  }
  return text;
}

}  // namespace graft::commands
