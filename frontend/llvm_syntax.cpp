#include "frontend/llvm_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "frontend/ir_edits.h"

namespace graft::frontend {
namespace {

using mlir::Attribute;
using mlir::Parser;

/// In the order of the numbers that generic form gives them.
constexpr std::string_view kIntegerPredicates[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                                   "sge", "ult", "ule", "ugt", "uge"};
constexpr std::string_view kFloatPredicates[] = {"_false", "oeq", "ogt", "oge",  "olt", "ole",
                                                 "one",    "ord", "ueq", "ugt",  "uge", "ult",
                                                 "ule",    "une", "uno", "_true"};

/// The ops that are spelled `flags %a, %b flags {...} : types`.
constexpr std::string_view kPlainOps =
    " add sub mul sdiv udiv srem urem and or xor shl ashr lshr fadd fsub fmul fdiv fneg freeze "
    "select icmp fcmp sext zext trunc fpext fptrunc sitofp uitofp fptosi fptoui bitcast ptrtoint "
    "frem inttoptr load store mlir.undef mlir.poison mlir.zero mlir.addressof ";

class InstructionReader {
 public:
  explicit InstructionReader(Parser& in) : in_(in) {}

  Instruction read() {
    read_head(in_, statement_);
    now_ = {statement_.name, statement_.line};
    if (!statement_.results.empty()) now_.result = statement_.results[0].name;
    statement_.is_generic ? generic() : custom();
    now_.operands = statement_.operands;
    now_.location = in_.location();
    return std::move(now_);
  }

 private:
  [[noreturn]] void malformed() const {
    in_.fail(now_.name.data(), fmt::format("the attributes of {} do not suit it", now_.name));
  }

  void custom() {
    const std::string_view name = now_.name.substr(now_.name.starts_with("llvm.") ? 5 : 0);
    if (name == "br" || name == "cond_br") return branch();
    if (name == "switch") return switch_cases();
    if (name == "return") return read_typed_uses(in_, statement_);
    if (name == "mlir.constant") return constant();
    if (name == "getelementptr") return address();
    if (name == "alloca") return local();
    if (name == "insertvalue" || name == "extractvalue") return member();
    if (name == "insertelement" || name == "extractelement") return element();
    if (name == "shufflevector") return member();
    if (name == "call" || (name.starts_with("intr.") && in_.peek() == '(')) return call();
    if (name == "intr.expect" || kPlainOps.find(fmt::format(" {} ", name)) != kPlainOps.npos) {
      return plain();
    }
    read_unknown_custom(in_, statement_);
  }

  /// Such as `inbounds` and `overflow<nsw>`, which change no defined result.
  void skip_flags() {
    while (mlir::is_letter(in_.peek())) {
      const std::string_view flag = in_.word();
      now_.is_volatile |= flag == "volatile";
      now_.is_atomic |= flag == "atomic";
      if (in_.peek() == '<' || in_.peek() == '(') in_.group();
      in_.accept('|');
    }
  }

  void start_types() {
    in_.attributes(statement_.attributes);
    in_.expect(':');
  }

  std::string_view type_text() {
    const char* start = in_.next();
    in_.type();
    return in_.since(start);
  }

  void function_type() {
    start_types();
    in_.group();
    in_.expect("->");
    in_.type_list(statement_.result_types);
    if (!statement_.result_types.empty()) now_.type = statement_.result_types[0];
  }

  void plain() {
    if (in_.peek() == '"') now_.word = in_.string();
    if (in_.peek() == '@') now_.word = in_.symbol();
    skip_flags();
    read_uses(in_, statement_);
    skip_flags();
    start_types();
    now_.type = now_.whole = in_.type();
    while (in_.accept(',') || in_.accept("->") || in_.accept_word("to")) now_.type = in_.type();
    if (now_.name.ends_with("cmp")) now_.type = Type::boolean();
  }

  void constant() {
    in_.expect('(');
    now_.text = in_.attribute_value();
    in_.expect(')');
    start_types();
    now_.type = in_.type();
  }

  void address() {
    skip_flags();
    read_uses(in_, statement_);
    in_.expect('[');
    in_.list(']', [&] {
      if (in_.peek() != '%') return now_.numbers.push_back(in_.integer());
      now_.numbers.push_back(kDynamicIndex);
      statement_.operands.push_back(read_use(in_));
    });
    function_type();
    in_.expect(',');
    now_.text = type_text();
  }

  void local() {
    skip_flags();
    read_uses(in_, statement_);
    in_.expect("x");
    now_.text = type_text();
    function_type();
  }

  /// Generic form has what is inserted after the whole.
  void read_parts() {
    read_uses(in_, statement_);
    if (now_.name.starts_with("llvm.insert")) {
      std::reverse(statement_.operands.begin(), statement_.operands.end());
    }
    in_.expect('[');
  }

  void member() {
    read_parts();
    in_.list(']', [&] { now_.numbers.push_back(in_.integer()); });
    start_types();
    now_.type = now_.whole = in_.type();
  }

  void element() {
    read_parts();
    read_typed_uses(in_, statement_);
    in_.expect(']');
    start_types();
    now_.type = in_.type();
  }

