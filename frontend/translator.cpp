#include "frontend/translator.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/choose.h"
#include "support/text.h"

namespace graft::frontend {
namespace {

constexpr size_t kMaxCallDepth = 64;
constexpr size_t kMaxWork = 2'000'000;  // ops and passed values, with every call inlined

bool is_terminator(std::string_view name) {
  return name == "llvm.br" || name == "llvm.cond_br" || name == "llvm.switch" ||
         name == "llvm.return" || name == "llvm.unreachable";
}

}  // namespace

Translator::Translator(mlir::Parser& in, const mlir::Outline& outline,
                       const mlir::FunctionOutline& kernel, const Imported* imported, Draft& draft)
    : in_(in),
      kernel_(kernel),
      imported_(imported),
      draft_(draft),
      pool_(draft.pool),
      places_(in, kernel, imported != nullptr ? imported->original : nullptr),
      layouts_(in),
      globals_(in, outline, layouts_) {
  for (const mlir::FunctionOutline& function : outline.functions) {
    if (function.is_llvm) functions_.emplace(function.name, &function);
  }
}

void Translator::run() {
  draft_.line = places_.kernel_line();
  const std::vector<Parts> arguments = bind_signature();
  translate(kernel_, arguments, kernel_.results.empty() ? Type() : kernel_.results[0], 0);
}

void Translator::refuse(std::string_view message) { places_.refuse(*now_, draft_.line, message); }

void Translator::translate(const mlir::FunctionOutline& function,
                           const std::vector<Parts>& arguments, Type result, BlockId exit) {
  std::vector<SourceBlock>& blocks = bodies_[&function];
  if (blocks.empty()) {
    in_.go_to(function.body);
    blocks = read_blocks(in_);
  }
  Frame frame{function, blocks, result, exit};
  Frame* const caller = std::exchange(frame_, &frame);
  const Instruction* const call = now_;
  calls_.push_back(&function);
  for (size_t i = 0; i < arguments.size(); ++i) define(function.parameters[i].name, arguments[i]);
  find_variables();
  for (const uint32_t index : order_blocks()) translate_block(index);
  calls_.pop_back();
  frame_ = caller;
  now_ = call;
}

/// Code that was not optimised keeps every variable in memory.
void Translator::find_variables() {
  std::unordered_map<std::string_view, Type> candidates;
  for (const Instruction& instruction : frame_->blocks[0].instructions) {
    if (instruction.name != "llvm.alloca" || instruction.text.empty()) continue;
    if (instruction.text.find('<') != std::string_view::npos) continue;
    const Type type = layouts_.of(instruction.text).scalar;
    if (is_supported(type)) candidates.emplace(instruction.result, type);
  }
  std::unordered_map<std::string_view, Type> types;
  for (const mlir::Parameter& parameter : frame_->function.parameters)
    types[parameter.name] = parameter.type;
  for (const SourceBlock& block : frame_->blocks) {
    for (const mlir::Use& argument : block.label.arguments) types[argument.name] = argument.type;
    for (const Instruction& instruction : block.instructions)
      types[instruction.result] = instruction.type;
    work_ += block.instructions.size();
  }
  const auto note_use = [&](const mlir::Use& use, Type accessed) {
    const auto found = candidates.find(use.name);
    if (found != candidates.end() && found->second != accessed) candidates.erase(found);
  };
  for (const SourceBlock& block : frame_->blocks) {
    for (const Instruction& instruction : block.instructions) {
      const std::vector<mlir::Use>& uses = instruction.operands;
      for (size_t i = 0; i < uses.size() && !is_hint(instruction.name); ++i) {
        const bool stores = instruction.name == "llvm.store" && i == 1;
        note_use(uses[i], instruction.name == "llvm.load" ? instruction.type
                          : stores                        ? types[uses[0].name]
                                                          : Type());
      }
      for (const Jump& jump : instruction.jumps) {
        for (const mlir::Use& use : jump.passed) note_use(use, {});
      }
    }
  }
  for (const Instruction& instruction : frame_->blocks[0].instructions) {
    const auto found = candidates.find(instruction.result);
    if (found == candidates.end()) continue;
    frame_->variables.emplace(instruction.result, frame_->held.size());
    frame_->held.push_back(draft_.zero(found->second));
  }
}

/// Starts a draft block for each source block that can be reached. In the order that is returned,
/// definitions come before their uses.
std::vector<uint32_t> Translator::order_blocks() {
  const std::vector<SourceBlock>& blocks = frame_->blocks;
  for (uint32_t i = 1; i < blocks.size(); ++i) {
    const std::string_view label = blocks[i].label.name;
    if (!frame_->labels.emplace(label, i).second) {
      in_.fail(label.data(), fmt::format("{} is defined twice", label));
    }
  }
  std::vector<std::vector<uint32_t>> successors(blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (const Jump& jump : blocks[i].instructions.back().jumps) {
      const auto found = frame_->labels.find(jump.label);
      if (found == frame_->labels.end()) {
        in_.fail(jump.label.data(), fmt::format("there is no block {} to branch to", jump.label));
      }
      successors[i].push_back(found->second);
    }
  }
  std::vector<uint32_t> order = reverse_postorder(successors);
  frame_->starts.assign(blocks.size(), draft_.current);
  for (const uint32_t index : order) {
    now_ = blocks[index].instructions.data();
    if (index == 0) continue;
    if ((work_ += frame_->held.size()) > kMaxWork) break;
    const BlockId block = frame_->starts[index] = draft_.add_block();
    for (const mlir::Use& argument : blocks[index].label.arguments) {
      work_ += add_arguments(block, argument.type).size() - 1;
    }
    for (const Value held : frame_->held) draft_.add_argument(block, pool_.type(held));
  }
  if (work_ > kMaxWork)
    refuse("with its calls inlined, the kernel is past the limit of 2,000,000 ops");
  return order;
}

void Translator::translate_block(uint32_t index) {
  const SourceBlock& block = frame_->blocks[index];
  draft_.current = frame_->starts[index];
  if (index != 0) {
    auto argument = draft_.blocks[draft_.current].arguments.begin();
    for (const mlir::Use& named : block.label.arguments) {
      const auto count = std::ssize(leaves(named.type));
      define(named.name, Parts(argument, argument + count));
      argument += count;
    }
    for (Value& held : frame_->held) held = *argument++;
  }
  for (const Instruction& instruction : block.instructions) {
    now_ = &instruction;
    if (const uint32_t line = places_.line_of(instruction); line != 0) draft_.line = line;
    const bool is_last = now_ == &block.instructions.back();
    if (!is_terminator(instruction.name)) translate_instruction();
    if (is_terminator(instruction.name) != is_last) {
      refuse("a block must end with a branch or a return, and have no other");
    }
  }
  translate_terminator();
}

Edge Translator::edge(const Jump& jump) {
  const uint32_t index = frame_->labels.at(jump.label);
  const std::vector<mlir::Use>& wanted = frame_->blocks[index].label.arguments;
  if (wanted.size() != jump.passed.size()) {
    refuse(fmt::format("{} takes {}, but is passed {}", jump.label,
                       counted(wanted.size(), "argument"), jump.passed.size()));
  }
  Edge made{frame_->starts[index]};
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Parts& passed = parts(jump.passed[i]);
    require_type(passed, wanted[i].type,
                 fmt::format("argument {} of {} is {}, but is passed {}", i, jump.label,
                             wanted[i].type.text(), pool_.type(passed[0]).text()));
    made.passed.insert(made.passed.end(), passed.begin(), passed.end());
  }
  made.passed.insert(made.passed.end(), frame_->held.begin(), frame_->held.end());
  if ((work_ += frame_->held.size()) > kMaxWork)
    refuse("the kernel is past the limit of 2,000,000 ops");
  return made;
}

