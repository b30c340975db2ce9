#include "frontend/native.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <nlohmann/json.hpp>

#include "engine/graph/expand.h"
#include "frontend/llvm/image.h"
#include "frontend/tools.h"
#include "interp/memory.h"
#include "support/error.h"

namespace graft::frontend {
namespace {

constexpr uint64_t kGapBytes = 64;       // between arrays, so that the end of one is in no other
constexpr size_t kMaxOpCalls = 100'000;  // in one run; each takes two switches between processes
// The source may take more branches than its graph fires ops, since the optimiser drops some. If it
// takes this many, it is in a loop that was dropped whole.
constexpr uint64_t kLeastFuel = 2'000'000;
constexpr uint64_t kFuelPerFiring = 256;
constexpr char kOtherFill = '\xa5';

/// The arrays of a run, side by side as the harness maps them.
class Image {
 public:
  /// Arguments start `padding` bytes after what the harness has fixed.
  Image(Memory& memory, const Graph& graph, const Harness& harness, uint64_t padding)
      : memory_(memory) {
    bytes.resize(harness.fixed_bytes + padding);
    for (size_t array = 0; array < memory.array_count(); ++array) {
      const size_t global = array - graph.arguments.size();
      if (global >= graph.globals.size()) {
        starts_[array] = bytes.size();
        bytes.resize(((bytes.size() + memory.bytes(array).size()) / kGapBytes + 2) * kGapBytes);
      } else if (harness.global_offsets.contains(global)) {
        starts_[array] = harness.global_offsets.at(global);
        if (graph.globals[global].element.width() == 64) wide_globals_.push_back(array);
      }
    }
    for (const auto& [array, start] : starts_)
      std::ranges::copy(memory.bytes(array), bytes.data() + start);
    for_each_pointer([&](uint64_t at) { put(at, native_address(word_at(at)), 8); });
  }

  /// Copies the arrays back, after `bytes` has been replaced.
  void restore() {
    for_each_pointer([&](uint64_t at) {
      const std::optional<Word> address = own_address(word_at(at));
      if (!address) throw NotNative("it leaves the address of a global or a local in an argument");
      put(at, *address, 8);
    });
    // A global's type does not say whether it holds addresses.
    for (const size_t array : wide_globals_) {
      for (uint64_t at = starts_[array]; at < starts_[array] + memory_.bytes(array).size();
           at += 8) {
        if (word_at(at) != 0) put(at, own_address(word_at(at)).value_or(word_at(at)), 8);
      }
    }
    for (const auto& [array, start] : starts_)
      std::copy_n(bytes.data() + start, memory_.bytes(array).size(), memory_.bytes(array).begin());
  }

  Word word_at(uint64_t offset) const {
    Word word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    return word;
  }
  void put(uint64_t offset, Word word, size_t size) { std::memcpy(&bytes[offset], &word, size); }

  Word native_address(Word address) const {
    if (address == kNull) return 0;
    if (!starts_.contains(array_of(address))) throw NotNative("the run points into a static array");
    return static_cast<Word>(kImageAddress + starts_.at(array_of(address))) + offset_of(address);
  }

  std::optional<Word> own_address(Word native) const {
    if (native == 0) return kNull;
    const uint64_t offset = static_cast<uint64_t>(native) - kImageAddress;
    for (const auto& [array, start] : starts_) {
      if (offset - start + kGapBytes / 2 < memory_.bytes(array).size() + kGapBytes)
        return address_of(array) + static_cast<Word>(offset - start);
    }
    return std::nullopt;
  }

  std::string bytes;

 private:
  template <typename Visit>
  void for_each_pointer(Visit visit) {
    for (const auto& [array, start] : starts_) {
      for (const uint64_t offset : memory_.pointer_offsets(array)) visit(start + offset);
    }
  }

