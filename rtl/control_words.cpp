#include "rtl/control_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "arch/config/configuration.h"
#include "interp/program.h"
#include "rtl/wire_domain.h"

namespace graft::rtl {
namespace {

using Place = config::Port;

/// A control word before it is packed.
struct Slot {
  struct Operand {
    uint64_t choice = 0;  // of sources, or of an immediate
    bool is_immediate = false;
  };
  struct RegisterFile {
    uint64_t read = 0;
    uint64_t write = 0;
    bool writes = false;
    uint64_t route = 0;
  };

  BitString issue;  // up to the end of the instruction
  std::vector<Operand> operands;
  std::vector<uint64_t> links;
  std::vector<RegisterFile> files;
};

uint64_t position(const std::vector<int>& items, int item) {
  const auto found = std::ranges::find(items, item);
  assert(found != items.end());
  return static_cast<uint64_t>(found - items.begin());
}

/// What the tiles of one graph share.
struct Context {
  const Design& design;
  const Graph& graph;
  const Bytecode program;
  int ii;
  bool is_stage;
  std::vector<NodeId> first_step;  // of each node, in the program
};

class TileEncoder {
 public:
  TileEncoder(const Context& context, const PlacedTile& tile, std::vector<Constant>& constants)
      : context_(context),
        design_(context.design),
        graph_(context.graph),
        program_(context.program),
        tile_(tile),
        kind_(design_.kinds[tile.kind]),
        alu_(design_.alu_of(tile)),
        constants_(constants),
        states_(alu_.units.size()) {
    Slot idle;
    idle.operands.resize(static_cast<size_t>(alu_.operands));
    idle.links.resize(static_cast<size_t>(kind_.outputs));
    idle.files.resize(static_cast<size_t>(kind_.files()));
    slots_.assign(static_cast<size_t>(context.ii), idle);
  }

  void add(const config::Move& move) { write(move.time, move.to, read(move.time, move.from)); }

  void add(const config::Instruction& instruction) {
    node_ = instruction.node;
    if (instruction.latency != design_.array.latencies.of(design_.ops, graph_[node_].op)) {
      fail(fmt::format(
          "its attribute says that it takes {} cycles, but its unit takes {}; give "
          "that latency with --latency",
          instruction.latency, design_.array.latencies.of(design_.ops, graph_[node_].op)));
    }
    const int period = instruction.time / context_.ii;
    if (period >= design_.parameters.periods) {
      fail("it starts after too many periods",
           {"periods", design_.parameters.periods, static_cast<size_t>(period) + 1});
    }
    check_types();
    BitString& issue = slot(instruction.time).issue;
    issue.add(1, 1);
    issue.add(static_cast<uint64_t>(period), design_.period_bits());
    add_operands(instruction, add_instruction(issue));
    for (size_t r = 0; r < instruction.results.size(); ++r) {
      for (const Place& to : instruction.results[r]) {
        write(instruction.time + instruction.latency - 1, to,
              static_cast<uint64_t>(kind_.sources()) + r);
      }
    }
  }

  std::vector<BitString> pack() const {
    std::vector<BitString> words;
    for (const Slot& slot : slots_) {
      BitString& word = words.emplace_back(slot.issue);
      word.fill_to(1 + design_.period_bits() + alu_.instruction_bits());
      for (const Slot::Operand& operand : slot.operands) {
        word.add(operand.choice, kind_.choice_bits);
        word.add(operand.is_immediate, 1);
      }
      for (const uint64_t route : slot.links) word.add(route, kind_.route_bits);
      for (const Slot::RegisterFile& file : slot.files) {
        word.add(file.read, 3);
        word.add(file.write, 3);
        word.add(file.writes, 1);
        word.add(file.route, kind_.route_bits);
      }
      assert(word.size() == kind_.word_bits);
    }
    return words;
  }

 private:
  Slot& slot(int time) { return slots_[static_cast<size_t>(time % context_.ii)]; }
  NodeId step(uint32_t index) const { return context_.first_step[node_] + index; }

  std::string misfit(std::string_view why) const {
    return fmt::format("{} does not fit the Verilog of {}: {}", graph_.op_name(node_),
                       design_.array.name, why);
  }
  [[noreturn]] void fail(std::string_view why) const { graph_.fail(node_, misfit(why)); }
  [[noreturn]] void fail(std::string_view why, Shortage shortage) const {
    fail_too_small(graph_, node_, misfit(why), shortage);
  }

