#include "support/nearest.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace graft {
namespace {

constexpr size_t kComparedLength = 64;

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view name, std::span<const std::string> known) {
  name = name.substr(0, kComparedLength);
  const auto nearest = std::ranges::min_element(
      known, [&](auto& a, auto& b) { return edit_distance(name, a) < edit_distance(name, b); });
  return nearest == known.end() ? "" : "; did you mean '" + *nearest + "'?";
}

}  // namespace graft
