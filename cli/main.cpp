// Parses the command line and runs one command. This is the only file that includes CLI11.
#include <tbb/global_control.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <climits>
#include <csignal>
#include <iostream>
#include <optional>
#include <span>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli/flags.h"
#include "cli/terminal.h"
#include "dsl/load.h"
#include "lsp/server.h"
#include "support/error.h"
#include "support/nearest.h"

namespace graft::cli {
namespace {

using commands::UsageError;

constexpr int kBadInput = 1;
constexpr int kBadUsage = 2;
constexpr uint64_t kMostThreads = 1024;

/// Sets malloc up for a short-lived process, to which fresh pages are slow to come.
void prepare_heap() {
#ifdef __GLIBC__
  // Each stage then reuses what the one before it freed. `graft rewrite` on 100,000 ops takes a
  // tenth longer without this, and a twentieth longer with mimalloc.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
#endif
}

template <typename Target>
CLI::Option* add_option(CLI::App& app, const Flag& flag, Target& target) {
  if constexpr (std::is_same_v<Target, bool>) {
    return app.add_flag(flag.names, target, flag.help);
  } else if constexpr (std::is_arithmetic_v<Target>) {
    const auto parse = [&target, names = flag.names](const std::string& text) {
      target = positive_number<Target>(names, text);
    };
    return app.add_option_function<std::string>(flag.names, parse, flag.help);
  } else {
    return app.add_option(flag.names, target, flag.help);
  }
}

void add_flag(CLI::App& app, const Flag& flag) {
  CLI::Option* option =
      std::visit([&](auto* target) { return add_option(app, flag, *target); }, flag.target);
  const bool positional = !flag.names.starts_with('-');
  const bool list = std::holds_alternative<std::vector<std::string>*>(flag.target);
  option->required(flag.required);
  if (list) option->allow_extra_args(positional || flag.takes_several);
  if (!flag.choices.empty()) option->check(CLI::IsMember(flag.choices));
  // An unset shell variable must not pass for a flag that was left out.
  if (!std::holds_alternative<bool*>(flag.target)) {
    option->check([](const std::string& text) { return text.empty() ? "the value is empty" : ""; });
  }
  if (!flag.value.empty()) option->option_text(flag.value + (flag.takes_several ? "..." : ""));
  if (list && !positional) option->description(flag.help + "; may be repeated");
  if (positional) option->option_text(" ");
}

Flags declare(CLI::App& app, const Command& command, commands::Settings& settings,
              uint64_t& threads) {
  Flags flags = command.flags(settings);
  flags.push_back({"--json", &settings.json, "", "Print the report as JSON"});
  flags.push_back({"-j,--threads", &threads, "N", "Use at most N threads (default: all cores)"});
  for (const Flag& flag : flags) add_flag(app, flag);
  return flags;
}

/// The words after the program's name, last first, as CLI11 takes them. It would take the input for
/// the value of a flag that stands alone.
std::vector<std::string> with_implied_values(std::span<char*> words, const Flags& flags) {
  std::vector<std::string> reversed;
  for (size_t i = words.size(); i-- > 1;) {
    const std::string next = reversed.empty() ? "" : reversed.back();
    for (const Flag& flag : flags) {
      if (flag.may_stand_alone && flag.names == words[i] &&
          std::count(flag.choices.begin(), flag.choices.end(), next) == 0) {
        reversed.push_back(flag.choices[0]);
      }
    }
    reversed.emplace_back(words[i]);
  }
  return reversed;
}

void require_one_stdin(const Flags& flags) {
  ptrdiff_t readers = 0;
  for (const Flag& flag : flags) {
    if (flag.names.starts_with("-o")) continue;
    if (const auto* one = std::get_if<std::string*>(&flag.target)) readers += **one == "-" ? 1 : 0;
    if (const auto* list = std::get_if<std::vector<std::string>*>(&flag.target)) {
      readers += std::count((*list)->begin(), (*list)->end(), "-");
    }
  }
  if (readers > 1) throw UsageError("only one input can come from stdin");
}

Flags lsp_flags(commands::Settings& /*settings*/) {
  static bool stdio = false;
  static std::string client;
  return {{"--stdio", &stdio, "", "Has no effect; some editors pass it"},
          {"--clientProcessId", &client, "PID", "Likewise; the server ends when its input does"}};
}

void serve(const commands::Settings& settings) {
  const auto stop = [](int code) { std::_Exit(code); };
  std::exit(lsp::serve(std::cin, {settings.console.out, stop, GRAFT_VERSION}));
}

/// The server ends the process, so the Python module does not have it.
const std::vector<Command>& program_commands() {
  static const std::vector<Command> all = [] {
    std::vector<Command> listed(all_commands().begin(), all_commands().end());
    listed.push_back({"lsp", "Serve an editor with errors, completion and verdicts for rule files",
                      "graft lsp --stdio", lsp_flags, serve});
    return listed;
  }();
  return all;
}

void require_known_command(std::string_view word) {
  std::vector<std::string> names;
  for (const Command& info : program_commands()) names.emplace_back(info.name);
  if (word == "-h" || word == "--help" || word == "--version") return;
  if (std::find(names.begin(), names.end(), word) != names.end()) return;
  if (word.starts_with('-')) throw UsageError("the command must come before " + std::string(word));
  throw UsageError("unknown command '" + std::string(word) + "'" + did_you_mean(word, names));
}

std::string examples() {
  std::string text = "Examples:";
  for (const Command& info : program_commands()) text.append("\n  ").append(info.example);
  return text + "\n\n'graft COMMAND --help' lists a command's flags.";
}

std::string footer(const CLI::App& parser, const Command& info) {
  const bool takes_rules = parser.get_option_no_throw("--rules") != nullptr;
  return (takes_rules ? "Shipped rule sets: " + CLI::detail::join(shipped_sets(), ", ") + "\n\n"
                      : "") +
         "Example:\n  " + info.example;
}

/// CLI11 would report a missing argument first, which hides a misspelt flag.
void reject_unknown_flags(const CLI::App& app) {
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  for (const std::string& word : app.remaining()) {
    if (word.size() < 3 || !word.starts_with("--")) continue;
    throw UsageError("unknown flag " + word + did_you_mean(word.substr(0, word.find('=')), known));
  }
}

int parse_and_run(int count, char** words) {
  std::string help_flag = "--help";
  if (count > 1 && words[1] == std::string_view("help")) {
    words[1] = help_flag.data();
    if (count > 2) std::swap(words[1], words[2]);
  }
  const std::string_view chosen = count > 1 ? words[1] : "--help";
  require_known_command(chosen);

  CLI::App app("graft rewrites dataflow graphs by text rules, and maps them onto arrays.", "graft");
  app.set_version_flag("--version", "graft " GRAFT_VERSION, "Print the version and exit");
  app.get_formatter()->column_width(28);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  commands::Settings settings{terminal()};
  const Command* command = nullptr;
  const CLI::App* parser = &app;
  Flags flags;
  uint64_t threads = 0;
  for (const Command& info : program_commands()) {
    CLI::App* own = app.add_subcommand(info.name, info.summary)->group("Commands");
    if (chosen != info.name) continue;
    command = &info;
    flags = declare(*own, *command, settings, threads);
    own->footer(footer(*own, info));
    parser = own;
  }
  app.footer(examples());
  app.require_subcommand(0, 1);
  try {
    app.parse(with_implied_values({words, static_cast<size_t>(count)}, flags));
  } catch (const CLI::Success& request) {
    const bool version = request.get_name() == "CallForVersion";
    terminal().out(version ? std::string(request.what()) + '\n' : app.help());
    return 0;
  } catch (const CLI::ParseError& error) {
    reject_unknown_flags(*parser);
    throw UsageError(error.what());
  }
  if (!command) {
    terminal().err(app.help());
    return kBadUsage;
  }
  require_one_stdin(flags);
  std::optional<tbb::global_control> limit;
  if (threads != 0)
    limit.emplace(tbb::global_control::max_allowed_parallelism, std::min(threads, kMostThreads));
  command->run(settings);
  return has_failed() ? kBadInput : 0;
}

}  // namespace
}  // namespace graft::cli

#ifdef __GLIBC__
/// Assertions are on in every build of the program, and one that fails is an error like any other.
extern "C" void __assert_fail(const char* condition, const char* file, unsigned line,
                              const char* /*function*/) noexcept {
  graft::cli::terminal().error(std::string("a fault in graft itself: ") + file + ':' +
                               std::to_string(line) + " expects " + condition);
  std::_Exit(graft::cli::kBadInput);
}
#endif

int main(int count, char** words) {
  using namespace graft::cli;
  // A closed pipe or a size limit is then an error that the write reports.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  prepare_heap();
  try {
    return parse_and_run(count, words);
  } catch (const graft::commands::UsageError& error) {
    terminal().error(error.what());
    terminal().err("Run 'graft --help' or 'graft COMMAND --help' for the usage.\n");
    return kBadUsage;
  } catch (const graft::Error& error) {
    terminal().error(error.what());
  } catch (const std::bad_alloc&) {
    terminal().error("out of memory");
  } catch (const std::exception& error) {
    terminal().error(std::string("a fault in graft itself: ") + error.what());
  }
  return kBadInput;
}
