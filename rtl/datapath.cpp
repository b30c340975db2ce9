#include "rtl/datapath.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <numeric>
#include <optional>

namespace graft::rtl {

void Datapath::add_mode(std::vector<int> values) {
  assert(values.size() == fields_.size());
  modes_.push_back(std::move(values));
}

void Datapath::note_reads(const std::string& reader, std::string_view expression) {
  std::set<std::string>& read = reads_[reader];
  for (const std::string_view word : identifiers(expression)) read.emplace(word);
}

bool Datapath::depends(std::string_view signal, const std::string& instance,
                       std::set<std::string>& seen) {
  if (signal == instance) return true;
  const auto found = reads_.find(signal);
  return found != reads_.end() && seen.emplace(signal).second &&
         std::ranges::any_of(found->second,
                             [&](auto& read) { return depends(read, instance, seen); });
}

Datapath::Instance& Datapath::instance_for(const Cell& cell,
                                           const std::vector<std::string>& sources, bool shares) {
  const auto would_loop = [&](const Instance& known) {
    std::set<std::string> seen;
    for (const std::string& source : sources) {
      for (const std::string_view word : identifiers(source)) {
        if (depends(word, known.name, seen)) return true;
      }
    }
    return false;
  };
  Instance* free = nullptr;
  int count = 0;
  for (Instance& known : instances_) {
    if (known.cell.module != cell.module) continue;
    ++count;
    if (!shares || !known.is_shared || known.cell.parameters != cell.parameters) continue;
    if (known.last_mode == mode()) {
      if (known.last_inputs == sources) return known;
    } else if (free == nullptr && !would_loop(known)) {
      free = &known;
    }
  }
  if (free != nullptr) return *free;
  const std::string name = fmt::format("{}_{}", cell.module.substr(sizeof "graft"), count);
  Instance& made =
      instances_.emplace_back(Instance{.cell = cell, .name = name, .is_shared = shares});
  for (const Port& port : cell.inputs) made.inputs.push_back({port});
  for (const Port& port : cell.outputs) reads_[name + '_' + port.name].insert(name);
  return made;
}

std::string Datapath::use(const Cell& cell, const Connections& inputs) {
  return connect(cell, inputs, true);
}

std::string Datapath::add(const Cell& cell, const Connections& inputs) {
  return connect(cell, inputs, false);
}

std::string Datapath::connect(const Cell& cell, const Connections& inputs, bool shares) {
  std::vector<std::string> sources;
  for (const Port& port : cell.inputs) {
    const auto given = std::ranges::find(inputs, port.name, &Connections::value_type::first);
    const bool is_global = port.name == "clk" || port.name == "clear" || port.name == "advance";
    sources.push_back(given != inputs.end() ? given->second : is_global ? port.name : "");
  }
  Instance& used = instance_for(cell, sources, shares);
  for (size_t i = 0; i < sources.size(); ++i) {
    if (sources[i].empty()) continue;
    used.inputs[i].sources[mode()] = sources[i];
    note_reads(used.name, sources[i]);
  }
  used.last_mode = mode();
  used.last_inputs = std::move(sources);
  return used.name + '_';
}

std::string Datapath::define(const Port& wire, const std::string& expression) {
  if (!reads_.contains(wire.name)) {
    wires_.push_back({wire, expression});
    note_reads(wire.name, expression);
  }
  return wire.name;
}

std::string Datapath::define_table(const Port& wire, const Port& index,
                                   std::vector<std::string> entries) {
  if (!reads_.contains(wire.name)) {
    wires_.push_back({wire, index.name, index.bits, std::move(entries)});
    note_reads(wire.name, index.name);
  }
  return wire.name;
}

void Datapath::drive(const Port& port, const std::string& source) {
  auto found = std::ranges::find_if(driven_, [&](auto& one) { return one.port.name == port.name; });
  if (found == driven_.end()) found = driven_.insert(found, {port});
  found->sources[mode()] = source;
}

class Datapath::Writer {
 public:
  explicit Writer(const Datapath& datapath) : datapath_(datapath), fields_(datapath.fields_) {}

