#include "rtl/alu.h"

#include <fmt/format.h>

#include <algorithm>

#include "rtl/datapath.h"

namespace graft::rtl {
namespace {

constexpr const char* kFalse = "1'b0";
constexpr std::array kFieldNames{"unit", "op", "settings", "state_index"};

void measure(Alu& alu, const Design& design) {
  const auto raise = [](int& most, int value) { most = std::max(most, value); };
  const std::optional<int> limit = design.array.capabilities.immediate_operands;
  alu.field_bits[Alu::unit] = index_bits(alu.units.size());
  for (const size_t index : alu.units) {
    const Unit& unit = design.units[index];
    raise(alu.field_bits[Alu::op], index_bits(unit.ops.size()));
    for (const Alu::Field field : {Alu::settings, Alu::state_index}) {
      if (const Port* port = unit.module.cell.input(kFieldNames[field]))
        raise(alu.field_bits[field], port->bits);
    }
    raise(alu.memory_ports, unit.memory_ports);
    for (const UnitOp& op : unit.ops) {
      // The bounds of a loop_control are attributes, which every array has.
      const bool is_limited = limit && op.op != Op::loop_control;
      raise(alu.operands, op.operands);
      raise(alu.immediates, is_limited ? std::min(op.immediates, *limit) : op.immediates);
      raise(alu.results, static_cast<int>(design.ops[op.op].results));
    }
  }
}

class AluBuilder {
 public:
  AluBuilder(const Design& design, const Alu& alu)
      : design_(design), alu_(alu), width_(design.parameters.width), datapath_(fields()) {}

  Module build(const std::string& module) {
    std::vector<std::string> names;
    for (size_t u = 0; u < alu_.units.size(); ++u) {
      const Unit& unit = design_.units[alu_.units[u]];
      names.push_back(unit.name);
      for (size_t o = 0; o < unit.ops.size(); ++o) {
        datapath_.add_mode({static_cast<int>(u), static_cast<int>(o)});
        add_op(unit.module.cell, design_.array.latencies.of(design_.ops, unit.ops[o].op));
      }
    }
    for (const auto& [name, ways] : results_) {
      std::string data;
      std::string valid;
      for (const auto& [latency, way] : ways) {
        data = data.empty() ? way : fmt::format("{0}_valid ? {0} : {1}", way, data);
        valid += fmt::format("{}{}_valid", valid.empty() ? "" : " || ", way);
      }
      outputs_.insert(
          {datapath_.define({name, width_}, data), datapath_.define({name + "_valid"}, valid)});
    }
    return datapath_.finish(module, fmt::format("The units {}.", fmt::join(names, ", ")), inputs_,
                            outputs_);
  }

 private:
  std::vector<Field> fields() const {
    Field unit{{"unit", alu_.field_bits[Alu::unit]}};
    for (size_t u = 0; u < alu_.units.size(); ++u) {
      unit.labels[static_cast<int>(u)] = "UNIT_" + design_.units[alu_.units[u]].name;
    }
    return {unit, {{"op", alu_.field_bits[Alu::op]}}};
  }

  void add_op(const Cell& unit, int latency) {
    Connections ports;
    for (Port port : unit.inputs) {
      const auto* field = std::ranges::find(kFieldNames, port.name);
      const int bits =
          field == kFieldNames.end() ? port.bits : alu_.field_bits[field - kFieldNames.begin()];
      ports.emplace_back(port.name, bits == port.bits ? port.name : slice(port.name, 0, port.bits));
      port.bits = bits;
      if (port.name != "op") add_input(port);
    }
    const std::string prefix = datapath_.use(unit, ports);
    for (const Port& port : unit.outputs) {
      const std::string wire = prefix + port.name;
      if (port.name.starts_with("result")) {
        if (port.bits > 1) add_result(port.name, wire, latency);
        continue;
      }
      outputs_.insert(port.name);
      datapath_.drive(port,
                      port.idle.empty() ? wire : fmt::format("issue ? {} : {}", wire, port.idle));
    }
  }

  void add_input(const Port& port) {
    if (std::ranges::count(inputs_, port.name, &Port::name) == 0) inputs_.push_back(port);
  }

  /// No two ops of a tile finish in one slot, so at most one way to a result is valid.
  void add_result(const std::string& name, const std::string& wire, int latency) {
    const std::string issued = fmt::format("{}_in_{}", name, latency);
    datapath_.drive({issued, width_}, wire);
    datapath_.drive({issued + "_valid", 1, kFalse}, fmt::format("issue && {}_valid", wire));
    std::string& way = results_[name][latency];
    if (!way.empty()) return;
    way = issued;
    if (latency == 1) return;
    const Cell delay{"graft_delay",
                     {{"WIDTH", std::to_string(width_)}, {"CYCLES", std::to_string(latency - 1)}},
                     {{"clk"}, {"clear"}, {"a", width_}, {"a_valid"}},
                     {{"y", width_}, {"y_valid"}}};
    way = datapath_.add(delay, {{"a", issued}, {"a_valid", issued + "_valid"}}) + 'y';
  }

  const Design& design_;
  const Alu& alu_;
  const int width_;
  Datapath datapath_;
  std::vector<Port> inputs_{{"clk"}, {"clear"}, {"issue"}};
  std::set<std::string> outputs_;
  std::map<std::string, std::map<int, std::string>> results_;  // the wire for each latency
};

}  // namespace

Alu generate_alu(const Design& design, const std::string& module,
                 const std::vector<size_t>& units) {
  Alu alu{units};
  measure(alu, design);
  alu.module = AluBuilder(design, alu).build(module);
  return alu;
}

}  // namespace graft::rtl