  Memory& memory_;
  std::map<size_t, uint64_t> starts_;  // of the arrays that lie in the image
  std::vector<size_t> wide_globals_;
};

std::string first_error(const std::string& errors) {
  const size_t at = errors.find("error: ");
  const size_t start = at == std::string::npos ? 0 : at + 7;
  return errors.substr(start, errors.find('\n', start) - start);
}

/// A function that computes an op which the kernel calls.
Graph graph_of_op(const nlohmann::json& called, const std::shared_ptr<const OpTable>& ops) {
  const Op op = ops->find(called["name"].get<std::string>()).value();
  const OpInfo& info = (*ops)[op];
  Graph one(ops);
  one.form = Form::control_flow;
  const auto number_type = [&](const std::string& text) {
    const Type type = text.empty() ? Type() : Type::parse(text);
    if (info.is_pure() && !info.stateful && info.results == 1 && type.is_number()) return type;
    throw NotNative(fmt::format("the op {} is more than a function of numbers", info.name));
  };
  one.result = number_type(called["result"]);
  std::vector<Value> operands;
  for (const nlohmann::json& type : called["operands"]) {
    one.arguments.push_back(number_type(type));
    operands.push_back(one.argument(static_cast<uint32_t>(operands.size())));
  }
  if (!info.takes(operands.size()))
    throw NotNative(fmt::format("it calls {} with other operands", info.name));
  const Type type = OpTypes(*ops, op, one.arguments, {&one.result, 1}).result(0);
  one.add(Op::block, {}, {});
  const Value result = one.add(op, type, operands);
  one.add(Op::return_, {}, {type == one.result ? result : one.add(Op::zext, one.result, {result})});
  return one;
}

}  // namespace

NativeKernel::NativeKernel(const NativeCode& code, const Graph& graph)
    : graph_(graph), interpreter_(graph), harness_(code, graph) {
  const std::optional<std::string> clang = find_clang();
  if (!clang) throw NotNative(clang_package() + " is not installed");
  // Optimisers turn pow(x, 2) into x * x, and fold calls, which can change the last bit.
  const Command command = Command{*clang, "-w", "-x", "ir", "-", "-o", folder_.path() / "kernel"} +
                          (harness_.calls_library ? Command{"-O1", "-lm"} : Command{"-O0", "-lm"});
  const ToolResult result = run_tool(command, harness_.llvm_ir);
  if (!result.succeeded) throw NotNative("clang cannot build it: " + first_error(result.errors));
}

void NativeKernel::serve_ops(int socket) const {
  std::deque<Interpreter> interpreters;
  size_t most_operands = 0;
  for (const Graph& op : harness_.ops) {
    interpreters.emplace_back(op);
    most_operands = std::max(most_operands, op.arguments.size());
  }
  std::vector<uint64_t> words(most_operands + 1);
  for (size_t calls = 0; calls < kMaxOpCalls; ++calls) {
    if (recv(socket, words.data(), words.size() * 8, 0) <= 0 || words[0] >= interpreters.size())
      return;
    const Graph& op = harness_.ops[words[0]];
    Arguments operands;
    for (const Type type : op.arguments) {
      operands.push_back({false, {decode(wrap(words[operands.size() + 1], type.width()), type)}});
    }
    Word result = 0;
    try {
      const std::optional<Number> number = interpreters[words[0]].run(operands).returned;
      result = encode(number.value_or(Number()), op.result).value_or(0);
    } catch (const Error&) {
      return;
    }
    send(socket, &result, sizeof result, MSG_NOSIGNAL);
  }
}

NativeKernel::Result NativeKernel::run(const Arguments& arguments, const Outcome& imported,
                                       Conditions conditions) const {
  const bool is_usual = conditions == Conditions::usual;
  Memory memory(interpreter_.program(), arguments);
  for (const Argument& given : arguments) {
    if (given.is_global() && !harness_.global_offsets.contains(memory.global_named(given.name)))
      throw NotNative("the run sets a static variable");
  }
  Image image(memory, graph_, harness_, (is_usual ? 1 : 1025) * kGapBytes);
  image.put(kFuelSlot * kSlotBytes,
            static_cast<Word>(kLeastFuel + kFuelPerFiring * imported.firings), 8);
  image.bytes[kFillSlot * kSlotBytes] = is_usual ? '\0' : kOtherFill;
  for (uint32_t a = 0; a < graph_.arguments.size(); ++a) {
    const Type type = graph_.arguments[a];
    const Word word = memory.value_of(Immediate::of_argument(type, a));
    const auto bits = static_cast<Word>(zero_extend(static_cast<uint64_t>(word), type.width()));
    image.put(harness_.argument_offsets[a], type.is_address() ? image.native_address(word) : bits,
              stride_of(type));
  }

  std::function<void(int)> serve;
  if (!harness_.ops.empty()) serve = [this](int socket) { serve_ops(socket); };
  ToolResult process;
  try {
    process = run_tool({folder_.path() / "kernel"}, image.bytes, serve);
  } catch (const Error& error) {
    throw NotNative(error.what());
  }
  if (!process.succeeded || process.output.size() != image.bytes.size())
    throw NotNative("the native code stopped, or ran far longer than the graph");
  image.bytes = std::move(process.output);
  image.restore();

  Result result{.is_undefined = image.bytes[kUndefinedSlot * kSlotBytes] != 0};
  result.is_undefined |=
      harness_.hides_restrictions && std::ranges::any_of(arguments, &Argument::is_overlapping);
  Outcome& outcome = result.outcome;
  memory.report(outcome);
  for (size_t a = 0; a < outcome.arguments.size(); ++a) {
    if (harness_.is_by_value[a]) outcome.arguments[a] = imported.arguments[a];
  }
  for (size_t global = 0; global < outcome.globals.size(); ++global) {
    if (!harness_.global_offsets.contains(global))
      outcome.globals[global] = imported.globals[global];
  }
  const Type type = outcome.returned_type = graph_.result;
  const Word word = image.word_at(kResultSlot * kSlotBytes);
  if (type.is_address()) {
    const std::optional<Word> address = image.own_address(word);
    outcome.returned = address ? Number::of_integer(offset_of(*address) / memory.stride(*address))
                               : imported.returned;
  } else if (!type.is_none()) {
    outcome.returned = decode(wrap(static_cast<uint64_t>(word), type.width()), type);
  }
  return result;
}

Harness::Harness(const NativeCode& code, const Graph& graph) {
  Command command = Command{"native", "symbol=" + code.symbol} + callable_functions(*graph.ops);
  // The optimiser may split or shrink the globals that the caller cannot see.
  for (const Global& global : graph.globals) {
    const bool is_unique = std::ranges::count(graph.globals, global.name, &Global::name) == 1;
    if (is_unique && global.storage == Global::Storage::exported)
      command.push_back("global=" + global.name);
  }
  nlohmann::json program;
  try {
    program = ask_llvm(command, code.sources, graph.file);
  } catch (const Error& error) {
    throw NotNative(error.what());
  }
  llvm_ir = program["llvm_ir"];
  calls_library = program["calls_library"];
  hides_restrictions = program["hides_restrictions"];
  fixed_bytes = program["fixed_bytes"];
  for (const nlohmann::json& argument : program["arguments"]) {
    argument_offsets.push_back(argument["offset"]);
    is_by_value.push_back(argument["is_by_value"]);
  }
  if (argument_offsets.size() != graph.arguments.size())
    throw NotNative("it has unusual parameters");
  for (const auto& [name, offset] : program["globals"].items()) {
    const auto global = std::ranges::find(graph.globals, name, &Global::name);
    assert(global != graph.globals.end());
    global_offsets[static_cast<size_t>(global - graph.globals.begin())] = offset;
  }
  for (const nlohmann::json& called : program["ops"]) ops.push_back(graph_of_op(called, graph.ops));
}

}  // namespace graft::frontend