bool Translator::is_dead_end(const Jump& jump) {
  return frame_->blocks[frame_->labels.at(jump.label)].instructions[0].name == "llvm.unreachable";
}

void Translator::translate_return() {
  constexpr std::string_view kOtherType = "this is not the type that the function returns";
  const bool has_value = now_->name == "llvm.return" && !frame_->result.is_none();
  if (now_->operands.size() != (has_value ? 1 : 0)) refuse(kOtherType);
  Parts result;
  if (!frame_->result.is_none()) {
    result = has_value ? parts(now_->operands[0]) : zeros(frame_->result);
    require_type(result, frame_->result, kOtherType);
  }
  if (frame_->exit != 0) return draft_.finish({}, {{frame_->exit, result}});
  // The second part of a memref is the address of its elements.
  draft_.finish(result.empty() ? Value() : result[result.size() > 1 ? 1 : 0], {});
}

void Translator::translate_terminator() {
  const std::string_view name = now_->name;
  const std::vector<Jump>& jumps = now_->jumps;
  if (name == "llvm.return" || name == "llvm.unreachable") return translate_return();
  const size_t wanted = name == "llvm.br"        ? 1
                        : name == "llvm.cond_br" ? 2
                                                 : now_->numbers.size() + 1;
  if (jumps.size() != wanted) refuse(fmt::format("{} needs {}", name, counted(wanted, "target")));
  if (name == "llvm.br") return draft_.finish({}, {edge(jumps[0])});
  if (name == "llvm.switch") return translate_switch(operand(0));
  if (!pool_.type(operand(0)).is_boolean()) refuse("the condition of a branch must be i1");
  if (is_dead_end(jumps[0]) || is_dead_end(jumps[1])) {
    return draft_.finish({}, {edge(jumps[is_dead_end(jumps[0]) ? 1 : 0])});
  }
  draft_.finish(operand(0), {edge(jumps[0]), edge(jumps[1])});
}

