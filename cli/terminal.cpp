#include "cli/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "support/output_file.h"

namespace graft::cli {
namespace {

constexpr std::chrono::milliseconds kQuietStart{200};
constexpr size_t kProgressColumns = 79;

std::mutex stderr_mutex;
bool progress_shown = false;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

std::string paint(int descriptor, Style style, std::string_view text) {
  if (!is_terminal(descriptor) || !environment("NO_COLOR").empty()) return std::string(text);
  constexpr const char* kCodes[] = {"1", "1;32", "1;31", "1;33", "1;36"};
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<int>(style)], text);
}

/// Messages quote users' files, whose control characters must not reach the terminal.
std::string printable(std::string_view text) {
  std::string clean(text);
  for (char& c : clean) {
    if ((static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') || c == 0x7f) c = '?';
  }
  return clean;
}

void write_stderr(std::string_view text, bool is_progress) {
  const std::lock_guard lock(stderr_mutex);
  if (std::exchange(progress_shown, is_progress)) {
    std::fputs(fmt::format("\r{:{}}\r", "", kProgressColumns).c_str(), stderr);
  }
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stderr);
}

void print_labelled(Style style, std::string_view label, std::string_view message) {
  print_to_stderr(fmt::format("{} {}\n", paint(STDERR_FILENO, style, label), printable(message)));
}

}  // namespace

void print(std::string_view text) {
  print_to_stderr("");
  write_file_atomically("-", text);
}

void print_to_stderr(std::string_view text) { write_stderr(text, false); }
void print_error(std::string_view message) { print_labelled(Style::bad, "error:", message); }
void print_warning(std::string_view message) {
  print_labelled(Style::warning, "warning:", message);
}
void print_note(std::string_view message) { print_labelled(Style::note, "note:", message); }

std::string styled(Style style, std::string_view text) {
  return is_terminal(STDERR_FILENO) ? paint(STDOUT_FILENO, style, printable(text))
                                    : std::string(text);
}

Progress::~Progress() { print_to_stderr(""); }

void Progress::show(std::string_view text) const {
  if (std::chrono::steady_clock::now() - start_ < kQuietStart || !is_terminal(STDERR_FILENO))
    return;
  write_stderr(printable(text.substr(0, kProgressColumns)), true);
}

}  // namespace graft::cli
