#include "commands/outputs.h"

#include <filesystem>

#include "support/output_file.h"

namespace graft::commands {
namespace {

std::string printed(const Settings& settings, const Report& report) {
  return settings.json ? report.json() + '\n' : report.text(settings.console.has_colour);
}

}  // namespace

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

}  // namespace graft::commands