  /// The number of the source that has the place's value at this time.
  uint64_t read(int time, const Place& from) {
    if (from.kind == Place::Kind::link) return position(tile_.inputs, from.index);
    const int file = from.index / kRegistersPerFile;
    slot(time).files[file].read = static_cast<uint64_t>(from.index % kRegistersPerFile);
    return static_cast<uint64_t>(kind_.inputs + file);
  }

  void write(int time, const Place& to, uint64_t route) {
    if (to.kind == Place::Kind::link) {
      slot(time).links[position(tile_.outputs, to.index)] = route;
      return;
    }
    Slot::RegisterFile& file = slot(time).files[to.index / kRegistersPerFile];
    file = {file.read, static_cast<uint64_t>(to.index % kRegistersPerFile), true, route};
  }

  void check_types() const {
    for (NodeId id = step(0); id < program_.size() && program_.origin(id) == node_; ++id) {
      const Type type = program_.graph[id].type;
      if (program_.graph[id].op == Op::cast && !design_.converts_floats() &&
          type.is_float() != program_.graph.type(program_.graph.operand(id, 0)).is_float()) {
        fail("an array without a unit for floats has no converters");
      }
      if (!size_of(type.width()) ||
          (type.is_float() && std::cmp_greater(type.width(), design_.parameters.width))) {
        fail(fmt::format("a datapath of {} bits has no {}", design_.parameters.width, type.text()));
      }
    }
  }

  const UnitOp& add_instruction(BitString& word) {
    for (size_t u = 0; u < alu_.units.size(); ++u) {
      const Unit& unit = design_.units[alu_.units[u]];
      const auto op = std::ranges::find(unit.ops, graph_[node_].op, &UnitOp::op);
      if (op == unit.ops.end()) continue;
      word.add(u, alu_.field_bits[Alu::unit]);
      word.add(static_cast<uint64_t>(op - unit.ops.begin()), alu_.field_bits[Alu::op]);
      const int end = word.size() + alu_.field_bits[Alu::settings];
      for (const Setting& setting : op->settings) {
        const uint64_t value = value_of(setting);
        if (setting.kind == Setting::Kind::stride && value >> setting.bits != 0) {
          fail("its elements are too large",
               {"stride_bits", setting.bits, static_cast<size_t>(std::bit_width(value))});
        } else if (!setting.built) {
          word.add(value, setting.bits);
        } else if (std::cmp_not_equal(value, *setting.built)) {
          fail("its unit is built for other types");
        }
      }
      word.fill_to(end);
      if (op->has_state && ++states_[u] > unit.states) {
        fail("too many ops with state share its unit",
             {"states", unit.states, static_cast<size_t>(states_[u])});
      }
      word.add(op->has_state ? static_cast<uint64_t>(states_[u] - 1) : 0,
               alu_.field_bits[Alu::state_index]);
      return *op;
    }
    fail("its tile has no unit for it");
  }

  uint64_t value_of(const Setting& setting) const {
    const NodeId id = step(setting.step);
    const Instruction& instruction = program_.code[id];
    const auto size = [&](unsigned width) {
      if (!size_of(width)) fail(fmt::format("the datapath has no i{}", width));
      return static_cast<uint64_t>(*size_of(width));
    };
    const auto address_bits = static_cast<unsigned>(design_.parameters.address_bits);
    switch (setting.kind) {
      case Setting::Kind::size:
        return size(instruction.width);
      case Setting::Kind::input_size:
        return size(instruction.input_width);
      case Setting::Kind::variant:
        return instruction.variant;
      case Setting::Kind::is_float:
        return program_.graph[id].type.is_float();
      case Setting::Kind::runs_once:
        return program_.graph[id].runs_once;
      case Setting::Kind::stride:
        return zero_extend(instruction.detail, address_bits);
      default:
        return zero_extend(extent(instruction, setting.dimension), address_bits);
    }
  }

  uint64_t extent(const Instruction& access, uint32_t dimension) const {
    const uint32_t indices = access.count - (is_store(access.op) ? 2U : 1U);
    if (dimension >= indices) return 1;
    const std::vector<int64_t> none;
    const std::vector<int64_t>& shape =
        access.detail == 0 ? none : program_.shapes[access.detail - 1];
    if (dimension >= shape.size() || shape[dimension] < 0) {
      fail(fmt::format("its type does not give the size of dimension {}", dimension));
    }
    return static_cast<uint64_t>(shape[dimension]);
  }

