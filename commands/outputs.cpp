#include "commands/outputs.h"

#include <fmt/core.h>

#include <filesystem>

#include "support/output_file.h"

namespace graft::commands {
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

std::string printed(const Settings& settings, const Report& report) {
  return settings.json ? report.json() + '\n' : report.text(settings.console.has_colour);
}

}  // namespace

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

void check_folder(const std::string& folder, const std::string& name) {
  std::error_code missing;
  if (std::filesystem::exists(folder, missing) && !std::filesystem::is_directory(folder, missing)) {
    throw Error(folder + ": this is a file, and the output is a folder");
  }
  refuse_input_as_output(std::filesystem::path(folder) / name);
}

void write_folder(const std::string& folder, const std::map<std::string, std::string>& files) {
  for (const auto& [name, text] : files) check_folder(folder, name);
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) throw Error(fmt::format("cannot make the folder {}: {}", folder, failure.message()));
  for (const auto& [name, text] : files)
    write_file_atomically(std::filesystem::path(folder) / name, text);
}

}  // namespace graft::commands
