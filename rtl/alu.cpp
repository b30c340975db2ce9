#include "rtl/alu.h"

#include <fmt/format.h>

#include <algorithm>

#include "rtl/datapath.h"

namespace graft::rtl {
namespace {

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
        add_op(unit.module.cell);
      }
    }
    // No two ops of a tile finish in one slot, so at most one unit has a valid result.
    for (const auto& [name, wires] : results_) {
      std::vector<std::string> data;
      for (const std::string& wire : wires)
        data.push_back(fmt::format("({0}_valid ? {0} : '0)", wire));
      outputs_.insert(datapath_.define({name, width_}, fmt::format("{}", fmt::join(data, " | "))));
      outputs_.insert(datapath_.define({name + "_valid"},
                                       fmt::format("{}_valid", fmt::join(wires, "_valid || "))));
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

  void add_op(const Cell& unit) {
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
        if (port.bits > 1) results_[port.name].insert(wire);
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

  const Design& design_;
  const Alu& alu_;
  const int width_;
  Datapath datapath_;
  std::vector<Port> inputs_{{"clk"}, {"clear"}, {"advance"}, {"issue"}};
  std::set<std::string> outputs_;
  std::map<std::string, std::set<std::string>> results_;  // the wire from each unit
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
