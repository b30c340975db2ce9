// Merges circuits of which only one is in use at a time into one module.
//
// Each circuit is a mode: one combination of values of the module's control fields. Modes share
// their cells, and a multiplexer stands wherever they give a cell's input or an output different
// sources. It looks at the fewest fields that tell those sources apart. A cell is shared only if
// its new inputs do not depend on it in any mode, so that sharing makes no combinational loop.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rtl/verilog_text.h"

namespace graft::rtl {

struct Field {
  Port port;
  std::map<int, std::string> labels;  // the names of its values, if they have any
};

class Datapath {
 public:
  explicit Datapath(std::vector<Field> fields) : fields_(std::move(fields)) {}

  /// Starts the mode in which the fields have these values.
  void add_mode(std::vector<int> values);

  /// Uses a cell in this mode, and returns the prefix that makes a wire of the name of an output.
  /// Connections to ports that the cell lacks are ignored. An input named `clk`, `clear` or
  /// `advance` that is not given is joined to the module's.
  std::string use(const Cell& cell, const Connections& inputs);
  /// The same for a cell that is in use in every mode, and so is never shared.
  std::string add(const Cell& cell, const Connections& inputs);
  /// Defines a wire for all modes, unless it exists. It may be read before it is defined.
  std::string define(const Port& wire, const std::string& expression);
  /// The same for a wire that holds the entry at `index`.
  std::string define_table(const Port& wire, const Port& index, std::vector<std::string> entries);
  /// Gives an output or a wire its source in this mode.
  void drive(const Port& port, const std::string& source);

  /// Of the fields and `inputs`, the module gets those that it reads.
  Module finish(const std::string& name, std::string_view comment, std::vector<Port> inputs,
                const std::set<std::string>& outputs) const;

 private:
  class Writer;

  struct Multiplexer {
    Port port;
    std::map<size_t, std::string> sources;  // by mode
  };
  struct Instance {
    Cell cell;
    std::string name;
    std::vector<Multiplexer> inputs;
    size_t last_mode = 0;
    std::vector<std::string> last_inputs;
    bool is_shared = true;
  };
  struct Wire {
    Port port;
    std::string expression;  // or the index of a table
    int index_bits = 0;
    std::vector<std::string> entries;
  };

  size_t mode() const { return modes_.size() - 1; }
  Instance& instance_for(const Cell& cell, const std::vector<std::string>& sources, bool shares);
  std::string connect(const Cell& cell, const Connections& inputs, bool shares);
  void note_reads(const std::string& reader, std::string_view expression);
  bool depends(std::string_view signal, const std::string& instance, std::set<std::string>& seen);

  std::vector<Field> fields_;
  std::vector<std::vector<int>> modes_;
  std::vector<Instance> instances_;
  std::vector<Wire> wires_;
  std::vector<Multiplexer> driven_;
  std::map<std::string, std::set<std::string>, std::less<>> reads_;  // of each wire and instance
};

}  // namespace graft::rtl
