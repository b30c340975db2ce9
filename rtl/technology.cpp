#include "rtl/technology.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <vector>

#include "support/error.h"
#include "support/source.h"
#include "support/text.h"

namespace graft::rtl {
namespace {

/// The text after each `key`, with no white space in it.
std::vector<std::string_view> after_each(std::string_view text, std::string_view key) {
  std::vector<std::string_view> parts;
  for (size_t at = text.find(key); at != std::string_view::npos;) {
    const size_t start = at + key.size();
    const bool is_word = at == 0 || (std::isalpha(static_cast<unsigned char>(text[at - 1])) == 0 &&
                                     text[at - 1] != '_');
    at = text.find(key, start);
    if (is_word) parts.push_back(text.substr(start, at - start));
  }
  return parts;
}

/// The largest number that follows `mark` in a group of this name; 0 if there is none.
double largest_in(std::string_view text, std::string_view group, std::string_view mark = "") {
  double largest = 0;
  for (const std::string_view part : after_each(text, group)) {
    const size_t at = part.find(mark);
    if (at != std::string_view::npos)
      largest = std::max(largest, std::strtod(part.data() + at + mark.size(), nullptr));
  }
  return largest;
}

MemoryMacro macro_of(std::string_view text, const std::string& path) {
  if (!boost::icontains(text, "time_unit:1ns") || !boost::icontains(text, "load_unit(1,pf)"))
    throw Error(path + ": graft reads a memory's figures only in the units 1ns and 1pf");
  return {largest_in(text, "area:"),
          std::exp2(largest_in(text, "address_width:")) * largest_in(text, "word_width:"),
          largest_in(text, "cell_rise(", "values("), largest_in(text, "rise_power(", "values(")};
}

}  // namespace

Technology read_technology(std::span<const std::string> paths) {
  Technology technology;
  for (const std::string& path : paths) {
    std::string whole = read_source(path).text;
    std::string text = whole;
    std::erase_if(text,
                  [](unsigned char letter) { return std::isspace(letter) != 0 || letter == '"'; });
    if (largest_in(text, "word_width:") > 0) {
      technology.macro = macro_of(text, path);
      continue;
    }
    const std::vector<std::string_view> cells = after_each(text, "cell(");
    if (cells.empty()) throw Error(path + ": this is no Liberty file, as it has no cell");
    if (!technology.cells.empty())
      throw Error(path + ": --liberty takes only one file of standard cells");
    for (const std::string_view cell : cells) {
      const double area = largest_in(cell, "area:");
      if (area > 0 && !after_each(cell, "latch(").empty() &&
          (technology.latch_um2 == 0 || area < technology.latch_um2))
        technology.latch_um2 = area;
    }
    technology.hash = text_hash(whole);
    technology.cells = std::move(whole);
  }
  if (technology.cells.empty()) throw Error("--liberty needs a file of standard cells");
  return technology;
}

}  // namespace graft::rtl
