// What `graft suggest` prints and writes.
#pragma once

#include <array>

#include "commands/report.h"
#include "explore/suggest.h"
#include "support/output.h"

namespace graft::commands {

/// Lines that load the user's rules from a rule file in `folder`.
std::string imports_of(std::span<const std::string> rules, const std::string& folder);

/// A rule file, with the measurements in comments.
std::string suggestion_text(const explore::Suggestion& suggestion, size_t rank,
                            const explore::Workload& workload, const Array& array);
Report suggestion_report(const explore::Suggestion& suggestion, const std::string& text,
                         const explore::Workload& workload);

/// The result of a search within a budget.
struct SearchReport {
  static constexpr std::array kFileNames{"units.rules", "array.yaml", "front.csv", "front.html"};

  const explore::Workload& workload;
  const std::vector<explore::DesignStep>& steps;
  bool has_clock = false;

  Report report() const;
  /// The text of each of kFileNames.
  std::vector<TextFile> files(const std::string& folder) const;
};

}  // namespace graft::commands
