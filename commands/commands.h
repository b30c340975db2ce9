// The commands, as functions; docs/commands.md describes them. Each reads its files, does its work,
// writes its output, and shows its report on the console. It throws an Error for bad input, or a
// UsageError.
#pragma once

#include "commands/report.h"
#include "commands/settings.h"
#include "driver/program.h"

namespace graft::commands {

struct CommandResult {
  Report report;
  Module module;  // what `compile`, `rewrite` and `map` made of their input
};

CommandResult compile(const Settings& settings);
CommandResult rewrite(const Settings& settings);
CommandResult map(const Settings& settings);
CommandResult run(const Settings& settings);
CommandResult config(const Settings& settings);
CommandResult rtl(const Settings& settings);
CommandResult check(const Settings& settings);
CommandResult explain(const Settings& settings);
CommandResult view(const Settings& settings);
CommandResult sweep(const Settings& settings);
CommandResult suggest(const Settings& settings);

// Parts of `run` and `view`, for a program that is in memory.
Report run_report(const Function& function, const Program& program, const Array& array,
                  const Outcome& outcome);
std::string picture(const Settings& settings, Program& program, Array array,
                    const std::string& format);

}  // namespace graft::commands
