#include "commands/inputs.h"

#include <fmt/format.h>

#include <filesystem>

#include "driver/overlap.h"
#include "driver/rewrite.h"
#include "interp/runs_file.h"
#include "support/read_file.h"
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

}  // namespace graft::commands
