#include "cli/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "commands/report.h"
#include "support/output.h"
#include "support/text.h"

namespace graft::cli {
namespace {

using commands::Style;

constexpr std::chrono::milliseconds kQuietStart{200};
constexpr size_t kProgressColumns = 79;

std::mutex stderr_mutex;
bool progress_shown = false;
bool error_shown = false;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

bool takes_colour(int descriptor) {
  return is_terminal(descriptor) && environment("NO_COLOR").empty();
}

void write_stderr(std::string_view text, bool is_progress = false) {
  const std::lock_guard lock(stderr_mutex);
  if (std::exchange(progress_shown, is_progress)) {
    std::fputs(fmt::format("\r{:{}}\r", "", kProgressColumns).c_str(), stderr);
  }
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stderr);
}

/// Messages quote users' files, whose control characters must not reach the terminal.
commands::Console::Channel labelled(Style style, std::string_view label) {
  return [=](std::string_view message) {
    if (style == Style::bad) error_shown = true;
    write_stderr(fmt::format("{} {}\n", takes_colour(STDERR_FILENO) ? styled(style, label) : label,
                             printable(message, "\n\t")));
  };
}

void print(std::string_view text) {
  write_stderr("");
  write_file_atomically("-", text);
}

}  // namespace

const commands::Console& terminal() {
  using Clock = std::chrono::steady_clock;
  const auto show_progress = [start = Clock::now()](std::string_view text) {
    if (Clock::now() - start < kQuietStart || !is_terminal(STDERR_FILENO)) return;
    write_stderr(printable(text.substr(0, kProgressColumns)), true);
  };
  static const commands::Console console{
      .out = print,
      .err = [](std::string_view text) { write_stderr(text); },
      .note = labelled(Style::note, "note:"),
      .warning = labelled(Style::warning, "warning:"),
      .error = labelled(Style::bad, "error:"),
      .progress = show_progress,
      .has_colour = takes_colour(STDOUT_FILENO) && is_terminal(STDERR_FILENO)};
  return console;
}

bool has_failed() { return error_shown; }

}  // namespace graft::cli