  void add_operands(const config::Instruction& instruction, const UnitOp& op) {
    std::vector<Slot::Operand>& lanes = slot(instruction.time).operands;
    const bool merges = design_.array.capabilities.operand_merge;
    int count = 0;
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      if (graph_.info(node_).slot(i).sort == Sort::attribute) continue;
      const int lane = is_phi(op.op) && merges ? std::min(count, op.operands - 1) : count;
      if (lane >= op.operands) fail_operands(op, instruction.operands.size());
      const config::Operand& operand = instruction.operands[i];
      if (operand.immediate) set_immediate(lanes[lane], lane, typed(operand.immediate, count));
      for (const Place& from : operand.ports) {
        const uint64_t source = read(instruction.time, from);
        if (source >= 64) fail("its tile has more than 64 links and register files");
        lanes[lane].choice |= merges ? uint64_t{1} << source : source << 1 | 1;
      }
      ++count;
    }
    // The operands that a node leaves out are invalid for a phi, and otherwise zero.
    for (; count < op.operands && !is_phi(op.op); ++count) {
      lanes[count].is_immediate = true;
      if (count < alu_.immediates) set_immediate(lanes[count], count, Immediate::of_boolean(false));
    }
  }

  [[noreturn]] void fail_operands(const UnitOp& op, size_t operands) const {
    const HardwareSizes& sizes = design_.parameters;
    if (op.op == Op::return_value && design_.has_sequencer()) {
      fail("it has too many results", {"results", sizes.results, operands});
    }
    if (is_phi(op.op) || is_return(op.op)) fail(fmt::format("it has {} operands", operands));
    fail("it has too many indices",
         {"indices", sizes.indices, operands - graph_.info(node_).min_operands()});
  }

  /// A folded number has the type of the operands beside it.
  Immediate typed(Value immediate, int operand) const {
    if (!graph_.info(node_).body.empty()) return graph_.immediate(immediate);
    return program_.immediates[program_.inputs(step(0))[operand] - program_.code.size()];
  }

  void set_immediate(Slot::Operand& operand, int lane, const Immediate& immediate) {
    if (lane >= alu_.immediates) fail(fmt::format("operand {} cannot be an immediate", lane));
    operand.is_immediate = true;
    const uint64_t is_number = uint64_t{1} << (design_.immediate_bits() - 1);
    if (context_.is_stage && immediate.kind == Immediate::Kind::argument) {
      operand.choice = is_number / 2 | immediate.bits;
      return;
    }
    const Constant constant = Constant::of(immediate, graph_);
    if (!constant.input && static_cast<uint64_t>(constant.number) < is_number) {
      operand.choice = is_number | static_cast<uint64_t>(constant.number);
      return;
    }
    operand.choice =
        static_cast<uint64_t>(std::ranges::find(constants_, constant) - constants_.begin());
    if (operand.choice == constants_.size()) constants_.push_back(constant);
    if (std::ssize(constants_) > design_.parameters.constants) {
      fail("its tile needs too many constants",
           {"constants", design_.parameters.constants, 2 * constants_.size()});
    }
  }

  const Context& context_;
  const Design& design_;
  const Graph& graph_;
  const Bytecode& program_;
  const PlacedTile& tile_;
  const TileKind& kind_;
  const Alu& alu_;
  std::vector<Constant>& constants_;
  std::vector<int> states_;  // how many are taken, in each unit
  std::vector<Slot> slots_;
  NodeId node_ = kNoNode;  // that is being added
};

}  // namespace

Constant Constant::of(const Immediate& immediate, const Graph& function) {
  if (immediate.is_number()) return {bits_of(immediate)};
  const bool is_global = immediate.kind == Immediate::Kind::global;
  return {0, immediate.bits + (is_global ? function.arguments.size() : 0)};
}

ControlWords encode(const Design& design, const Graph& graph, const Mapping& mapping, bool is_stage,
                    ConstantTables& constants) {
  Context context{design,     graph,    Bytecode(graph),
                  mapping.ii, is_stage, std::vector<NodeId>(graph.size())};
  for (NodeId id = context.program.size(); id-- > 0;)
    context.first_step[context.program.origin(id)] = id;

  const config::Configuration configuration = config::configure(graph, mapping, design.array);
  constants.resize(design.tiles.size());
  ControlWords words;
  for (const PlacedTile& tile : design.tiles) {
    TileEncoder encoder(context, tile, constants[words.size()]);
    const auto program =
        std::ranges::find(configuration.tiles, tile.id, &config::TileProgram::tile);
    if (program != configuration.tiles.end()) {
      for (const config::Instruction& instruction : program->instructions) encoder.add(instruction);
      for (const config::Move& move : program->moves) encoder.add(move);
    }
    words.push_back(encoder.pack());
  }
  return words;
}

}  // namespace graft::rtl
