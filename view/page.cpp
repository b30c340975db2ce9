#include "view/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/support/embedded.h"
#include "engine/support/error.h"
#include "view/array_picture.h"
#include "view/labels.h"

namespace graft {

std::span<const EmbeddedFile> page_files();

namespace view {
namespace {

using Fields = std::map<std::string_view, std::string>;

std::string_view page_file(std::string_view name) {
  const auto files = page_files();
  return std::find_if(files.begin(), files.end(), [&](auto& file) { return file.name == name; })
      ->text;
}

/// Replaces each {{name}} of the template. What it puts in is not looked at again.
std::string fill(std::string_view text, const Fields& fields) {
  std::string page;
  for (size_t open = 0; (open = text.find("{{")) != std::string_view::npos;) {
    const size_t close = text.find("}}", open);
    page.append(text.substr(0, open)).append(fields.at(text.substr(open + 2, close - open - 2)));
    text.remove_prefix(close + 2);
  }
  return page.append(text);
}

std::string fact(std::string_view name, std::string_view value) {
  return fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, escape_markup(value));
}

std::string mapping_facts(const Graph& graph, const Mapping& mapping, const Array& array) {
  int last = 0;
  for (const Placement& place : mapping.placements) last = std::max(last, place.time);
  const size_t slots = static_cast<size_t>(array.tile_count()) * mapping.ii;
  return fact("array", array.name) + fact("II", std::to_string(mapping.ii)) +
         fact("slots in use", fmt::format("{} of {}", graph.op_count(), slots)) +
         fact("cycles in a round", std::to_string(int64_t{last} + 1));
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
  return fill(page_file("page.html"),
              {{"name", escape_markup(graph.name)},
               {"kind", mapped ? "mapped" : "unmapped"},
               {"facts", fact("ops", std::to_string(graph.op_count())) +
                             (mapped ? mapping_facts(graph, *mapping, array)
                                     : fact("form", form_name(graph.form)))},
               {"last_slot", std::to_string(mapped ? mapping->ii - 1 : 0)},
               {"array", mapped ? array_picture(graph, *mapping, array) : ""},
               {"graph", drawing},
               {"style", std::string(page_file("page.css"))},
               {"script", std::string(page_file("page.js"))}});
}

}  // namespace view
}  // namespace graft
