// Writes a command's files and shows its report. No output may replace an input.
#pragma once

#include <map>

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

void write_text(const std::string& path, std::string_view text);

/// Throws an Error if a file of this name cannot be written into the folder.
void check_folder(const std::string& folder, const std::string& name);
/// Writes the text for each name, or else none.
void write_folder(const std::string& folder, const std::map<std::string, std::string>& files);

/// The graphs, or their ops near the line of --around, as statements that a rule can match.
std::string netlists(const Settings& settings, const Module& module);

}  // namespace graft::commands
