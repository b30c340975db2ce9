// Writes a command's files and shows its report. No output may replace an input.
#pragma once

#include "commands/commands.h"

namespace graft::commands {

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
