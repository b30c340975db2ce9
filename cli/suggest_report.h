// What `graft suggest` prints and writes.
#pragma once

#include <array>
#include <map>

#include "cli/json.h"
#include "explore/budget_search.h"
#include "explore/suggest.h"

namespace graft::cli {

/// A name from the user's files must not end the comment that it stands in.
std::string on_one_line(std::string text);

/// Lines that load the user's rules from a rule file in `folder`.
std::string imports_of(std::span<const std::string> rules, const std::string& folder);

/// A rule file, with the measurements in comments.
std::string suggestion_text(const explore::Suggestion& suggestion, size_t rank,
                            const explore::Workload& workload, const Array& array);
Json suggestion_json(const explore::Suggestion& suggestion, const std::string& text,
                     const explore::Workload& workload);

/// The result of a search within a budget.
struct SearchReport {
  static constexpr std::array kFileNames{"units.rules", "array.yaml", "front.csv", "front.html"};

  const explore::Workload& workload;
  const std::vector<explore::Step>& steps;

  std::string text() const;
  Json json() const;
  /// The text of each of kFileNames.
  std::map<std::string, std::string> files(const std::string& folder) const;
};

}  // namespace graft::cli
