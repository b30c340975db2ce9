// Reads the files that the settings name.
#pragma once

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

}  // namespace graft::commands
