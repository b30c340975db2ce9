#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "engine/analysis/alias_sets.h"
#include "interp/mapped_memory.h"
#include "interp/staged.h"
#include "interp/word.h"
#include "rtl/array_writer.h"
#include "rtl/bits.h"
#include "support/text.h"

namespace graft::rtl {
namespace {

std::string c_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

std::string c_type(Type type) {
  if (type.is_float()) return type.width() == 32 ? "float" : "double";
  return fmt::format("int{}_t", 8 * stride_of(type));
}

class DriverWriter {
 public:
  DriverWriter(const Graph& graph, const Bytecode& program)
      : graph_(graph), uses_(program.elements), name_(c_name(graph.name)) {}

  Connections marks() {
    for (size_t a = 0; a < graph_.arguments.size(); ++a) add_argument(a);
    for (size_t g = 0; g < graph_.globals.size(); ++g) add_global(g);
    if (graph_.result.is_address()) refuse("it returns a pointer");
    if (!graph_.result.is_none()) {
      parameters_.push_back(c_type(graph_.result) + " *result");
      result_ = fmt::format(
          "  if (status == GRAFT_OK) {{\n    const uint32_t word = graft_read(GRAFT_RESULT){};\n"
          "    memcpy(result, &word, sizeof *result);\n  }}\n",
          graph_.result.width() == 1 ? " & 1" : "");
    }
    if (parameters_.empty()) parameters_.emplace_back("void");
    const size_t inputs = std::max<size_t>(1, graph_.arguments.size() + graph_.globals.size());
    return {{"NAME", name_},
            {"INPUTS", std::to_string(inputs)},
            {"SIGNATURE", fmt::format("enum graft_status graft_run_{}({})", name_,
                                      fmt::join(parameters_, ", "))},
            {"APART", apart(inputs)},
            {"EXPORTED", exported_},
            {"GLOBALS", globals_},
            {"FILL", fill_},
            {"RESULT", result_}};
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    graph_.fail(kNoNode,
                fmt::format("graft cannot write a driver for {}, as {}", graph_.name, why));
  }

  void add_array(size_t input, const std::string& data, const std::string& length, uint64_t bytes,
                 unsigned stride, bool is_copied_back) {
    fill_ += fmt::format("  inputs[{}] = (struct input){{0, {}, {}, {}, {}, {}, {:d}, 0}};\n",
                         input, data, length, bytes, std::countr_zero(stride),
                         first_bank(graph_.first_banks, input), is_copied_back);
  }

  void add_argument(size_t a) {
    const std::string name = fmt::format("arg{}", a);
    const Type type = graph_.arguments[a];
    const auto extent = Extent::parse(a < graph_.pointees.size() ? graph_.pointees[a] : "");
    if (extent && extent->is_half()) {
      fill_ += fmt::format("  inputs[{}].word = (uint32_t)((uint64_t)arg{} >> {});\n", a,
                           extent->array, 32 * extent->dimension);
    } else if (!type.is_address()) {
      parameters_.push_back(fmt::format("{} {}", c_type(type), name));
      fill_ += type.is_float()     ? fmt::format("  memcpy(&inputs[{}].word, &{}, 4);\n", a, name)
               : type.width() == 1 ? fmt::format("  inputs[{}].word = {} ? ~0u : 0u;\n", a, name)
                                   : fmt::format("  inputs[{}].word = (uint32_t){};\n", a, name);
    } else {
      const ElementUse& use = uses_[a];
      if (use.pointee.has_pointers() || use.gets_addresses)
        refuse(fmt::format("argument {} holds pointers", a));
      const Record* record = use.pointee.records.empty() ? nullptr : use.pointee.records.data();
      const Type element = record != nullptr ? use.pointee.number_type() : use.narrowest();
      const unsigned narrowest = use.types.empty() ? 1 : stride_of(use.narrowest());
      const unsigned stride =
          record != nullptr && record->cell_size() != 0 ? record->cell_size() : narrowest;
      parameters_.push_back(fmt::format("{}{} *{}", use.is_written ? "" : "const ",
                                        element.is_none() ? "void" : c_type(element), name));
      parameters_.push_back(fmt::format("size_t {}_length", name));
      add_array(a, name, name + "_length", record != nullptr ? record->size : stride, stride,
                use.is_written);
    }
  }

