#include "rtl/design.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "rtl/datapath.h"
#include "support/error.h"

namespace graft::rtl {
namespace {

/// The index of an item, which is added if it is new.
template <typename T>
size_t intern(std::vector<T>& items, const T& item) {
  const auto index = static_cast<size_t>(std::ranges::find(items, item) - items.begin());
  if (index == items.size()) items.push_back(item);
  return index;
}

/// The ops of each unit of the tile. One that needs several units is built into the last, and a
/// fused one into `mul` or `add` if it can share their logic.
std::vector<std::vector<Op>> units_of(const Design& design, const Tile& tile) {
  const OpTable& ops = design.ops;
  const auto is_too_wide = [&](Op op) {
    return is_primitive(ops, op) && operations_of(ops, op, {design.parameters.width}).empty();
  };
  std::vector<std::string> names;
  std::vector<std::vector<Op>> units;
  for (const OpInfo& info : ops) {
    const Op op = info.op;
    if (!tile.runs(info) || !design.array.offers(info)) continue;
    if (op >= Op::initial && op < Op::first_declared) continue;  // those of steering form
    if (!info.table.empty() && is_too_wide(op)) continue;
    if (std::ranges::any_of(info.body, is_too_wide, &BodyStep::op)) continue;
    const std::optional<Op> host =
        shared_primitive(ops, op, design.parameters.width, design.array.latencies);
    const bool shares = host && std::ranges::count(names, ops[*host].units.back()) != 0;
    const size_t unit = intern(names, ops[shares ? *host : op].units.back());
    units.resize(names.size());
    units[unit].push_back(op);
  }
  return units;
}

TileKind sized(TileKind kind, const Design& design) {
  const Alu& alu = design.alus[kind.alu];
  const auto sources = static_cast<size_t>(kind.sources());
  const int select_bits =
      design.array.capabilities.operand_merge ? kind.sources() : 1 + index_bits(sources);
  kind.choice_bits = std::max(select_bits, design.immediate_bits());
  kind.route_bits = index_bits(sources + static_cast<size_t>(alu.results));
  kind.word_bits = 1 + design.period_bits() + alu.instruction_bits() +
                   alu.operands * (kind.choice_bits + 1) + kind.outputs * kind.route_bits +
                   kind.files() * (7 + kind.route_bits);
  return kind;
}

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

int Alu::instruction_bits() const {
  return std::accumulate(field_bits.begin(), field_bits.end(), 0);
}

Design::Design(const Array& given, const OpTable& table, const HardwareSizes& sizes)
    : array(given), ops(table), parameters(sizes) {
  const Capabilities& can = array.capabilities;
  if (can.steering) {
    throw Error(
        fmt::format("the array {} is for placed steering form, and graft builds only arrays "
                    "that run in lock step",
                    array.name));
  }
  parameters.width = std::min(parameters.width, can.width);
  if (is_chip() && parameters.width != 32) {
    throw Error(
        fmt::format("the banks of a scratchpad have 32 bits, so graft builds {} only with "
                    "the capability `width: 32`",
                    array.name));
  }
  if (is_chip()) parameters.address_bits = address_bits_of(*array.scratchpad());
  parameters.moves = std::max(parameters.moves, parameters.results);
  if (parameters.constants == 0) parameters.constants = array.ctrl_mem_items + 4;

  std::vector<TileKind> shapes;
  int most_sources = 2;
  for (int id = 0; id < std::ssize(array.tiles); ++id) {
    if (!array.tiles[id].exists) continue;
    PlacedTile& tile = tiles.emplace_back(PlacedTile{id});
    for (int link = 0; link < std::ssize(array.links); ++link) {
      if (array.links[link].exists && array.links[link].to == id) tile.inputs.push_back(link);
      if (array.links[link].exists && array.links[link].from == id) tile.outputs.push_back(link);
    }
    shapes.push_back({0, std::max<int>(1, static_cast<int>(tile.inputs.size())),
                      std::max<int>(1, static_cast<int>(tile.outputs.size())),
                      array.tiles[id].registers});
    most_sources = std::max(most_sources, shapes.back().sources());
  }
  if (tiles.empty()) throw Error(fmt::format("the array {} has no tiles", array.name));

  // With operand merge, one operand can take all the further inputs of a phi.
  const int phi_inputs =
      std::min(most_sources, can.phi_inputs.value_or(can.operand_merge ? 2 : most_sources));
  UnitGenerator generator(ops, {parameters, array.ctrl_mem_items, phi_inputs, returned_values(),
                                can.loop_restart, converts_floats(), array.latencies});
  std::vector<std::vector<Op>> unit_ops;
  std::vector<std::vector<size_t>> alu_units;
  for (size_t t = 0; t < tiles.size(); ++t) {
    std::vector<size_t> own;
    for (const std::vector<Op>& list : units_of(*this, array.tiles[tiles[t].id])) {
      own.push_back(intern(unit_ops, list));
      if (own.back() < units.size()) continue;
      const std::string& name = ops[list[0]].units.back();
      const auto alike = std::ranges::count(units, name, &Unit::name);
      units.push_back(generator.generate(
          name, fmt::format("graft_unit{}_{}", alike == 0 ? "" : std::to_string(alike + 1), name),
          list));
      modules[units.back().module.cell.module] = units.back().module.text;
    }
    shapes[t].alu = intern(alu_units, own);
    if (shapes[t].alu == alus.size()) {
      alus.push_back(generate_alu(*this, fmt::format("graft_alu{}", alus.size()), own));
      modules[alus.back().module.cell.module] = alus.back().module.text;
    }
    tiles[t].kind = intern(kinds, sized(shapes[t], *this));
  }
  generator.add_modules(modules);
}

bool Design::converts_floats() const {
  return std::ranges::any_of(std::array{Op::fadd, Op::fmul, Op::fdiv},
                             [&](Op op) { return array.offers(ops[op]); });
}

int Design::immediate_bits() const {
  return index_bits(static_cast<size_t>(std::max(parameters.constants, arguments()))) +
         (has_sequencer() ? 2 : 1);
}

int Design::row_bits() const {
  const int name = index_bits(static_cast<size_t>(parameters.registers));
  const int pc = index_bits(static_cast<size_t>(parameters.rows));
  const int call = first_bits() + slot_bits() + parameters.arguments * name +
                   parameters.moves * (2 * name + 1) + parameters.results * (name + 1);
  return 2 + name + pc + std::max(call, static_cast<int>(kBranchTests) * (name + 1 + pc));
}

int Design::control_bits() const {
  return std::ranges::max(kinds, {}, &TileKind::word_bits).word_bits;
}

int Design::config_bits() const {
  return std::max({control_bits(), parameters.width, has_sequencer() ? row_bits() : 0});
}

int Design::memory_ports() const {
  int ports = 0;
  for (const PlacedTile& tile : tiles) ports += alu_of(tile).memory_ports;
  return ports;
}

Alu generate_alu(const Design& design, const std::string& module,
                 const std::vector<size_t>& units) {
  Alu alu{units};
  measure(alu, design);
  alu.module = AluBuilder(design, alu).build(module);
  return alu;
}

void fail_too_small(const Graph& graph, NodeId id, std::string_view what, Shortage shortage) {
  try {
    graph.fail(id, fmt::format("{}: the hardware has {}; raise that with --size {}={}", what,
                               shortage.has, shortage.name, shortage.needed));
  } catch (const Error& located) {
    throw TooSmall(located, shortage);
  }
}

}  // namespace graft::rtl
