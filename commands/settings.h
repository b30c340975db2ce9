// All that a command can be told. Each field stands for the flag of its name, and cli/flags.cpp
// says which commands take it.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "explore/shapes.h"
#include "frontend/input.h"
#include "interp/run.h"

namespace graft::commands {

/// Settings that do not go together, and the like. The program exits with 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Where a command talks. By default it is silent.
struct Console {
  using Channel = std::function<void(std::string_view)>;
  static void ignore(std::string_view /*text*/) {}

  Channel out = ignore;
  Channel err = ignore;  // traces, and the report if `out` has a graph
  Channel note = ignore;
  Channel warning = ignore;
  Channel error = ignore;     // the command has failed, but still has a report to give
  Channel progress = ignore;  // from any thread
  bool has_colour = false;
};

struct Settings {
  Console console;
  bool json = false;

  std::string input;
  std::vector<std::string> inputs;  // of a command that takes several
  InputOptions source;

  std::string output;  // "-" is stdout; if it is empty, nothing is written
  std::string format;
  bool netlist = false;
  uint64_t around = 0;

  std::vector<std::string> rules;
  std::string pipeline;
  bool no_default_rules = false;
  std::string require;

  std::string arch;
  std::string latency;
  std::string width;
  std::vector<std::string> sizes;
  bool area = false;
  std::vector<std::string> liberty;

  std::string form;  // --to; if it is empty, the array decides
  bool may_alias = false;
  bool no_alias = false;
  double effort = 1;
  std::string unroll;
  bool reassociate = false;
  bool trace = false;

  std::string check;
  std::string args;
  uint64_t step_limit = kDefaultStepLimit;
  bool no_native = false;

  // Of one command each.
  bool shipped = false;
  bool complete = false;
  bool rewrites = false;
  struct {
    bool rtl = false;
    std::string waveform;
  } run;
  struct {
    std::string rule;
    bool ii = false;
    std::string before;
  } explain;
  struct {
    std::vector<std::string> arguments;
    bool float_bits = false;
  } config;
  struct {
    std::vector<std::string> archs;
    std::vector<std::string> vary;
    std::vector<std::string> variants;
    std::string baseline;
    std::string expect;
    std::string plot;
    bool csv = false;
    bool no_header = false;
  } sweep;
  struct {
    uint64_t top = 5;
    uint64_t max_ops = explore::ShapeLimits().ops;
    std::string budget;
    bool remove_unused = false;
  } suggest;

  bool writes_stdout() const { return output == "-" || output == "/dev/stdout"; }
  bool wants_area() const { return area || !liberty.empty() || !sweep.plot.empty(); }
  bool wants_netlist() const { return netlist || around != 0; }
};

}  // namespace graft::commands
