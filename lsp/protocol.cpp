#include "lsp/protocol.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>
#include <cassert>

#include "support/error.h"

namespace graft::lsp {

using boost::locale::conv::utf_to_utf;

std::optional<std::string> read_message(std::istream& in) {
  constexpr std::string_view kLength = "Content-Length:";
  constexpr size_t kMaxBytes = size_t{64} << 20;
  size_t length = 0;
  for (std::string line; std::getline(in, line) && line != "\r" && !line.empty();) {
    if (line.find(':') == std::string::npos) break;
    if (boost::istarts_with(line, kLength))
      length = std::strtoull(&line[kLength.size()], nullptr, 10);
  }
  if (!in) return {};
  if (length == 0 || length > kMaxBytes) {
    throw Error(
        "lsp: a message needs a Content-Length of at most 64 MiB; an editor starts this command");
  }
  std::string body(length, '\0');
  if (!in.read(body.data(), static_cast<std::streamsize>(length))) return {};
  return body;
}

std::string framed(std::string_view body) {
  return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
}

std::string path_of(const std::string& uri) {
  const auto parsed = boost::urls::parse_uri(uri);
  return parsed && parsed->scheme() == "file" ? parsed->path() : uri;
}

std::string uri_of(const std::string& path) {
  return boost::urls::url("file://").set_path(path).buffer();
}

std::string with_line_feeds(std::string_view text) {
  std::string fed(text);
  for (size_t at = 0; (at = fed.find('\r', at)) != std::string::npos; ++at) {
    if (fed[at + 1] != '\n') fed[at] = '\n';
  }
  return fed;
}

TextPosition position_of(std::string_view text, size_t offset) {
  assert(offset <= text.size());
  const std::string before = with_line_feeds(text).substr(0, offset);
  return {static_cast<size_t>(std::count(before.begin(), before.end(), '\n')),
          utf_to_utf<char16_t>(before.substr(before.rfind('\n') + 1)).size()};
}

size_t offset_of(std::string_view text, TextPosition position) {
  const std::string fed = with_line_feeds(text);
  size_t start = 0;
  for (size_t line = 0; line < position.line; ++line) {
    start = fed.find('\n', start) + 1;
    if (start == 0) return text.size();
  }
  const std::string line = fed.substr(start, fed.find_first_of("\r\n", start) - start);
  return start + utf_to_utf<char>(utf_to_utf<char16_t>(line).substr(0, position.character)).size();
}

}  // namespace graft::lsp
