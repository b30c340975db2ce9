// The module graft._native. It takes settings by the names of the program's flags, so that the two
// cannot differ, and gives reports as JSON. python/graft/ has all that users see.
#include <fmt/ranges.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <cassert>
#include <future>
#include <map>
#include <mutex>

#include "cli/flags.h"
#include "commands/commands.h"
#include "commands/files.h"
#include "interp/arguments.h"
#include "support/nearest.h"
#include "support/parallel.h"

namespace graft::python {
namespace {

namespace py = pybind11;
using commands::Settings;
using commands::UsageError;

/// Messages quote users' files, which need not be UTF-8.
py::object decoded(const std::string& text) {
  return py::bytes(text).attr("decode")("utf-8", "replace");
}

void raise_in_python(std::exception_ptr thrown) {
  const auto raise = [](const char* type, const char* message) {
    PyErr_SetObject(py::module_::import("graft._errors").attr(type).ptr(), decoded(message).ptr());
  };
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const UsageError& error) {
    raise("UsageError", error.what());
  } catch (const Error& error) {
    raise("Error", error.what());
  } catch (const Interrupted&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);  // for a call on another thread than Ctrl-C reached
  }
}

/// Does the work on another thread and without the GIL, while this one looks out for Ctrl-C.
template <typename Work>
auto interruptibly(const Work& work) {
  static int running = 0;  // guarded by the GIL
  // What an earlier call read is no input of this one, so it may be written again.
  if (running++ == 0) forget_reads();
  auto result = std::async(std::launch::async, work);
  bool stopped = false;
  for (bool ready = false; !ready;) {
    {
      const py::gil_scoped_release released;
      ready = result.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
    }
    if (!stopped && PyErr_CheckSignals() != 0) {
      stopped = true;
      ++interrupt_requests;
    }
  }
  --running;
  if (!stopped) return result.get();
  --interrupt_requests;
  throw py::error_already_set();
}

/// "may_alias" for `--may-alias`, and "inputs" or "more" for what needs no flag.
std::string keyword_of(const cli::Flag& flag) {
  if (!flag.names.starts_with('-')) return flag.names == "MORE" ? "more" : "inputs";
  std::string name = flag.names.substr(flag.names.rfind(',') + 1);
  name.erase(0, name.find_first_not_of('-'));
  std::ranges::replace(name, '-', '_');
  return name;
}

/// The value is True, False or a list of byte strings.
template <typename Target>
void assign(const cli::Flag& flag, Target& target, const py::handle& value) {
  const auto refuse = [&](std::string_view wanted) {
    throw UsageError(fmt::format("{} takes {}", keyword_of(flag), wanted));
  };
  if constexpr (std::is_same_v<Target, bool>) {
    if (!py::isinstance<py::bool_>(value)) refuse("True or False");
    target = value.cast<bool>();
  } else {
    if (py::isinstance<py::bool_>(value)) refuse("a value, not True or False");
    const auto words = value.cast<std::vector<std::string>>();
    for (const std::string& word : words) {
      if (word.empty() || word == "-") refuse("no empty value, and no '-'");
      if (!flag.choices.empty() && std::ranges::count(flag.choices, word) == 0)
        refuse(fmt::format("one of {}, not '{}'", fmt::join(flag.choices, ", "), word));
    }
    if constexpr (std::is_same_v<Target, std::vector<std::string>>) {
      target = words;
    } else if (words.size() != 1) {
      refuse("one value");
    } else if constexpr (std::is_arithmetic_v<Target>) {
      target = cli::positive_number<Target>(keyword_of(flag), words[0]);
    } else {
      target = words[0];
    }
  }
}

