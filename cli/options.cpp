#include "cli/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "driver/function.h"
#include "driver/rewrite.h"
#include "dsl/load.h"
#include "interp/runs_file.h"
#include "support/output_file.h"

namespace graft::cli {
namespace {

/// A header is an input too, although only clang reads it.
void refuse_input_as_output(const std::string& path) {
  const std::filesystem::path file(path);
  std::error_code unknown;
  if (path == "-" || !std::filesystem::is_regular_file(file, unknown)) return;
  if (was_read(path)) throw Error(path + ": this is an input, so it cannot be the output too");
  if (is_source_file(path) || file.extension() == ".h" || file.extension() == ".hpp") {
    throw Error(path + ": this is source code, which graft does not replace");
  }
}

}  // namespace

void SourceFlags::declare(Flags& flags) {
  flags.push_back({"--function", &options.function, "NAME", "Work on this function alone"});
  flags.push_back({"-I", &options.include_dirs, "DIR", "Search DIR for the headers of a C file"});
  flags.push_back({"-D", &options.defines, "NAME[=VALUE]", "Define a macro for a C file"});
}

void InputFlags::declare(Flags& flags) {
  flags.push_back({"IN", &path, "", "A graph in MLIR, or C, C++ or LLVM IR; - is stdin", true});
  source.declare(flags);
}

Module InputFlags::read(std::shared_ptr<const OpTable> ops) const {
  InputOptions options = source.options;
  options.ops = std::move(ops);
  Module module = load_input(path, options);
  if (!takes_staged) std::for_each(module.functions.begin(), module.functions.end(), refuse_staged);
  return module;
}

Module InputFlags::read_upgraded(std::shared_ptr<const OpTable> ops) const {
  Module module = read(std::move(ops));
  for (Function& function : module.functions) {
    if (!function.graph.older_dialect) continue;
    print_note(upgrade(function.graph));
    function.mapping.reset();
  }
  return module;
}

void RuleFlags::declare(Flags& flags, const char* help) {
  flags.push_back({"--rules", &names, "R", help});
}

std::shared_ptr<const OpTable> RuleFlags::ops() const {
  RuleLoader loader;
  for (const std::string& name : names) loader.load(name);
  return loader.ops();
}

void RulebookFlags::declare(Flags& flags, const char* help) {
  RuleFlags::declare(flags, help);
  flags.push_back({"--pipeline", &pipeline, "P", "Use this file in place of compile.pipeline"});
}

void RulebookFlags::declare_all(Flags& flags, const char* help) {
  declare(flags, help);
  flags.push_back({"--no-default-rules", &no_default_rules, "", "Leave out the shipped fusions"});
}

Rulebook RulebookFlags::load(std::span<const std::string> more) const {
  std::vector<std::string> all = names;
  all.insert(all.end(), more.begin(), more.end());
  return Rulebook(all, !no_default_rules, pipeline);
}

void TraceFlags::declare(Flags& flags) {
  flags.push_back({"--trace", &on, "", "Show each rewrite on stderr"});
}

std::function<void(const RewriteEvent&)> TraceFlags::printer(const std::string& file) const {
  if (!on) return {};
  return [file, number = uint64_t{0}](const RewriteEvent& event) mutable {
    print_to_stderr(fmt::format(
        "{}. {} ({}) at {}{}\n{}=>\n{}\n", ++number, event.rule.name, event.rule.place.text(), file,
        event.line == 0 ? "" : fmt::format(":{}", event.line), event.before, event.after));
  };
}

LoopTrace TraceFlags::loop_printer(const std::string& file) const {
  if (!on) return {};
  return [file](const LoopEvent& event) {
    print_to_stderr(fmt::format("{} at {}{}: {}\n\n", event.pass, file,
                                event.line == 0 ? "" : fmt::format(":{}", event.line), event.what));
  };
}

Function& only_function(Module& module) {
  if (module.functions.size() == 1) return module.functions[0];
  std::string names;
  for (const Function& function : module.functions) {
    names += (names.empty() ? "" : ", ") + function.graph.name;
  }
  module.functions[0].graph.fail(
      kNoNode, fmt::format("there are several kernels ({}); choose one with --function", names));
}

void ArrayFlags::declare(Flags& flags) {
  flags.push_back(
      {"--arch", &path, "A.yaml",
       "The array: a file, or plain, zeonica, staged or spatial (default: a 4x4 mesh)"});
  declare_latency(flags);
}

void ArrayFlags::declare_latency(Flags& flags) {
  flags.push_back({"--latency", &latency, "L.yaml", "The cycles that ops take, such as 'mul: 3'"});
}

Array ArrayFlags::read(const OpTable& ops) const {
  Array array = load_array(path, latency, ops);
  for (const std::string& note : array.notes) print_note(note);
  return array;
}

Array ArrayFlags::read_for(const Function& function) const {
  return ArrayFlags{path.empty() ? usual_array(function) : path, latency}.read(*function.graph.ops);
}

void MapFlags::declare_aliasing(Flags& flags) {
  flags.push_back({"--may-alias", &may_alias, "", "Allow for array arguments that overlap"});
}

Module MapFlags::assume(Module module) const {
  if (!may_alias) return module;
  for (Function& function : module.functions) {
    function.graph.aliasing = {.may_overlap = true};
    if (!function.staged) continue;
    for (Stage& stage : function.staged->stages) stage.graph.aliasing = {.may_overlap = true};
  }
  return module;
}

void MapFlags::declare(Flags& flags) {
  declare_aliasing(flags);
  flags.push_back({"--effort", &effort, "X", "Scale the mapper's step budgets (default: 1)"});
}

MapOptions MapFlags::options(const Progress& progress) const {
  const auto show = [&progress](const MapProgress& state) {
    progress.show(
        fmt::format("{} II {} (lower bound {})", state.stage, state.ii, state.lower_bound));
  };
  return {.effort = effort, .progress = show};
}

void CheckFlags::declare(Flags& flags) {
  flags.push_back({"--check", &path, "RUNS.json", "Run these inputs and compare the results"});
  flags.push_back({"--step-limit", &step_limit, "N",
                   fmt::format("Stop a run after N op firings (default: {})", kDefaultStepLimit)});
}

CheckFlags CheckFlags::beside(const std::string& kernel) const {
  if (path.empty() || path.find('/') != std::string::npos) return *this;
  const auto near = std::filesystem::path(kernel).replace_filename(path);
  std::error_code unreadable;
  return {std::filesystem::exists(near, unreadable) ? near.string() : path, step_limit};
}

std::vector<Run> CheckFlags::read(Module& module) const {
  if (path.empty()) return {};
  only_function(module);
  return read_runs(path);
}

void LoopFlags::declare(Flags& flags) {
  flags.push_back({"--unroll", &unroll, "N|auto",
                   "Unroll inner loops (default: auto with a sequencer, else 1)"});
  flags.push_back({"--reassociate", &reassociate, "",
                   "Let unrolling split float sums, which changes their rounding"});
}

ProgramOptions LoopFlags::options() const {
  if (unroll.empty()) return {.reassociate = reassociate};
  int copies = ProgramOptions::kAuto;
  const char* end = unroll.data() + unroll.size();
  if (unroll != "auto" && (std::from_chars(unroll.data(), end, copies).ptr != end || copies < 1 ||
                           copies > ProgramOptions::kMaxUnroll)) {
    throw UsageError(fmt::format("--unroll takes auto or a number from 1 to {}, not '{}'",
                                 ProgramOptions::kMaxUnroll, unroll));
  }
  return {copies, reassociate};
}

void ReferenceFlags::declare(Flags& flags) {
  flags.push_back(
      {"--no-native", &no_native, "", "Do not run C or LLVM IR on this machine as the reference"});
}

Reference ReferenceFlags::expect(const Function& input, std::vector<Run>& runs,
                                 const CheckFlags& check) const {
  return expect_results(input, runs, {check.step_limit, !no_native});
}

void OutputFlags::declare(Flags& flags, const char* help) {
  flags.push_back({"-o,--output", &path, "OUT", help});
}

void OutputFlags::check_usage(bool json) const {
  if (json && is_stdout()) {
    throw UsageError("the graph and the JSON report cannot both go to stdout; give -o a file");
  }
}

void OutputFlags::write_text(std::string_view text) const {
  refuse_input_as_output(path);
  write_file_atomically(path, text);
}

void OutputFlags::check_folder(const std::string& name) const {
  std::error_code missing;
  if (std::filesystem::exists(path, missing) && !std::filesystem::is_directory(path, missing)) {
    throw Error(path + ": this is a file, and the output is a folder");
  }
  refuse_input_as_output(std::filesystem::path(path) / name);
}

void OutputFlags::write_folder(const std::map<std::string, std::string>& files) const {
  for (const auto& [name, text] : files) check_folder(name);
  std::error_code failure;
  std::filesystem::create_directories(path, failure);
  if (failure) throw Error(fmt::format("cannot make the folder {}: {}", path, failure.message()));
  for (const auto& [name, text] : files)
    write_file_atomically(std::filesystem::path(path) / name, text);
}

void OutputFlags::write(const Module& module, const std::function<std::string()>& report) const {
  if (path.empty()) return print(report());
  std::error_code missing;
  if (!std::filesystem::equivalent(path, module.graph_file, missing)) refuse_input_as_output(path);
  print_to_stderr("");
  write_file_atomically(path, [&](const TextSink& sink) {
    write_module(module, sink);
    is_stdout() ? print_to_stderr(report()) : print(report());
  });
}

}  // namespace graft::cli
