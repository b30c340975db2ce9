// The flags that several commands share, and the files that they name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "arch/mapper.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "driver/rulebook.h"
#include "driver/staged.h"
#include "engine/rewrite/rewrite.h"
#include "frontend/input.h"
#include "frontend/reference.h"
#include "interp/run.h"

namespace graft::cli {

/// --function, -I and -D.
struct SourceFlags {
  InputOptions options;

  void declare(Flags& flags);
};

/// IN, and how to read it.
struct InputFlags {
  std::string path;
  SourceFlags source;
  bool takes_staged = false;

  void declare(Flags& flags);
  /// The functions as the file has them.
  Module read(std::shared_ptr<const OpTable> ops) const;
  /// The same, but a graph in an older dialect is brought up to date, with a note.
  Module read_upgraded(std::shared_ptr<const OpTable> ops) const;
};

/// --rules.
struct RuleFlags {
  std::vector<std::string> names;

  void declare(Flags& flags, const char* help = "Learn the ops that this rule file defines");
  std::shared_ptr<const OpTable> ops() const;
};

/// --rules and --pipeline, for the commands that compile.
struct RulebookFlags : RuleFlags {
  std::string pipeline;
  bool no_default_rules = false;

  void declare(Flags& flags, const char* help = "Add this rule file to the shipped sets");
  /// Also --no-default-rules.
  void declare_all(Flags& flags, const char* help = "Add this rule file to the shipped sets");
  Rulebook load(std::span<const std::string> more = {}) const;
};

/// --trace.
struct TraceFlags {
  bool on = false;

  void declare(Flags& flags);
  /// Prints each rewrite on stderr; empty without the flag.
  std::function<void(const RewriteEvent&)> printer(const std::string& file) const;
  /// The same for the passes on loops.
  LoopTrace loop_printer(const std::string& file) const;
};

/// The one function of the module. Throws an Error that asks for --function if there are several.
Function& only_function(Module& module);

/// --arch and --latency.
struct ArrayFlags {
  std::string path;
  std::string latency;

  void declare(Flags& flags);
  void declare_latency(Flags& flags);
  /// Prints the array's notes.
  Array read(const OpTable& ops) const;
  /// Without --arch, the shipped array that runs the function's form.
  Array read_for(const Function& function) const;
};

/// --may-alias and --effort.
struct MapFlags {
  bool may_alias = false;
  double effort = 1;

  void declare(Flags& flags);
  void declare_aliasing(Flags& flags);
  /// The module, with what --may-alias says of its functions.
  Module assume(Module module) const;
  /// `progress` must outlive the options.
  MapOptions options(const Progress& progress) const;
};

/// --check and --step-limit.
struct CheckFlags {
  std::string path;
  uint64_t step_limit = kDefaultStepLimit;

  void declare(Flags& flags);
  /// None without --check. With it, the module must have one function.
  std::vector<Run> read(Module& module) const;
  /// For one of several kernels: a bare file name is first looked for beside it.
  CheckFlags beside(const std::string& kernel) const;
};

/// --unroll and --reassociate.
struct LoopFlags {
  std::string unroll;
  bool reassociate = false;

  void declare(Flags& flags);
  ProgramOptions options() const;
};

/// --no-native.
struct ReferenceFlags {
  bool no_native = false;

  void declare(Flags& flags);
  /// Completes the runs, or makes some up.
  Reference expect(const Function& input, std::vector<Run>& runs, const CheckFlags& check) const;
};

/// -o.
struct OutputFlags {
  std::string path;

  void declare(Flags& flags, const char* help);
  bool is_stdout() const { return path == "-" || path == "/dev/stdout"; }
  /// Throws a UsageError if the graph and a JSON report would both go to stdout.
  void check_usage(bool json) const;
  /// Writes files into the folder that the path names: none if one of them is an input.
  void write_folder(const std::map<std::string, std::string>& files) const;
  /// Throws an Error if a file of this name in that folder is an input.
  void check_folder(const std::string& name) const;
  /// Replaces the file by this text, unless it is an input.
  void write_text(std::string_view text) const;
  /// Writes the graphs, if there is a path, and prints what `report` gives: on stderr if stdout
  /// has the graphs. The file is replaced only if the report could be printed too. Of the inputs,
  /// only the graphs' own file may be replaced.
  void write(const Module& module, const std::function<std::string()>& report) const;
};

}  // namespace graft::cli