Settings settings_of(std::string_view name, const py::dict& options) {
  const std::span<const cli::Command> all = cli::all_commands();
  const auto command = std::ranges::find(all, name, &cli::Command::name);
  assert(command != all.end());
  Settings settings{.json = true};
  const cli::Flags flags = command->flags(settings);
  settings.output.clear();  // nothing goes to stdout
  std::vector<std::string> keywords;
  for (const cli::Flag& flag : flags) keywords.push_back(keyword_of(flag));
  for (const auto& option : options) {
    const auto keyword = option.first.cast<std::string>();
    const auto index = static_cast<size_t>(std::ranges::find(keywords, keyword) - keywords.begin());
    if (index == flags.size()) {
      throw UsageError(
          fmt::format("{} has no option '{}'{}", name, keyword, did_you_mean(keyword, keywords)));
    }
    std::visit([&](auto* target) { assign(flags[index], *target, option.second); },
               flags[index].target);
  }
  return settings;
}

/// All that one command made and said. It needs no file afterwards.
class CommandAnswer {
 public:
  CommandAnswer(const std::string& name, const py::dict& options)
      : settings_(settings_of(name, options)) {
    static const std::map<std::string_view, commands::CommandResult (*)(const Settings&)> kCommands{
        {"compile", commands::compile}, {"rewrite", commands::rewrite}, {"run", commands::run},
        {"check", commands::check},     {"sweep", commands::sweep},     {"rtl", commands::rtl},
        {"suggest", commands::suggest}, {"explain", commands::explain}};
    interruptibly([&] {
      std::mutex mutex;
      const auto channel = [&](const char* kind) {
        return [&, kind](std::string_view text) {
          const std::lock_guard lock(mutex);
          messages_.emplace_back(kind, text);
        };
      };
      Settings talking = settings_;
      talking.console = {.err = channel("trace"),
                         .note = channel("note"),
                         .warning = channel("warning"),
                         .error = channel("error")};
      commands::CommandResult result = kCommands.at(name)(talking);
      report_ = result.report.json();
      module_ = std::move(result.module);
      if (module_.functions.size() != 1) return;
      program_ = program_of(module_.functions[0]);
      array_ = commands::read_array_for(settings_, *program_);
    });
  }

  py::object report() const { return decoded(report_); }
  py::object text() const { return decoded(to_text(module_)); }

  py::list messages() const {
    py::list all;
    for (const auto& [kind, text] : messages_) all.append(py::make_tuple(kind, decoded(text)));
    return all;
  }

  /// The report of `graft run --args`, and the width of each argument's numbers.
  std::pair<std::string, std::vector<unsigned>> run(const std::string& arguments) const {
    return interruptibly([&] {
      const Program program = only_program();
      const Outcome outcome = graft::run(
          program, *array_, parse_arguments({"arguments", arguments}), settings_.step_limit);
      std::vector<unsigned> widths;
      for (const Argument& argument : outcome.arguments) widths.push_back(argument.type.width());
      return std::pair(commands::run_report(module_.functions[0], program, *array_, outcome).json(),
                       widths);
    });
  }

  py::object page() const {
    return decoded(interruptibly([&] {
      Program program = only_program();
      return commands::picture(settings_, program, *array_, "html");
    }));
  }

 private:
  Program only_program() const {
    if (!program_) throw Error("the file has several functions; choose one with function=NAME");
    Program program = *program_;
    settle_on_array(program, *array_);
    return program;
  }

  Settings settings_;
  std::string report_;
  std::vector<std::pair<std::string, std::string>> messages_;  // each after its kind
  Module module_;
  std::optional<Program> program_;
  std::optional<Array> array_;
};

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.attr("version") = GRAFT_VERSION;
  py::register_local_exception_translator(raise_in_python);
  py::class_<CommandAnswer>(module, "Answer")
      .def(py::init<const std::string&, const py::dict&>())
      .def("report", &CommandAnswer::report)
      .def("messages", &CommandAnswer::messages)
      .def("text", &CommandAnswer::text)
      .def("run", &CommandAnswer::run)
      .def("page", &CommandAnswer::page);
}

}  // namespace graft::python
