#include "view/graphviz.h"

#include "support/error.h"
#include "support/process.h"
#include "view/labels.h"

namespace graft::view {

std::string escape_dot(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
    if (c == '&') escaped += "amp;";
  }
  return escaped;
}

std::string lay_out(std::string_view dot_text) {
  const std::optional<std::string> dot = find_tool("dot");
  if (!dot) throw Error("drawing a graph needs the program dot: install the package graphviz");
  ToolResult result = run_tool({*dot, "-Tsvg"}, dot_text);
  if (!result.succeeded || result.output.find("<svg") == std::string::npos) {
    throw Error("dot could not lay out the graph: " + printable(result.errors));
  }
  return std::move(result.output);
}

std::vector<std::string> inline_pictures(std::string_view dot_text) {
  constexpr std::string_view kEnd = "</svg>";
  const std::string files = dot_text.empty() ? "" : lay_out(dot_text);
  std::vector<std::string> pictures;
  for (size_t at = 0; (at = files.find("<svg", at)) != std::string::npos; ++at) {
    pictures.push_back(files.substr(at, files.find(kEnd, at) + kEnd.size() - at));
  }
  return pictures;
}

}  // namespace graft::view
