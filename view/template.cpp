#include "view/template.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "support/embedded.h"
#include "view/labels.h"

namespace graft {

std::span<const EmbeddedFile> page_files();

namespace view {
namespace {

std::string_view page_file(std::string_view name) {
  const auto files = page_files();
  const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
  assert(found != files.end());
  return found->text;
}

}  // namespace

std::string fill_template(std::string_view file, const TemplateFields& fields) {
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

std::string fact(std::string_view name, std::string_view value) {
  return fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, escape_markup(value));
}

}  // namespace view
}  // namespace graft
