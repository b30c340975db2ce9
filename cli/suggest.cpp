#include "driver/suggest.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "cli/json.h"
#include "cli/options.h"

namespace graft::cli {
namespace {

/// A name from the user's files must not end the comment that it stands in.
std::string on_one_line(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return text;
}

class SuggestCommand : public Command {
 public:
  void declare(Flags& flags) override {
    flags.push_back({"IN", &paths_, "", "Kernels: graph files, C, C++ or LLVM IR", true});
    flags.push_back(
        {"-o,--output", &folder_, "DIR", "Also write each suggestion as DIR/NAME.rules"});
    flags.push_back({"--top", &count_, "N", "Print the best N (default: 5)"});
    source_.declare(flags);
    array_.declare(flags);
    mapper_.declare(flags);
  }

  int run() override {
    const auto ops = OpTable::shipped();
    const Array array = array_.read(*ops);
    for (const std::string& path : paths_) {
      Module module = InputFlags{path, source_}.read_upgraded(ops);
      for (Function& function : module.functions) {
        for (const FusedPattern& pattern : function.fused_patterns) add_pattern(pattern, path);
        kernels_.push_back(std::move(function.graph));
      }
    }
    const Progress progress;
    std::vector<std::string> notes;
    const std::vector<Suggestion> all =
        suggest_fusions(kernels_, array, mapper_.options(progress), count_, notes);
    if (all.empty())
      notes.emplace_back("no fusion of two or three ops would save an op or a cycle here");
    for (const std::string& note : notes) print_note(note);
    std::vector<Json> reports;
    for (size_t rank = 0; rank < all.size(); ++rank) {
      const std::string text = to_text(all[rank], rank + 1, array);
      if (!folder_.empty() && folder_ != "-") save(all[rank].name, text);
      json ? reports.push_back(to_json(all[rank], text)) : print((rank == 0 ? "" : "\n") + text);
    }
    std::vector<Json> patterns;
    for (const auto& [name, text] : patterns_) {
      if (!folder_.empty() && folder_ != "-") save(name, text);
      if (!json) print((all.empty() && patterns.empty() ? "" : "\n") + text);
      patterns.push_back(Json::object({{"name", name}, {"rules", text}}));
    }
    if (json) {
      print_json(Json::object(
          {{"suggestions", Json::array(reports)}, {"fused_ops", Json::array(patterns)}}));
    }
    return 0;
  }

 private:
  /// Keeps a pattern that Neura's miner found as a rule file, if an op can hold it.
  void add_pattern(const FusedPattern& pattern, const std::string& path) {
    if (!definitions_.insert(pattern.definition).second) return;
    std::string name = pattern.name;
    for (int n = 2; patterns_.contains(name); ++n) name = fmt::format("{}_{}", pattern.name, n);
    const std::string text =
        fmt::format("// A neura.fused_op of {1}.\nop {0}{2}\n\nphase {0} {{\n  fuse {0}\n}}\n",
                    name, on_one_line(path), pattern.definition);
    try {
      parse_rules({name, text});
      patterns_[name] = text;
    } catch (const Error& error) {
      print_note(fmt::format("{}: a fused op makes no unit: {}", path, error.what()));
    }
  }

  void save(const std::string& name, const std::string& text) const {
    std::error_code failure;
    std::filesystem::create_directories(folder_, failure);
    if (failure)
      throw Error(fmt::format("cannot make the folder {}: {}", folder_, failure.message()));
    OutputFlags{(std::filesystem::path(folder_) / (name + ".rules")).string()}.write_text(text);
  }

  std::string to_text(const Suggestion& suggestion, size_t rank, const Array& array) const {
    std::string text =
        fmt::format("// {}. {} saves {} in II and {} in ops, over {} of {} kernels on {}.\n", rank,
                    suggestion.name, suggestion.ii_saved(), suggestion.ops_saved(),
                    suggestion.effects.size(), kernels_.size(), on_one_line(array.name));
    for (const Suggestion::Effect& effect : suggestion.effects) {
      const Graph& kernel = kernels_[effect.kernel];
      text += fmt::format("//   {} ({}): II {} -> {}, ops {} -> {}\n", on_one_line(kernel.name),
                          on_one_line(kernel.file), effect.ii_before, effect.ii_after,
                          effect.ops_before, effect.ops_after);
    }
    return fmt::format(
        "{}// Measured with {} in fu_types of each tile that can run all its parts.\n{}", text,
        suggestion.name, suggestion.rules);
  }

  Json to_json(const Suggestion& suggestion, const std::string& text) const {
    std::vector<Json> effects;
    for (const Suggestion::Effect& effect : suggestion.effects) {
      effects.push_back(Json::object({{"file", kernels_[effect.kernel].file},
                                      {"function", kernels_[effect.kernel].name},
                                      {"fusions", effect.fusions},
                                      {"ii_before", effect.ii_before},
                                      {"ii_after", effect.ii_after},
                                      {"ops_before", effect.ops_before},
                                      {"ops_after", effect.ops_after}}));
    }
    return Json::object({{"name", suggestion.name},
                         {"body", suggestion.body},
                         {"ii_saved", suggestion.ii_saved()},
                         {"ops_saved", suggestion.ops_saved()},
                         {"kernels", Json::array(effects)},
                         {"rules", text}});
  }

  std::vector<std::string> paths_;
  std::string folder_;
  uint64_t count_ = 5;
  SourceFlags source_;
  ArrayFlags array_;
  MapFlags mapper_;
  std::vector<Graph> kernels_;
  std::set<std::string> definitions_;
  std::map<std::string, std::string> patterns_;  // the rule file for each name
};

const RegisterCommand<SuggestCommand> registered(
    90, "suggest", "Propose new fused ops for your kernels, and measure what they save",
    "graft suggest fir.c gemm.c -o ideas");

}  // namespace
}  // namespace graft::cli
