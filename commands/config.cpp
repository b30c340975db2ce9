#include <fmt/core.h>

#include <filesystem>

#include "arch/config/writers.h"
#include "arch/needs.h"
#include "commands/files.h"
#include "commands/hardware.h"
#include "rtl/bits.h"
#include "rtl/simulator.h"

namespace graft::commands {
namespace {

std::string config_format(const Settings& settings) {
  if (settings.writes_stdout() && settings.json) {
    if (settings.format.empty() || settings.format == "json") return "json";
    throw UsageError(
        "the configuration and the JSON report cannot both go to stdout; give -o a file");
  }
  if (!settings.format.empty()) return settings.format;
  const std::string ending = std::filesystem::path(settings.output).extension();
  if (ending == ".yaml" || ending == ".yml" || ending.empty()) return "yaml";
  if (ending == ".asm" || ending == ".json" || ending == ".bits" || ending == ".c")
    return ending.substr(1);
  throw UsageError(
      "the name of the output must end in .yaml, .asm, .json, .bits or .c, unless --format is "
      "given");
}

/// The tiles of Neura's stack stall separately, whatever the array file says.
void warn_of_stalls(const Settings& settings, const Graph& graph, const Mapping& mapping) {
  const auto edges = unprotected_edges(graph, mapping);
  const auto undrained = unprotected_edges(graph, mapping, Draining::never);
  if (!edges.empty()) {
    settings.console.warning(
        fmt::format("only lock step is sure to keep {} after {}, and Zeonica has none; compile "
                    "with --arch plain",
                    graph.describe(edges[0].to), graph.describe(edges[0].from)));
  } else if (!undrained.empty()) {
    settings.console.note(
        fmt::format("Zeonica does not drain after {}, so it may lose {} if that stalls",
                    graph.describe(undrained[0].to), graph.describe(undrained[0].from)));
  }
}

/// The kernel's own source may have this name, so only files that graft wrote are replaced.
void write_driver(const Settings& settings, const Program& program, const Array& array) {
  const std::filesystem::path source = settings.output;
  if (source.extension() != ".c") throw UsageError("a driver is two files; give -o NAME.c");
  const std::string header = source.stem().string() + ".h";
  const rtl::Design design(array, *program.graph().ops, hardware_sizes(settings, array));
  const rtl::HostDriver driver = rtl::host_driver(design, program, header);
  const TextFile files[] = {{source.filename(), driver.source}, {header, driver.header}};
  write_folder(source.has_parent_path() ? source.parent_path() : ".", files);
}

std::string config_text(const Settings& settings, const Program& program, const Array& array,
                        const std::string& format) {
  const Graph& graph = program.graph();
  if (format == "bits")
    return rtl::bits_text(rtl::Design(array, *graph.ops, hardware_sizes(settings, array)), program);
  if (program.sequencer()) {
    if (format == "json")
      return config::to_json(program, array, {graph, settings.config.arguments});
    graph.fail(kNoNode,
               "the YAML and assembly of Neura's stack cannot encode staged form, as it has no "
               "sequencer. Write JSON, or compile with --arch plain");
  }
  const config::TextOptions options{{graph, settings.config.arguments}, settings.config.float_bits};
  const config::Configuration configuration = config::configure(graph, *program.mapping(), array);
  if (format == "json") return to_json(configuration, options.bindings);
  std::string text =
      format == "yaml" ? to_yaml(configuration, options) : to_assembly(configuration, options);
  std::ranges::for_each(zeonica_notes(configuration, options), settings.console.note);
  warn_of_stalls(settings, graph, *program.mapping());
  return text;
}

}  // namespace

CommandResult config(const Settings& settings) {
  const std::string format = config_format(settings);
  if ((format == "bits" || format == "c") &&
      (!settings.config.arguments.empty() || settings.config.float_bits)) {
    throw UsageError("the bits hold no arguments, so --arg and --float-bits do not apply to them");
  }
  Module module = read_upgraded(settings, settings.input, read_ops(settings));
  Program program = program_of(only_function(module));
  const Graph& graph = program.graph();
  const Array array = read_array_for(settings, program);
  if (!program.is_on_array()) {
    graph.fail(kNoNode,
               graph.name + " is not mapped; give the output of `graft compile` or `graft map`");
  }
  settle_on_array(program, array);
  format == "c" ? write_driver(settings, program, array)
                : write_text(settings.output, config_text(settings, program, array, format));
  const Report report =
      Report::object({{"function", graph.name}, {"array", array.name}, {"format", format}});
  return settings.writes_stdout() ? CommandResult{report} : show(settings, report);
}

}  // namespace graft::commands
