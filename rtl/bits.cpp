#include "rtl/bits.h"

#include <fmt/core.h>

#include <bit>
#include <map>

#include "arch/config/configuration.h"
#include "rtl/array_writer.h"
#include "rtl/control_words.h"

namespace graft::rtl {
namespace {

class BitsWriter {
 public:
  explicit BitsWriter(const Design& design) : design_(design) {}

  std::vector<ConfigWrite> run(const Program& kernel) {
    kernel.sequencer() ? add_staged(*kernel.sequencer())
                       : add_mapped(kernel.graph(), *kernel.mapping());
    for (size_t tile = 0; tile < constants_.size(); ++tile)
      add_constants(Target::constant, tile, constants_[tile]);
    return writes_;
  }

 private:
  void add_mapped(const Graph& graph, const Mapping& mapping) {
    add_words(Target::control_word, 0, encode(design_, graph, mapping, false, constants_));
    if (design_.has_sequencer()) return add_program(single_call(design_, mapping.ii));
    add(Target::last_slot, 0, 0, fmt::format("{:x}", mapping.ii - 1));
  }

  void add_staged(const Staged& staged) {
    const Graph& function = staged.signature;
    if (!design_.has_sequencer()) {
      function.fail(kNoNode, fmt::format("the array {} has no sequencer", design_.array.name));
    }
    std::vector<int> iis;
    for (const Stage& stage : staged.stages) iis.push_back(stage.mapping.ii);
    add_program(compile_sequencer(design_, staged, iis));
    size_t first = 0;
    const bool is_resident = staged.control_words() <= design_.array.ctrl_mem_items;
    for (const Stage& stage : staged.stages) {
      add_words(is_resident ? Target::control_word : Target::store, first,
                encode(design_, stage.graph, stage.mapping, true, constants_));
      first += static_cast<size_t>(stage.mapping.ii);
    }
  }

  void add(Target target, size_t tile, size_t index, std::string digits,
           std::optional<size_t> input = {}) {
    const auto address =
        static_cast<uint32_t>(static_cast<size_t>(target) << 28 | tile << 16 | index);
    writes_.push_back({address, std::move(digits), input});
  }

  void add_words(Target target, size_t first, const ControlWords& words) {
    for (size_t tile = 0; tile < words.size(); ++tile) {
      for (size_t slot = 0; slot < words[tile].size(); ++slot) {
        add(target, tile, first + slot, words[tile][slot].hex());
      }
    }
  }

  void add_constants(Target target, size_t tile, const std::vector<Constant>& constants) {
    const auto width = static_cast<unsigned>(design_.parameters.width);
    for (size_t i = 0; i < constants.size(); ++i) {
      const auto& [number, input] = constants[i];
      add(target, tile, i, fmt::format("{:x}", zero_extend(static_cast<uint64_t>(number), width)),
          input);
    }
  }

  void add_program(const SequencerProgram& program) {
    for (size_t row = 0; row < program.rows.size(); ++row)
      add(Target::row, 0, row, program.rows[row].hex());
    add_constants(Target::sequencer_register, 0, program.constants);
  }

  const Design& design_;
  std::vector<ConfigWrite> writes_;
  ConstantTables constants_;
};

}  // namespace

void require_width(const Graph& graph, const HardwareSizes& parameters) {
  const std::optional<NodeId> wide =
      parameters.width < 64 ? config::first_wide_op(graph) : std::nullopt;
  if (!wide) return;
  graph.fail(*wide, fmt::format("{} needs 64 bits here, and the datapath has {}; compile for an "
                                "array with the capability `width: 32`, or use --width 64",
                                graph.op_name(*wide), parameters.width));
}

std::vector<ConfigWrite> config_writes(const Design& design, const Program& kernel) {
  if (kernel.kind() != Program::Kind::mapped && kernel.kind() != Program::Kind::staged) {
    kernel.graph().fail(
        kNoNode,
        kernel.graph().name + " is neither mapped nor staged; give the output of `graft compile`");
  }
  for (const Stage& stage : kernel.stages()) require_width(stage.graph, design.parameters);
  return BitsWriter(design).run(kernel);
}

std::string bits_text(const Design& design, const Program& kernel) {
  std::string text = fmt::format("array {}\n", array_fingerprint(design));
  for (const auto& [address, digits, input] : config_writes(design, kernel)) {
    text += input ? fmt::format("input {:08x} {}\n", address, *input)
                  : fmt::format("write {:08x} {}\n", address, digits);
  }
  return text;
}

size_t load_cycles(const Design& design, const Program& kernel) {
  constexpr size_t kBusCycles = 5;  // of graft_host_port
  assert(design.is_chip());
  size_t cycles = 0;
  for (const ConfigWrite& write : config_writes(design, kernel))
    cycles += kBusCycles * (1 + std::max<size_t>(1, (write.digits.size() + 7) / 8));
  return cycles;
}

std::vector<std::string> grow_to_fit(HardwareSizes& sizes, const Array& array, const OpTable& ops,
                                     const Program& kernel) {
  std::map<std::string_view, size_t> raised;
  while (true) {
    try {
      config_writes(Design(array, ops, sizes), kernel);
      break;
    } catch (const TooSmall& error) {
      const auto& [name, has, needed] = error.shortage;
      if (needed <= raised[name]) throw;
      raised[name] = std::bit_ceil(needed);
      try {
        sizes.set(fmt::format("{}={}", name, raised[name]));
      } catch (const Error&) {
        throw Error(fmt::format("{}, which is more than graft can build", error.what()));
      }
    }
  }
  std::vector<std::string> settings;
  settings.reserve(raised.size());
  for (const auto& [name, size] : raised) settings.push_back(fmt::format("{}={}", name, size));
  return settings;
}

}  // namespace graft::rtl
