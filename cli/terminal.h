// Everything that the program prints goes through here.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace graft::cli {

/// To stdout. Throws an Error for a closed pipe or a full disk.
void print(std::string_view text);
void print_to_stderr(std::string_view text);
void print_error(std::string_view message);
void print_warning(std::string_view message);
void print_note(std::string_view message);

enum class Style { bold, good, bad, warning, note };

/// The text in colour if stdout and stderr are terminals and NO_COLOR is not set.
std::string styled(Style style, std::string_view text);

/// A line on stderr that is rewritten in place. Shows only on a terminal, and only for slow work.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// From any thread.
  void show(std::string_view text) const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace graft::cli