  /// The host holds it between runs. One that is never copied back starts anew in each.
  void add_global(size_t g) {
    const Global& global = graph_.globals[g];
    const size_t input = graph_.arguments.size() + g;
    if (uses_[input].gets_addresses) refuse(global.name + " holds pointers");
    const unsigned bytes = stride_of(global.element);
    const bool is_result = global.name == kResultArray;
    const bool is_exported = global.storage == Global::Storage::exported && !is_result;
    const bool lasts =
        is_result || (global.storage != Global::Storage::local && uses_[input].is_written);
    const std::string name = fmt::format("graft_{}_{}_{}", name_, g, c_name(global.name));
    const std::string declared =
        fmt::format("uint{}_t {}[{}]", 8 * bytes, name, std::max<uint64_t>(global.count, 1));
    std::string values;
    for (const uint64_t bits : global.initial) {
      const auto word = static_cast<uint64_t>(number_word(global.element, bits));
      values += fmt::format("{:#x}u, ", zero_extend(word, global.element.width()));
    }
    globals_ += wrapped(fmt::format("{}{} = {{{}}};", is_exported ? "" : "static ", declared,
                                    values.empty() ? "0" : values),
                        "    ") +
                '\n';
    if (is_exported)
      exported_ +=
          fmt::format("/* The bits of a global of the kernel. */\nextern {};\n\n", declared);
    add_array(input, name, std::to_string(global.count), bytes, bytes, lasts);
    if (!is_result) return;
    parameters_.emplace_back("void *result");
    result_ = fmt::format("  if (status == GRAFT_OK) memcpy(result, {0}, sizeof {0});\n", name);
  }

  std::string apart(size_t inputs) const {
    std::string rows;
    for (size_t a = 0; a < inputs; ++a) {
      std::string row;
      for (size_t b = 0; b < a; ++b)
        row +=
            (uses_[a].is_written || uses_[b].is_written) && !can_overlap(graph_, b, a) ? '1' : '0';
      rows += fmt::format("    \"{}\",\n", row);
    }
    return rows;
  }

  const Graph& graph_;
  const std::vector<ElementUse>& uses_;
  const std::string name_;
  std::vector<std::string> parameters_;
  std::string exported_;
  std::string globals_;
  std::string fill_;
  std::string result_;
};

}  // namespace

HostDriver host_driver(const Design& design, const Program& kernel,
                       const std::string& header_name) {
  if (!design.is_chip()) {
    throw Error(
        fmt::format("a driver is for a chip, and the array {} has no scratchpad; try --arch edge",
                    design.array.name));
  }
  if (header_name.find_first_of("\"\\\n") != std::string::npos)
    throw Error("C cannot include a header whose name has a quote, a backslash or a line break");
  std::string words;
  std::string uses;
  for (auto [address, digits, input] : config_writes(design, kernel)) {
    if (input) {
      uses += fmt::format("    {{{:#010x}, {}}},\n", address, *input);
      continue;
    }
    digits.insert(0, -digits.size() % 8, '0');
    words += fmt::format("    {:#010x}, {},", address, digits.size() / 8);
    for (size_t at = 0; at < digits.size(); at += 8)
      words += fmt::format(" 0x{},", digits.substr(at, 8));
    words += '\n';
  }
  const Scratchpad& scratchpad = design.array.scratchpad().value();
  Connections marks =
      DriverWriter(kernel.graph(), ProgramInterpreter(kernel, {}).bytecode()).marks();
  marks.insert(marks.end(),
               {{"CHIP", std::string(shipped_text("graft_chip.h.in"))},
                {"BANKS", std::to_string(scratchpad.banks)},
                {"ADDRESS_BITS", std::to_string(design.parameters.address_bits)},
                {"MEMORY_BYTES", std::to_string(scratchpad.words() * Scratchpad::kWordBytes)},
                {"FINGERPRINT", array_fingerprint(design)},
                {"OWNER", text_hash(words + uses).substr(0, 7) + '1'},
                {"CONFIGURATION", words},
                {"USES", uses},
                {"HEADER", header_name}});
  return {filled("driver.c.in", marks), filled("driver.h.in", marks)};
}

}  // namespace graft::rtl
