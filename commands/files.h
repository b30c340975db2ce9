// Reads and writes the files that the settings name.
#pragma once

#include "commands/commands.h"
#include "commands/settings.h"
#include "driver/program.h"
#include "driver/rulebook.h"

namespace graft::commands {

/// Tells of each rule file that has only comments, as that is likely a slip.
void note_empty_rules(const Settings& settings, std::span<const std::string> names);

/// The shipped ops and those of the rule files, for a command that applies no rules.
std::shared_ptr<const OpTable> read_ops(const Settings& settings);
Rulebook read_rulebook(const Settings& settings, std::span<const std::string> more = {});

/// Gives the function what the settings say of its array arguments. All that is read passes here.
void assume_aliasing(const Settings& settings, Function& function);

/// The functions as the file has them.
Module read_input(const Settings& settings, const std::string& path,
                  std::shared_ptr<const OpTable> ops);
/// The same, but a graph in an older dialect is brought up to date, with a note.
Module read_upgraded(const Settings& settings, const std::string& path,
                     std::shared_ptr<const OpTable> ops);
/// The one function of the module. Throws an Error that asks for --function if there are several.
Function& only_function(Module& module);

/// Tells the array's notes.
Array read_array(const Settings& settings, const OpTable& ops);
/// With the capability that --width gives.
Array at_width(const Settings& settings, Array array);
/// Without --arch, the shipped array that runs the program's form.
Array read_array_for(const Settings& settings, const Program& program);

/// None without --check. With it, the module must have one function. A bare file name is first
/// looked for beside `kernel`, if that is given.
std::vector<Run> read_checks(const Settings& settings, Module& module,
                             const std::string& kernel = {});

// Writes a command's files and shows its report. No output may replace an input.

/// Prints the report as the settings ask, and hands it on.
CommandResult show(const Settings& settings, Report report);

/// Throws a UsageError if the graph and a JSON report would both go to stdout.
void require_one_stdout(const Settings& settings);

/// Writes the graphs, if there is an output, and shows what `report` gives: on stderr if stdout has
/// the graphs. The file is replaced only if the report could be shown too. Of the inputs, only the
/// graphs' own file may be replaced.
CommandResult write_graphs(const Settings& settings, Module module,
                           const std::function<Report()>& report);

/// Throws an Error if the file was read, or is source code.
void refuse_input_as_output(const std::string& path);
/// Replaces the file, unless that refuses it.
void write_text(const std::string& path, std::string_view text);

/// The graphs, or their ops near the line of --around, as statements that a rule can match.
std::string netlists(const Settings& settings, const Module& module);

}  // namespace graft::commands
