#include "frontend/native.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>

#include "frontend/tools.h"
#include "interp/memory.h"

namespace graft::frontend {
namespace {

constexpr uint64_t kGapBytes = 64;       // between arrays, so that the end of one is in no other
constexpr size_t kMaxOpCalls = 100'000;  // in one run; each takes two switches between processes
constexpr char kOtherFill = '\xa5';

/// The arrays of a run, side by side as the harness maps them.
class Image {
 public:
  Image(Memory& memory, const Graph& graph, uint64_t start) : memory_(memory) {
    bytes.resize(start);
    for (size_t array = 0; array < memory.array_count(); ++array) {
      const size_t global = array - graph.arguments.size();
      const size_t size = global < graph.globals.size() ? 0 : memory.bytes(array).size();
      starts_.push_back(bytes.size());
      sizes_.push_back(size);
      bytes.append(memory.bytes(array).begin(),
                   memory.bytes(array).begin() + static_cast<ptrdiff_t>(size));
      bytes.resize((bytes.size() / kGapBytes + 2) * kGapBytes);
    }
    for_each_pointer([&](uint64_t at) { put(at, native_address(word_at(at)), 8); });
  }

  /// Copies the arrays back, after `bytes` has been replaced.
  void restore() {
    for_each_pointer([&](uint64_t at) {
      const std::optional<Word> address = own_address(word_at(at));
      if (!address) throw NotNative("it leaves the address of a global or a local in an argument");
      put(at, *address, 8);
    });
    for (size_t array = 0; array < starts_.size(); ++array) {
      std::copy_n(bytes.data() + starts_[array], sizes_[array], memory_.bytes(array).begin());
    }
  }

  Word word_at(uint64_t offset) const {
    Word word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    return word;
  }
  void put(uint64_t offset, Word word, size_t size) { std::memcpy(&bytes[offset], &word, size); }

  Word native_address(Word address) const {
    if (address == memory_.null_address()) return 0;
    return static_cast<Word>(kImageAddress + starts_.at(array_of(address))) + offset_of(address);
  }

  std::optional<Word> own_address(Word native) const {
    if (native == 0) return memory_.null_address();
    const uint64_t offset = static_cast<uint64_t>(native) - kImageAddress;
    const auto after = std::upper_bound(starts_.begin(), starts_.end(), offset + kGapBytes / 2);
    if (after == starts_.begin() || offset >= bytes.size()) return std::nullopt;
    const auto array = static_cast<size_t>(after - starts_.begin()) - 1;
    return address_of(array) + static_cast<Word>(offset - starts_[array]);
  }

  std::string bytes;

 private:
  template <typename Visit>
  void for_each_pointer(Visit visit) {
    for (size_t array = 0; array < starts_.size(); ++array) {
      for (const uint64_t offset : memory_.pointer_offsets(array)) visit(starts_[array] + offset);
    }
  }

  Memory& memory_;
  std::vector<uint64_t> starts_;
  std::vector<uint64_t> sizes_;
};

std::string first_error(const std::string& errors) {
  const size_t at = errors.find("error: ");
  const size_t start = at == std::string::npos ? 0 : at + 7;
  return errors.substr(start, errors.find('\n', start) - start);
}

}  // namespace

NativeKernel::NativeKernel(const NativeCode& code, const Graph& graph)
    : graph_(graph), interpreter_(graph), harness_(code, graph) {
  if (code.compiler.empty()) throw NotNative("clang is not on PATH");
  // Optimisers turn pow(x, 2) into x * x, and fold calls, which can change the last bit.
  const Command command =
      Command{code.compiler, "-w", "-x", "ir", "-", "-o", folder_.path() / "kernel"} +
      (harness_.calls_library ? Command{"-O1", "-lm"} : Command{"-O0", "-lm"});
  ToolResult result = run_tool(command, harness_.llvm_ir);
  if (!result.succeeded && result.errors.find("opaque-pointers") != std::string::npos) {
    result = run_tool(command + Command{"-mllvm", "-opaque-pointers"}, harness_.llvm_ir);
  }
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
  Image image(memory, graph_, harness_.slot_bytes + (is_usual ? 1 : 1025) * kGapBytes);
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
  size_t size = image.bytes.size();
  for (const size_t global : harness_.globals)
    size += memory.bytes(graph_.arguments.size() + global).size();
  if (!process.succeeded || process.output.size() != size) {
    throw NotNative(
        fmt::format("the native code stopped, or took more than {} seconds", kNativeSeconds));
  }
  size = image.bytes.size();
  image.bytes.assign(process.output, 0, size);
  image.restore();
  for (const size_t global : harness_.globals) {
    const std::span<uint8_t> bytes = memory.bytes(graph_.arguments.size() + global);
    std::copy_n(process.output.data() + size, bytes.size(), bytes.begin());
    size += bytes.size();
  }

  Result result{.is_undefined = image.bytes[kUndefinedSlot * kSlotBytes] != 0};
  Outcome& outcome = result.outcome;
  memory.report(outcome);
  for (size_t a = 0; a < arguments.size(); ++a) {
    if (harness_.is_by_value[a]) outcome.arguments[a] = imported.arguments[a];
  }
  for (size_t global = 0; global < outcome.globals.size(); ++global) {
    const bool is_seen = std::count(harness_.globals.begin(), harness_.globals.end(), global) > 0;
    if (!is_seen) outcome.globals[global] = imported.globals[global];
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

}  // namespace graft::frontend