  /// A call of "graft.llvm.intr.sqrt.f32" is the op llvm.intr.sqrt.
  void read_callee() {
    const char* start = in_.next();
    now_.word = in_.symbol();
    if (!now_.word.starts_with(kIntrinsicPrefix)) return;
    std::string_view name = in_.since(start);
    name.remove_prefix(std::min(name.find("llvm."), name.size()));
    for (size_t dot = 0; (dot = name.find('.', dot + 1)) < name.size() - 2;) {
      const bool is_type = std::string_view("ifpv").find(name[dot + 1]) != std::string_view::npos &&
                           mlir::is_digit(name[dot + 2]);
      if (is_type) name = name.substr(0, dot);
    }
    now_.name = name;
    now_.word.clear();
  }

  void call() {
    skip_flags();
    if (in_.peek() == '@') read_callee();
    const bool through_pointer = in_.peek() == '%';
    if (through_pointer) read_uses(in_, statement_);
    in_.expect('(');
    read_uses(in_, statement_);
    in_.expect(')');
    if (through_pointer) {
      read_unknown_custom(in_, statement_);
      return;
    }
    skip_flags();
    function_type();
  }

  void jump() {
    mlir::Statement passed{.name = now_.name};
    const std::string_view label = in_.name('^', "a label such as ^bb1");
    if (in_.accept('(')) {
      read_typed_uses(in_, passed);
      in_.expect(')');
    }
    now_.jumps.push_back({label, passed.operands});
  }

  void branch() {
    if (now_.name.ends_with("cond_br")) {
      statement_.operands.push_back(read_use(in_));
      skip_flags();
      in_.expect(',');
      jump();
      in_.expect(',');
    }
    jump();
    in_.attributes(statement_.attributes);
  }

  void switch_cases() {
    statement_.operands.push_back(read_use(in_));
    in_.expect(':');
    in_.type();
    in_.expect(',');
    jump();
    in_.expect('[');
    in_.list(']', [&] {
      now_.numbers.push_back(in_.number_of(Type::integer(64)).integer());
      in_.expect(':');
      jump();
    });
    in_.attributes(statement_.attributes);
  }

  void generic() {
    read_generic(in_, statement_);
    if (!statement_.result_types.empty()) now_.type = statement_.result_types[0];
    if (!statement_.operands.empty()) now_.whole = statement_.operands[0].type;
    for (const Attribute& attribute : statement_.attributes) generic_attribute(attribute);
    if (!statement_.successors.empty()) generic_jumps();
  }

  void generic_attribute(const Attribute& attribute) {
    const std::string_view name = attribute.name;
    if (name == "value" || name == "elem_type") {
      now_.text = attribute.value;
    } else if (name == "rawConstantIndices" || name == "position" || name == "mask") {
      now_.numbers = in_.integers_value(attribute);
    } else if (name == "callee" || name == "global_name") {
      const Parser::Detour detour(in_, attribute);
      read_callee();
    } else if (name == "bit") {
      now_.numbers = {in_.integer_value(attribute, 0, INT32_MAX)};
    } else if (name == "volatile_" || name == "isVolatile") {
      now_.is_volatile = attribute.value != "false";
    } else if (name == "ordering") {
      now_.is_atomic = in_.integer_value(attribute, 0, INT32_MAX) != 0;
    } else if (name == "predicate") {
      using Words = std::span<const std::string_view>;
      const Words words =
          now_.name == "llvm.icmp" ? Words(kIntegerPredicates) : Words(kFloatPredicates);
      now_.word =
          words[static_cast<size_t>(in_.integer_value(attribute, 0, std::ssize(words) - 1))];
    } else if (name == "case_values") {
      generic_cases(attribute);
    }
  }

  void generic_cases(const Attribute& attribute) {
    const Parser::Detour detour(in_, attribute);
    const auto read_case = [&] {
      now_.numbers.push_back(in_.number_of(Type::integer(64)).integer());
    };
    in_.expect("dense");
    in_.expect('<');
    in_.accept('[') ? in_.list(']', read_case) : read_case();
  }

  std::vector<int64_t> integers(std::string_view name) {
    const Attribute* found = find_attribute(statement_.attributes, name);
    return found == nullptr ? std::vector<int64_t>() : in_.integers_value(*found);
  }

  /// Moves the operands that a branch passes on into its jumps.
  void generic_jumps() {
    std::vector<mlir::Use>& operands = statement_.operands;
    std::vector<int64_t> sizes = integers("operandSegmentSizes");
    if (now_.name == "llvm.br") sizes = {0, std::ssize(operands)};
    if (now_.name == "llvm.switch" && !sizes.empty()) {
      sizes.pop_back();
      for (const int64_t size : integers("case_operand_segments")) sizes.push_back(size);
    }
    if (sizes.size() != statement_.successors.size() + 1) malformed();
    now_.jumps.resize(statement_.successors.size());
    for (size_t i = now_.jumps.size(); i-- > 0;) {
      if (sizes[i + 1] < 0 || sizes[i + 1] > std::ssize(operands)) malformed();
      const auto first = operands.end() - sizes[i + 1];
      now_.jumps[i] = {statement_.successors[i].label, {first, operands.end()}};
      operands.erase(first, operands.end());
    }
  }

  Parser& in_;
  mlir::Statement statement_;
  Instruction now_;
};

}  // namespace

std::vector<SourceBlock> read_blocks(Parser& in) {
  InstructionReader reader(in);
  std::vector<SourceBlock> blocks(1);
  while (true) {
    const char next = in.peek();
    if ((next == '}' || next == '^') && blocks.back().instructions.empty()) in.expected("an op");
    if (in.accept('}')) return blocks;
    if (next == '^') {
      blocks.push_back({read_label(in)});
    } else {
      blocks.back().instructions.push_back(reader.read());
    }
  }
}

}  // namespace graft::frontend
