#include "frontend/places.h"

#include <fmt/core.h>

#include "support/error.h"

namespace graft::frontend {
namespace {

constexpr int kMaxLocationDepth = 64;

}  // namespace

Places::Places(mlir::Parser& in, const mlir::FunctionOutline& kernel, const Source* original)
    : in_(in), kernel_(kernel), original_(original) {
  // The first place that is found names the file, which may be a header or the C behind LLVM IR.
  if (original != nullptr) kernel_line_ = line_in(kernel.location, 0);
  if (file_.empty()) file_ = original != nullptr ? original->name : in.source().name;
}

uint32_t Places::line_of(const Instruction& instruction) {
  return original_ == nullptr ? instruction.line : line_in(instruction.location, 0);
}

/// The first line of the kernel's file in a location. Inlined code lists the callee first.
uint32_t Places::line_in(std::string_view location, int depth) {
  if (location.empty() || depth > kMaxLocationDepth) return 0;
  const mlir::Parser::Detour detour(in_, location.data());
  while (in_.next() < location.data() + location.size()) {
    uint32_t line = 0;
    if (in_.peek() == '<') {
      in_.group();
    } else if (in_.peek() == '#') {
      const std::string_view name = in_.name('#', "a location");
      const auto [entry, added] = alias_lines_.try_emplace(name);
      line = added ? line_in(in_.alias(name), depth + 1) : entry->second;
      alias_lines_[name] = line;
    } else if (in_.peek() == '"') {
      std::string file = mlir::unescape(in_.string());
      if (file == "<stdin>") file = original_->name;
      if (in_.accept(':')) line = static_cast<uint32_t>(in_.integer());
      if (line != 0 && file_.empty()) file_ = file;
      if (file != file_) line = 0;
    } else if (!in_.accept('(') && !in_.accept('[')) {
      in_.skip_token();
    }
    if (line != 0) return line;
  }
  return 0;
}

void Places::refuse(const Instruction& instruction, uint32_t nearby_line,
                    std::string_view message) {
  if (original_ == nullptr) in_.fail(instruction.name.data(), message);
  const uint32_t line = line_of(instruction);
  fail(line != 0 ? line : nearby_line != 0 ? nearby_line : kernel_line_, message);
}

void Places::refuse_kernel(std::string_view message) const {
  if (original_ == nullptr) in_.fail(kernel_.text.data(), message);
  fail(kernel_line_, message);
}

void Places::fail(uint32_t line, std::string_view message) const {
  throw Error(line == 0 ? fmt::format("{}: {}", file_, message)
                        : fmt::format("{}:{}: {}", file_, line, message));
}

}  // namespace graft::frontend