  Module write(const std::string& name, std::string_view comment, std::vector<Port> inputs,
               const std::set<std::string>& outputs) {
    Cell cell{name};
    for (const Instance& each : datapath_.instances_) write_instance(each);
    if (!datapath_.wires_.empty()) logic_ += '\n';
    for (const Wire& wire : datapath_.wires_) write_wire(wire);
    logic_ += '\n';
    for (const Multiplexer& driven : datapath_.driven_) {
      (outputs.contains(driven.port.name) ? cell.outputs : signals_).push_back(driven.port);
      const std::string source = select(driven, driven.port.name);
      if (source != driven.port.name) assign(driven.port.name, source);
    }
    for (const Wire& wire : datapath_.wires_) {
      (outputs.contains(wire.port.name) ? cell.outputs : signals_).push_back(wire.port);
    }
    for (size_t f = fields_.size(); f-- > 0;) inputs.insert(inputs.begin(), fields_[f].port);
    std::vector<std::string> unused;
    for (const Port& port : inputs) {
      if (!read_.contains(port.name)) continue;
      cell.inputs.push_back(port);
      if (!read_[port.name]) unused.push_back(port.name);
    }
    std::string text = wrapped(fmt::format("// {}", comment), "// ") + module_header(cell);
    for (const auto& [label, value] : labels_) text += value;
    for (const Port& signal : signals_) {
      text += declaration("  logic", signal) + ";\n";
      if (!read_[signal.name]) unused.push_back(signal.name);
    }
    text += logic_;
    if (!unused.empty()) {
      text += wrapped(fmt::format("  wire unused = &{{{}}};", fmt::join(unused, ", ")), "      ");
    }
    return {cell, text + "endmodule\n"};
  }

 private:
  using Sources = std::map<size_t, std::string>;
  using Cases = std::map<std::vector<int>, std::string>;

  /// Notes which signals the expression reads, and whether it reads all of their bits.
  const std::string& reading(const std::string& expression) {
    const bool cuts = expression.find("'(") != std::string::npos;
    for (const std::string_view word : identifiers(expression)) {
      read_[std::string(word)] |= !cuts && word.data()[word.size()] != '[';
    }
    return expression;
  }

  void assign(const std::string& name, const std::string& source) {
    logic_ += wrapped(fmt::format("  assign {} = {};", name, reading(source)), "      ");
  }

  void write_instance(const Instance& each) {
    logic_ += '\n';
    Connections ports;
    for (const Multiplexer& input : each.inputs) {
      const Port wire{each.name + '_' + input.port.name, input.port.bits};
      const std::string source = select(input, wire.name);
      if (source == wire.name) signals_.push_back(wire);
      ports.emplace_back(input.port.name, reading(source));
    }
    for (const Port& output : each.cell.outputs) {
      signals_.push_back({each.name + '_' + output.name, output.bits});
      ports.emplace_back(output.name, signals_.back().name);
    }
    logic_ += instance(each.cell, each.name, ports);
  }

  void write_wire(const Wire& wire) {
    if (wire.entries.empty()) return assign(wire.port.name, wire.expression);
    logic_ += fmt::format("  always_comb\n    case ({})\n", reading(wire.expression));
    for (size_t i = 1; i <= wire.entries.size(); ++i) {
      const size_t at = i % wire.entries.size();
      logic_ += fmt::format("      {}: {} = {};\n",
                            at == 0 ? "default" : literal(wire.index_bits, static_cast<int>(at)),
                            wire.port.name, wire.entries[at]);
    }
    logic_ += "    endcase\n";
  }

  /// The source for each combination of these fields, if they tell the sources apart.
  std::optional<Cases> cases_by(const std::vector<size_t>& fields, const Sources& sources) const {
    Cases cases;
    for (const auto& [mode, source] : sources) {
      std::vector<int> key;
      for (const size_t field : fields) key.push_back(datapath_.modes_[mode][field]);
      if (cases.try_emplace(key, source).first->second != source) return std::nullopt;
    }
    return cases;
  }

