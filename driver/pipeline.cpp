#include "driver/pipeline.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "support/embedded.h"
#include "support/nearest.h"
#include "support/text.h"

namespace graft {
namespace {

using Name = Pipeline::Name;
using Names = Pipeline::Names;
using Words = std::vector<std::string>;

constexpr size_t kMaxBytes = size_t{1} << 16;
constexpr size_t kMaxVariants = 256;
constexpr std::string_view kShipped = "compile.pipeline";

/// A line that starts with a space continues the one before.
std::vector<Names> split_lines(const std::shared_ptr<const Source>& source) {
  const std::string& text = source->text;
  std::vector<Names> lines;
  for (size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != std::string::npos;) {
    if (text.compare(at, 2, "//") == 0) {
      at = text.find_first_of("\r\n", at);
      continue;
    }
    if (lines.empty() || text[at - 1] == '\n' || text[at - 1] == '\r') lines.emplace_back();
    const size_t end = text[at] == '|' ? at + 1 : text.find_first_of(" \t\r\n|", at);
    lines.back().push_back({text.substr(at, end - at), {source, at}});
    at = end;
  }
  return lines;
}

size_t index_in(const Words& known, const Name& name, std::string_view what) {
  const auto found = std::ranges::find(known, name.text);
  if (found == known.end()) {
    name.place.fail(fmt::format("'{}' is not {} ({}){}", name.text, what, fmt::join(known, ", "),
                                did_you_mean(name.text, known)));
  }
  return static_cast<size_t>(found - known.begin());
}

/// The words after the first, cut at each `separator`.
std::vector<Names> parts_of(const Names& line, std::string_view separator) {
  std::vector<Names> parts(1);
  for (size_t i = 1; i <= line.size(); ++i) {
    if (i < line.size() && line[i].text != separator) {
      parts.back().push_back(line[i]);
      continue;
    }
    if (parts.back().empty()) line[i - 1].place.fail("a name, or 'nothing', must follow");
    if (i < line.size()) parts.emplace_back();
  }
  for (Names& part : parts) {
    std::erase_if(part, [](const Name& name) { return name.text == "nothing"; });
  }
  return parts;
}

Names single_alternatives(const Names& line) {
  Names names;
  for (const Names& part : parts_of(line, "|")) {
    if (part.size() != 1) line[0].place.fail("each alternative here is one word");
    names.push_back(part[0]);
  }
  return names;
}

Pipeline::Step read_step(const Names& line) {
  std::vector<Names> parts = parts_of(line, "then");
  if (parts.size() > 2) line[0].place.fail("'then' may stand only once");
  parts.resize(2);
  return {parts[0], parts[1]};
}

/// Brackets hold the passes that run only if the one before them did something.
PassList read_passes(const Names& words) {
  constexpr size_t kMaxNesting = 8;
  Words known;
  for (const Pass& pass : all_passes()) known.emplace_back(pass.name);
  PassList passes;
  std::vector<PassList*> open{&passes};
  for (const Name& word : words) {
    for (size_t at = 0, end = 0; at < word.text.size(); at = end) {
      end = std::max(at + 1, word.text.find_first_of("()", at));
      const Name name{word.text.substr(at, end - at), {word.place.source, word.place.offset + at}};
      if (name.text == "(") {
        if (open.back()->empty()) name.place.fail("a pass must stand before the bracket");
        if (open.size() > kMaxNesting) name.place.fail("brackets are nested more than 8 deep");
        open.push_back(&open.back()->back().then);
      } else if (name.text == ")") {
        if (open.size() == 1) name.place.fail("no bracket is open");
        open.pop_back();
      } else if (name.text != "nothing") {
        open.back()->push_back({&all_passes()[index_in(known, name, "a pass on loops")]});
      }
    }
  }
  if (open.size() > 1) words.back().place.fail("a bracket is still open");
  return passes;
}

size_t read_count(const Names& line) {
  const std::optional<size_t> count = to_number<size_t>(line.back().text);
  if (line.size() != 2 || !count) line.back().place.fail("expected one whole number");
  return *count;
}

void read_variants(const Names& line, Pipeline::Variants& variants) {
  const std::string& key = line[0].text;
  if (key == "improve") variants.improve = read_count(line);
  if (key == "without") variants.without = parts_of(line, "|");
  if (key == "users_after") variants.users_after = single_alternatives(line);
  if (key == "loops") {
    variants.loops.clear();
    for (const Names& passes : parts_of(line, "|")) variants.loops.push_back(read_passes(passes));
  }
  if (key == "rounds") {
    const Words ends{"back_edges", "loop_headers", "loop_joins", "inner_headers"};
    variants.rounds.clear();
    for (const Name& name : single_alternatives(line)) {
      variants.rounds.push_back(static_cast<RoundEnds>(index_in(ends, name, "an end of rounds")));
    }
  }
  if (variants.loops.size() * variants.rounds.size() * variants.without.size() *
          std::max<size_t>(1, variants.users_after.size()) >
      kMaxVariants) {
    line[0].place.fail("this makes more than 256 variants");
  }
}

void require_fused_sets(const Pipeline& pipeline) {
  Words sets;
  for (const Name& name : pipeline.fuse) {
    if (std::ranges::count(sets, name.text) != 0) name.place.fail("a set can run only once");
    sets.push_back(name.text);
  }
  for (const Pipeline::Variants& variants : pipeline.variants) {
    for (const Name& name : variants.users_after) index_in(sets, name, "a set of 'fuse'");
  }
}

/// `pipeline` has what holds for the lines that the text leaves out.
Pipeline read_pipeline(Source text, Pipeline pipeline = {}) {
  const Words keys{"prepare", "plan",  "cut",    "fuse",    "fit",         "choose",
                   "to",      "loops", "rounds", "without", "users_after", "improve"};
  Pipeline::Variants* section = nullptr;
  std::set<std::pair<const Pipeline::Variants*, std::string>> given;
  for (const Names& line : split_lines(std::make_shared<const Source>(std::move(text)))) {
    const Name& key = line[0];
    const bool for_all = index_in(keys, key, "a line of a pipeline") < 6;
    if (key.text == "to") {
      if (line.size() != 2) key.place.fail("expected one form after 'to'");
      section =
          &pipeline.variants.at(index_in({"predicate", "steering", "mapped"}, line[1], "a form"));
      continue;
    }
    if (for_all != (section == nullptr)) {
      key.place.fail(for_all ? "this holds for every form, so it must stand before the first 'to'"
                             : "this must follow a line such as 'to mapped'");
    }
    if (!given.emplace(section, key.text).second) key.place.fail("this line is given twice");
    const Names rest(line.begin() + 1, line.end());
    if (key.text == "prepare") pipeline.prepare = read_passes(rest);
    if (key.text == "plan") pipeline.plan = read_passes(rest);
    if (key.text == "cut") pipeline.cut = read_passes(rest);
    if (key.text == "fuse") pipeline.fuse = rest;
    if (key.text == "fit") pipeline.fit = read_step(line);
    if (key.text == "choose") pipeline.choose = read_step(line);
    if (section != nullptr) read_variants(line, *section);
  }
  std::erase_if(pipeline.fuse, [](const Name& name) { return name.text == "nothing"; });
  require_fused_sets(pipeline);
  return pipeline;
}

}  // namespace

Pipeline load_pipeline(const std::string& path) {
  const auto files = shipped_patterns();
  Pipeline shipped =
      read_pipeline({"patterns/" + std::string(kShipped),
                     std::string(std::ranges::find(files, kShipped, &EmbeddedFile::name)->text)});
  if (path.empty()) return shipped;
  return read_pipeline(read_source(path, kMaxBytes), {shipped.prepare, shipped.plan, shipped.cut});
}

}  // namespace graft
