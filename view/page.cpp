#include "view/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cassert>
#include <cmath>
#include <map>

#include "support/embedded.h"
#include "support/error.h"
#include "support/text.h"

namespace graft {

std::span<const EmbeddedFile> page_files();

namespace view {
namespace {

/// One entry of a page's heading.
std::string fact(std::string_view name, std::string_view value) {
  return fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, escape_markup(value));
}

std::string mapping_facts(const Graph& graph, const Mapping& mapping, const Array& array) {
  if (mapping.ii == 0) return fact("array", array.name) + fact("form", "placed");
  int last = 0;
  for (const Placement& place : mapping.placements) last = std::max(last, place.time);
  const size_t slots = static_cast<size_t>(array.tile_count()) * mapping.ii;
  return fact("array", array.name) + fact("II", std::to_string(mapping.ii)) +
         fact("slots in use", fmt::format("{} of {}", graph.op_count(), slots)) +
         fact("cycles in a round", std::to_string(int64_t{last} + 1));
}

std::string_view page_file(std::string_view name) {
  const auto files = page_files();
  const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
  assert(found != files.end());
  return found->text;
}

/// The pages are HTML files of this folder with {{name}} for what differs. Replaces each {{name}}
/// by that field, or else by the file of that name. What it puts in is not looked at again.
std::string fill_template(std::string_view file,
                          const std::map<std::string_view, std::string>& fields) {
  std::string_view text = page_file(file);
  std::string page;
  for (size_t open = 0; (open = text.find("{{")) != std::string_view::npos;) {
    const size_t close = text.find("}}", open);
    assert(close != std::string_view::npos);
    const std::string_view name = text.substr(open + 2, close - open - 2);
    page.append(text.substr(0, open));
    page.append(fields.contains(name) ? fields.at(name) : page_file(name));
    text.remove_prefix(close + 2);
  }
  return page.append(text);
}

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

std::string to_html(const Graph& graph, DotOptions options, const Array& array,
                    std::string& warning) {
  const Mapping* mapping = options.mapping;
  options.caption = false;
  std::string drawing;
  try {
    drawing = to_svg(graph, options);
    drawing.erase(0, drawing.find("<svg"));
  } catch (const Error& error) {
    if (mapping == nullptr) throw;
    warning = error.what();
    drawing = "<p>" + escape_markup(warning) + "</p>";
  }
  const bool mapped = mapping != nullptr;
  return fill_template(
      "page.html",
      {{"name", escape_markup(graph.name)},
       {"kind", !mapped            ? "unmapped"
                : mapping->ii == 0 ? "placed"
                                   : "mapped"},
       {"facts",
        fact("ops", std::to_string(graph.op_count())) +
            (mapped ? mapping_facts(graph, *mapping, array) : fact("form", form_name(graph.form))) +
            (options.limit.empty() ? "" : fact("what limits II", options.limit))},
       {"last_slot", std::to_string(mapped ? std::max(mapping->ii - 1, 0) : 0)},
       {"array", mapped ? array_picture(graph, *mapping, array) : ""},
       {"graph", drawing}});
}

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

std::string plot_page(const std::string& subject, std::vector<DesignPoint> points, bool has_clock) {
  std::ranges::stable_sort(
      points, {}, [](const DesignPoint& point) { return std::pair(point.area, point.cycles); });
  std::string rows;
  double fewest = HUGE_VAL;
  for (size_t number = 0; const auto& [name, area, cycles] : points) {
    rows += fmt::format(
        "<tr class=\"{}\"><td>{}</td><th>{}</th><td>{:.0f}</td><td>{:.3f}</td></tr>\n",
        cycles < fewest ? "best" : "beaten", ++number, escape_markup(name), area, cycles);
    fewest = std::min(fewest, cycles);
  }
  return fill_template("plot.html",
                       {{"name", escape_markup(subject)},
                        {"measure", has_clock ? "Time" : "Cycles"},
                        {"area", has_clock ? "Logic, in µm²" : "Area, in gate equivalents"},
                        {"rows", rows}});
}

}  // namespace view
}  // namespace graft