void Translator::translate_switch(Value selector) {
  const Type type = pool_.type(selector);
  if (!type.is_integer()) refuse("a switch needs an integer");
  const Edge otherwise = edge(now_->jumps[0]);
  std::vector<std::pair<Edge, Value>> choices;  // with the condition of each
  std::map<std::pair<BlockId, std::vector<Value>>, size_t> places;
  for (size_t i = 0; i < now_->numbers.size(); ++i) {
    const Jump& jump = now_->jumps[i + 1];
    Edge taken = edge(jump);
    if (taken == otherwise || is_dead_end(jump)) continue;
    const Value matches =
        draft_.add(Op::icmp, Type::boolean(),
                   {selector, pool_.integer(type, now_->numbers[i]), pool_.keyword("eq")});
    const auto [place, added] = places.try_emplace({taken.target, taken.passed}, choices.size());
    if (added) {
      choices.emplace_back(std::move(taken), matches);
    } else {
      Value& condition = choices[place->second].second;
      condition = draft_.add(Op::or_, Type::boolean(), {condition, matches});
    }
  }
  if (choices.empty() || !is_dead_end(now_->jumps[0])) choices.emplace_back(otherwise, Value());
  branch_among(choices);
}

/// A balanced tree of branches keeps the way to each case short. The last needs no condition.
void Translator::branch_among(std::span<const std::pair<Edge, Value>> choices) {
  if (choices.size() == 1) return draft_.finish({}, {choices[0].first});
  const auto halves = {choices.first(choices.size() / 2), choices.subspan(choices.size() / 2)};
  Value in_first_half = choices[0].second;
  for (const auto& choice : halves.begin()->subspan(1)) {
    in_first_half = draft_.add(Op::or_, Type::boolean(), {in_first_half, choice.second});
  }
  const BlockId here = draft_.current;
  std::vector<Edge> edges;
  for (const auto& half : halves) {
    edges.push_back(half.size() == 1 ? half[0].first : Edge{draft_.current = draft_.add_block()});
    if (half.size() > 1) branch_among(half);
  }
  draft_.current = here;
  draft_.finish(in_first_half, std::move(edges));
}

void Translator::translate_call() {
  if (now_->word.empty()) refuse("graft cannot compile a call through a pointer");
  const auto found = functions_.find(now_->word);
  if (found == functions_.end()) return translate_declared_call();
  const std::string name = source_name(now_->word);
  const mlir::FunctionOutline& callee = *found->second;
  if (std::find(calls_.begin(), calls_.end(), &callee) != calls_.end()) {
    refuse(fmt::format("graft cannot compile recursion: this call to {} is inside {}", name, name));
  }
  if (calls_.size() == kMaxCallDepth) refuse("calls nest deeper than the limit of 64");
  const std::string misfit = fmt::format("these are not the arguments that {} takes", name);
  if (now_->operands.size() != callee.parameters.size()) refuse(misfit);
  std::vector<Parts> arguments;
  for (const mlir::Parameter& parameter : callee.parameters) {
    Parts given = parts(now_->operands[arguments.size()]);
    require_type(given, parameter.type, misfit);
    given[0] = pass(parameter, given[0]);
    arguments.push_back(std::move(given));
  }
  const BlockId exit = draft_.add_block();
  if (!now_->type.is_none()) define(now_->result, add_arguments(exit, now_->type));
  translate(callee, arguments, now_->type, exit);
  draft_.current = exit;
}

/// A struct that is passed by value is the callee's own copy.
Value Translator::pass(const mlir::Parameter& parameter, Value argument) {
  if (parameter.attributes.empty()) return argument;
  mlir::Attributes attributes;
  in_.go_to({parameter.attributes.data()});
  in_.attributes(attributes);
  const mlir::Attribute* by_value = find_attribute(attributes, "llvm.byval");
  if (by_value == nullptr || by_value->value.empty() || !parameter.type.is_address())
    return argument;
  const uint64_t size = layouts_.of(by_value->value).size;
  const Value copy = add_array({.name = "copy", .size = size, .is_local = true});
  draft_.add(draft_.copy_op, {},
             {copy, argument, pool_.integer(kIndexType, static_cast<int64_t>(size))});
  return copy;
}

}  // namespace graft::frontend
