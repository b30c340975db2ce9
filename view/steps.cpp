#include "view/steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cassert>
#include <map>

#include "support/text.h"
#include "view/graphviz.h"
#include "view/labels.h"
#include "view/page.h"
#include "view/template.h"

namespace graft::view {
namespace {

/// Draws lines such as `v3, v4 = op(v1, 2)` and `v3 = v1`. Those that stay are grey.
std::string netlist_dot(const std::string& netlist, std::string_view colour,
                        const std::vector<std::string_view>& staying) {
  std::string text =
      fmt::format("digraph {{\n{}  node [shape=ellipse, fillcolor=white];\n", kDotStyle);
  std::map<std::string_view, std::string_view> drawn_as;
  const std::vector<std::string_view> lines = split_at(netlist, "\n");
  for (const std::string_view line : lines) {
    const size_t equals = line.find(" = ");
    const auto results = split_at(line.substr(0, equals == std::string::npos ? 0 : equals), ", ");
    for (const std::string_view result : results) drawn_as[result] = line;
    text += fmt::format("  \"{}\" [shape=box, fillcolor=\"{}\"];\n", escape_dot(line),
                        std::ranges::count(staying, line) != 0 ? "#eceff4" : colour);
  }
  for (const std::string_view line : lines) {
    for (const std::string_view word : split_at(line.substr(line.find('=') + 1), "(), ")) {
      const bool is_wire =
          word.starts_with('v') && std::isdigit(static_cast<unsigned char>(word.back())) != 0;
      if (!is_wire) continue;
      text += fmt::format(
          "  \"{}\" -> \"{}\"{};\n", escape_dot(drawn_as.contains(word) ? drawn_as[word] : word),
          escape_dot(line), line.find("= prev(") != line.npos ? " [style=dashed]" : "");
    }
  }
  return text + "}\n";
}

std::string panel(std::string_view title, std::string_view content) {
  return fmt::format(R"(<section><div class="bar">{}</div><div class="picture">{}</div></section>)",
                     escape_markup(title), content);
}

std::string step(std::string_view label, std::string_view content) {
  return fmt::format("<div class=\"step\" data-label=\"{}\">{}</div>\n", escape_markup(label),
                     content);
}

}  // namespace

std::string rewrites_page(const std::string& name, std::span<const ShownRewrite> rewrites) {
  std::string facts = fact("rewrites", std::to_string(rewrites.size()));
  facts += fact("colours", "red goes, green comes, grey stays");
  if (rewrites.size() > kMaxShownRewrites) {
    rewrites = rewrites.first(kMaxShownRewrites);
    facts += fact("shown", fmt::format("the first {}", kMaxShownRewrites));
  }
  std::string graphs;
  for (const ShownRewrite& rewrite : rewrites) {
    const std::vector<std::string_view> staying = split_at(rewrite.staying, "\n");
    graphs += netlist_dot(rewrite.before, "#fde2e0", staying) +
              netlist_dot(rewrite.staying + rewrite.after, "#d9f0e1", staying);
  }
  const std::vector<std::string> pictures = inline_pictures(graphs);
  std::string steps = rewrites.empty() ? step("no rule fired", "") : "";
  for (size_t i = 0; i < rewrites.size(); ++i) {
    const ShownRewrite& rewrite = rewrites[i];
    const std::string where = rewrite.line == 0 ? "" : fmt::format(", at line {}", rewrite.line);
    steps += step(fmt::format("{}. {}", i + 1, rewrite.rule),
                  panel("Before" + where, pictures.at(2 * i)) +
                      panel(fmt::format("After {} ({})", rewrite.rule, rewrite.place),
                            pictures.at(2 * i + 1)));
  }
  return fill_template("steps.html",
                       {{"name", escape_markup(name)}, {"facts", facts}, {"steps", steps}});
}

std::string sequencer_dot(const Staged& staged) {
  std::string text = fmt::format("digraph sequencer {{\n{}", kDotStyle);
  for (size_t b = 0; b < staged.blocks.size(); ++b) {
    const Staged::Block& block = staged.blocks[b];
    std::string label = fmt::format("^bb{}\\l", b);
    for (const Staged::Call& call : block.calls) {
      const Stage& stage = staged.stages[call.stage];
      label += fmt::format("call {}: II {}, {} ops\\l", escape_dot(stage.graph.name),
                           stage.mapping.ii, stage.graph.op_count());
    }
    if (block.jumps.empty()) label += "return\\l";
    text += fmt::format("  b{} [label=\"{}\", fillcolor=\"#e6d9fb\"];\n", b, label);
    for (const Staged::Jump& jump : block.jumps) {
      const char* when = block.jumps.size() == 1       ? ""
                         : &jump == block.jumps.data() ? " true"
                                                       : " false";
      text += fmt::format("  b{} -> b{} [label=\"{}\"];\n", b, jump.block, when);
    }
  }
  return text + "}\n";
}

std::string stages_page(const Staged& staged, std::span<const DotOptions> options,
                        const Array& array, std::string& warning) {
  assert(options.size() == staged.stages.size());
  std::string steps =
      step("sequencer", panel("The sequencer", inline_pictures(sequencer_dot(staged)).at(0)));
  for (size_t i = 0; i < staged.stages.size(); ++i) {
    const Stage& stage = staged.stages[i];
    std::string page = to_html(stage.graph, options[i], array, warning);
    boost::replace_all(page, "&", "&amp;");
    boost::replace_all(page, "\"", "&quot;");
    steps += step(fmt::format("{} (II {})", stage.graph.name, stage.mapping.ii),
                  fmt::format(R"(<iframe title="A stage" srcdoc="{}"></iframe>)", page));
  }
  const std::string facts =
      fact("array", array.name) + fact("stages", std::to_string(staged.stages.size())) +
      fact("control words", fmt::format("{} of {}", staged.control_words(), array.ctrl_mem_items));
  return fill_template(
      "steps.html",
      {{"name", escape_markup(staged.signature.name)}, {"facts", facts}, {"steps", steps}});
}

}  // namespace graft::view
