#include "commands/inputs.h"

#include <fmt/format.h>

#include <filesystem>

#include "driver/rewrite.h"
#include "interp/runs_file.h"

namespace graft::commands {
namespace {

Array array_with_notes(const Settings& settings, const std::string& name, const OpTable& ops) {
  Array array = load_array(name, settings.latency, ops);
  std::ranges::for_each(array.notes, settings.console.note);
  return array;
}

}  // namespace

std::shared_ptr<const OpTable> read_ops(const Settings& settings) {
  RuleLoader loader;
  for (const std::string& name : settings.rules) loader.load(name);
  return loader.ops();
}

Rulebook read_rulebook(const Settings& settings, std::span<const std::string> more) {
  std::vector<std::string> all = settings.rules;
  all.insert(all.end(), more.begin(), more.end());
  return Rulebook(all, !settings.no_default_rules, settings.pipeline);
}

void assume_aliasing(const Settings& settings, Function& function) {
  if (settings.may_alias) function.graph.aliasing = {.may_overlap = true};
  if (!settings.may_alias || !function.staged) return;
  for (Stage& stage : function.staged->stages) stage.graph.aliasing = {.may_overlap = true};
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
  std::vector<std::string> names;
  for (const Function& function : module.functions) names.push_back(function.graph.name);
  module.functions[0].graph.fail(
      kNoNode, fmt::format("there are several kernels ({}); choose one with --function",
                           fmt::join(names, ", ")));
}

Array read_array(const Settings& settings, const OpTable& ops) {
  return array_with_notes(settings, settings.arch, ops);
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
