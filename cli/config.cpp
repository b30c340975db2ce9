#include <fmt/core.h>

#include <filesystem>

#include "arch/config/writers.h"
#include "arch/stalls.h"
#include "cli/json.h"
#include "cli/options.h"
#include "cli/rtl.h"
#include "driver/function.h"

namespace graft::cli {
namespace {

class ConfigCommand : public Command {
 public:
  void declare(Flags& flags) override {
    input_.takes_staged = true;
    input_.declare(flags);
    output_.declare(flags, "Write to a .yaml, .asm, .json or .bits file (default: stdout)");
    flags.push_back({.names = "--format",
                     .target = &format_,
                     .value = "FORMAT",
                     .help = "yaml, asm, json or bits (default: by the name of OUT, or else yaml)",
                     .choices = {"yaml", "asm", "json", "bits"}});
    array_.declare(flags);
    rules_.declare(flags);
    mapper_.declare_aliasing(flags);
    hardware_.declare(flags);
    flags.push_back({"--arg", &arguments_, "argN=VALUE",
                     "Fill in an argument, or an array's address; @NAME=VALUE for a global"});
    flags.push_back(
        {"--float-bits", &float_bits_, "", "Write floats as the integers of their bits"});
  }

  int run() override {
    if (output_.path.empty()) output_.path = '-';
    const std::string format = chosen_format();
    if (format == "bits" && (!arguments_.empty() || float_bits_)) {
      throw UsageError(
          "the bits hold no arguments, so --arg and --float-bits do not apply to them");
    }
    const auto ops = rules_.ops();
    Module module = mapper_.assume(input_.read_upgraded(ops));
    Function& function = only_function(module);
    const Array array = array_.read_for(function);
    output_.write_text(text_of(function, array, format));
    if (json && !output_.is_stdout()) {
      print_json(Json::object(
          {{"function", function.graph.name}, {"array", array.name}, {"format", format}}));
    }
    return 0;
  }

 private:
  std::string chosen_format() const {
    if (output_.is_stdout() && json) {
      if (format_.empty() || format_ == "json") return "json";
      throw UsageError(
          "the configuration and the JSON report cannot both go to stdout; give -o a file");
    }
    if (!format_.empty()) return format_;
    const std::string ending = std::filesystem::path(output_.path).extension();
    if (ending == ".yaml" || ending == ".yml" || ending.empty()) return "yaml";
    if (ending == ".asm" || ending == ".json" || ending == ".bits") return ending.substr(1);
    throw UsageError(
        "the name of the output must end in .yaml, .asm, .json or .bits, unless --format is given");
  }

  std::string text_of(Function& function, const Array& array, const std::string& format) const {
    const Graph& graph = function.graph;
    if (!is_on_array(function)) {
      graph.fail(kNoNode,
                 graph.name + " is not mapped; give the output of `graft compile` or `graft map`");
    }
    settle_on_array(function, array);
    if (format == "bits") return hardware_.bits(function, array);
    if (!function.mapping) return staged_text(*function.staged, array, format);
    const Mapping& mapping = *function.mapping;
    const config::TextOptions options{{graph, arguments_}, float_bits_};
    const config::Configuration configuration = config::configure(graph, mapping, array);
    if (format == "json") return to_json(configuration, options.bindings);
    std::string text =
        format == "yaml" ? to_yaml(configuration, options) : to_assembly(configuration, options);
    for (const std::string& note : zeonica_notes(configuration, options)) print_note(note);
    warn_of_stalls(graph, mapping);
    return text;
  }

  std::string staged_text(const Staged& staged, const Array& array,
                          const std::string& format) const {
    if (format != "json") {
      staged.signature.fail(kNoNode,
                            "the YAML and assembly of Neura's stack cannot encode staged form, as "
                            "it has no sequencer. Write JSON, or compile with --arch plain");
    }
    return config::to_json(staged, array, {staged.signature, arguments_});
  }

  /// The tiles of Neura's stack stall separately, whatever the array file says.
  void warn_of_stalls(const Graph& graph, const Mapping& mapping) const {
    const auto edges = unprotected_edges(graph, mapping);
    const auto undrained = unprotected_edges(graph, mapping, Draining::never);
    if (!edges.empty()) {
      print_warning(
          fmt::format("only lock step is sure to keep {} after {}, and Zeonica has none; compile "
                      "with --arch plain",
                      graph.describe(edges[0].to), graph.describe(edges[0].from)));
    } else if (!undrained.empty()) {
      print_note(fmt::format("Zeonica does not drain after {}, so it may lose {} if that stalls",
                             graph.describe(undrained[0].to), graph.describe(undrained[0].from)));
    }
  }

  InputFlags input_;
  OutputFlags output_;
  ArrayFlags array_;
  RuleFlags rules_;
  MapFlags mapper_;
  HardwareFlags hardware_;
  std::string format_;
  std::vector<std::string> arguments_;
  bool float_bits_ = false;
};

const RegisterCommand<ConfigCommand> config_command(
    44, "config", "Write what each tile of a mapping does in each slot",
    "graft config fir.mapped.mlir --arch zeonica --arg arg0=0 --arg arg1=32 -o fir.yaml");

}  // namespace
}  // namespace graft::cli