  /// Returns the one source, or else writes the multiplexer and returns `name`.
  std::string select(const Multiplexer& multiplexer, const std::string& name) {
    Sources sources = multiplexer.sources;
    const std::string& idle = multiplexer.port.idle;
    for (size_t mode = 0; !idle.empty() && mode < datapath_.modes_.size(); ++mode) {
      sources.try_emplace(mode, idle);
    }
    if (sources.empty()) return literal(multiplexer.port.bits, 0);
    std::vector<unsigned> subsets(size_t{1} << fields_.size());
    std::iota(subsets.begin(), subsets.end(), 0);
    std::ranges::stable_sort(subsets, {}, [](unsigned subset) { return std::popcount(subset); });
    for (const unsigned subset : subsets) {
      std::vector<size_t> fields;
      for (size_t f = 0; f < fields_.size(); ++f) {
        if ((subset >> f & 1) != 0) fields.push_back(f);
      }
      const std::optional<Cases> cases = cases_by(fields, sources);
      if (!cases) continue;
      if (fields.empty()) return cases->begin()->second;
      const Port& first = fields_[fields[0]].port;
      const auto is_field = [&](auto& one) {
        return one.second == literal(first.bits, one.first[0]);
      };
      if (fields.size() == 1 && std::ranges::all_of(*cases, is_field)) return first.name;
      write_cases(fields, *cases, name);
      break;
    }
    return name;
  }

  std::string label(const Field& field, int value) {
    const std::string number = literal(field.port.bits, value);
    const auto found = field.labels.find(value);
    if (found == field.labels.end()) return number;
    labels_[found->second] =
        fmt::format("  localparam [{}:0] {} = {};\n", field.port.bits - 1, found->second, number);
    return found->second;
  }

  void write_cases(const std::vector<size_t>& fields, const Cases& cases, const std::string& name) {
    std::vector<std::pair<std::string, std::vector<std::vector<int>>>> arms;
    for (const auto& [key, source] : cases) {
      auto arm = std::ranges::find(arms, source, [](const auto& one) { return one.first; });
      if (arm == arms.end()) arm = arms.insert(arm, {source, {}});
      arm->second.push_back(key);
    }
    const auto usual =
        std::ranges::max_element(arms, {}, [](auto& arm) { return arm.second.size(); });
    std::vector<std::string> parts;
    for (const size_t field : fields) parts.insert(parts.begin(), fields_[field].port.name);
    logic_ += fmt::format("  always_comb\n    case ({})\n", reading(concatenation(parts)));
    for (const auto& [source, keys] : arms) {
      if (source == usual->first) continue;
      std::vector<std::string> labels;
      for (const std::vector<int>& key : keys) {
        for (size_t i = 0; i < key.size(); ++i) {
          parts[key.size() - 1 - i] = label(fields_[fields[i]], key[i]);
        }
        labels.push_back(concatenation(parts));
      }
      logic_ +=
          wrapped(fmt::format("      {}: {} = {};", fmt::join(labels, ", "), name, reading(source)),
                  "          ");
    }
    logic_ +=
        wrapped(fmt::format("      default: {} = {};", name, reading(usual->first)), "          ");
    logic_ += "    endcase\n";
  }

  const Datapath& datapath_;
  const std::vector<Field>& fields_;
  std::vector<Port> signals_;
  std::map<std::string, std::string> labels_;  // their declarations
  std::map<std::string, bool> read_;           // whether all of the signal's bits are
  std::string logic_;
};

Module Datapath::finish(const std::string& name, std::string_view comment, std::vector<Port> inputs,
                        const std::set<std::string>& outputs) const {
  return Writer(*this).write(name, comment, std::move(inputs), outputs);
}

}  // namespace graft::rtl
