#include "view/page.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "view/labels.h"
#include "view/template.h"

namespace graft::view {
namespace {

std::string mapping_facts(const Graph& graph, const Mapping& mapping, const Array& array) {
  if (mapping.ii == 0) return fact("array", array.name) + fact("form", "placed");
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

}  // namespace graft::view
