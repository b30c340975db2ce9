#include "frontend/harness.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/graph/expand.h"
#include "frontend/choose.h"
#include "frontend/ir_edits.h"
#include "frontend/ir_module.h"
#include "frontend/layout.h"
#include "frontend/library.h"

namespace graft::frontend {
namespace {

using Kind = Entity::Kind;
using Edited = std::optional<std::string>;

constexpr std::string_view kOwnPrefix = "@source.";  // keeps its names apart from the C library's
constexpr uint64_t kStackBytes = uint64_t{100} << 20;

// Pointers have types here, which every version of LLVM reads.
constexpr std::string_view kSupport = R"(
declare i8* @mmap(i8*, i64, i32, i32, i32, i64)
declare i64 @lseek(i32, i64, i32)
declare i64 @read(i32, i8*, i64)
declare i64 @write(i32, i8*, i64)
declare i32 @setrlimit(i32, i64*)
declare void @_exit(i32)
define internal void @graft.stop() {{
  call void @_exit(i32 1)
  unreachable
}}
define internal void @graft.limit(i32 %what, i64 %value) {{
  %soft = alloca i64, i32 2
  %hard = getelementptr i64, i64* %soft, i32 1
  store i64 %value, i64* %soft
  store i64 %value, i64* %hard
  call i32 @setrlimit(i32 %what, i64* %soft)
  ret void
}}
define internal void @graft.undefined_if(i1 %happens) {{
  %old = load i1, i1* inttoptr (i64 {undefined} to i1*)
  %new = or i1 %old, %happens
  store i1 %new, i1* inttoptr (i64 {undefined} to i1*)
  ret void
}}
define internal void @graft.branch() {{
  %fuel = load i64, i64* inttoptr (i64 {fuel} to i64*)
  %left = sub i64 %fuel, 1
  store i64 %left, i64* inttoptr (i64 {fuel} to i64*)
  %empty = icmp eq i64 %left, 0
  br i1 %empty, label %stop, label %end
stop:
  call void @graft.stop()
  unreachable
end:
  ret void
}}
define internal void @graft.fill(i8* %local, i64 %size) {{
start:
  %byte = load i8, i8* inttoptr (i64 {fill} to i8*)
  br label %test
test:
  %i = phi i64 [0, %start], [%next, %body]
  %more = icmp ult i64 %i, %size
  br i1 %more, label %body, label %end
body:
  %cell = getelementptr i8, i8* %local, i64 %i
  store i8 %byte, i8* %cell
  %next = add i64 %i, 1
  br label %test
end:
  ret void
}}
define internal void @graft.ask(i64* %words, i64 %size) {{
  %bytes = bitcast i64* %words to i8*
  call i64 @write(i32 3, i8* %bytes, i64 %size)
  %count = call i64 @read(i32 3, i8* %bytes, i64 8)
  %answered = icmp eq i64 %count, 8
  br i1 %answered, label %end, label %stop
stop:
  call void @graft.stop()
  unreachable
end:
  ret void
}}
define i32 @main() {{
  call void @graft.limit(i32 {limit_core}, i64 0)
  call void @graft.limit(i32 {limit_time}, i64 {seconds})
  call void @graft.limit(i32 {limit_stack}, i64 {stack})
  %size = call i64 @lseek(i32 0, i64 0, i32 2)
  %image = call i8* @mmap(i8* inttoptr (i64 {image} to i8*), i64 %size, i32 {access}, i32 {sharing}, i32 0, i64 0)
{call}
  call i64 @write(i32 1, i8* %image, i64 %size)
  ret i32 0
}}
)";

uint64_t slot_address(uint64_t slot) { return kImageAddress + slot * kSlotBytes; }

std::string pointer_to(std::string_view type) {
  return type == "ptr" ? "ptr" : fmt::format("{}*", type);
}

std::string typed_address(std::string_view type, uint64_t address) {
  return fmt::format("{0} inttoptr (i64 {1} to {0})", pointer_to(type), address);
}

/// None unless it is a number of graft's.
Type number_type(std::string_view text) {
  const Type type = Type::parse(text == "float" ? "f32" : text == "double" ? "f64" : text);
  return type.is_integer() || type.is_float() ? type : Type();
}

/// Puts a test before each instruction whose result LLVM leaves open for some operands. An
/// optimiser may give any result then, so a difference from the native run is no fault.
class Instrumenter {
 public:
  std::string line(std::string_view text) {
    const Tokens tokens = tokens_of(text);
    if (tokens.empty()) return "";
    if (tokens[0] == "unreachable") return "call void @graft.stop()\nunreachable";
    if (tokens[0] == "br") return fmt::format("call void @graft.branch()\n{}", text);
    if (text.find("void @llvm.lifetime.") != std::string_view::npos) return "";
    out_.clear();
    const bool has_result = tokens.size() > 3 && tokens[1] == "=";
    const TokenSpan rest = TokenSpan(tokens).subspan(has_result ? 2 : 0);
    if (has_result && rest[0] == "alloca") return fill_local(text, tokens[0], rest.subspan(1));
    if (has_token(rest.first(std::min<size_t>(rest.size(), 2)), "call")) {
      check_call(rest);
    } else if (has_result) {
      check(rest);
    }
    return out_.append(text);
  }

 private:
  template <typename... Parts>
  std::string emit(fmt::format_string<Parts...> pattern, Parts&&... parts) {
    std::string name = fmt::format("%graft.{}", next_++);
    out_ += fmt::format("{} = {}\n", name, fmt::format(pattern, std::forward<Parts>(parts)...));
    return name;
  }
  void undefined_if(std::string_view condition) {
    out_ += fmt::format("call void @graft.undefined_if(i1 {})\n", condition);
  }

  std::string fill_local(std::string_view text, std::string_view name, TokenSpan rest) {
    const std::string_view type = text_of(rest.first(after_type(rest, 0)));
    const std::string pointer = pointer_to(type);
    const std::vector<TokenSpan> parts = split_at_commas(rest);
    const bool is_counted = parts.size() > 1 && !number_type(parts[1][0]).is_none();
    const std::string end = emit("getelementptr {}, {} null, {}", type, pointer,
                                 is_counted ? text_of(parts[1]) : "i32 1");
    const std::string size = emit("ptrtoint {} {} to i64", pointer, end);
    const std::string bytes = emit("bitcast {} {} to i8*", pointer, name);
    return fmt::format("{}\n{}call void @graft.fill(i8* {}, i64 {})", text, out_, bytes, size);
  }

  void check(TokenSpan tokens) {
    const std::string_view op = tokens[0];
    const std::vector<TokenSpan> parts = split_at_commas(tokens);
    if (op == "getelementptr") return check_indices(parts);
    const TokenSpan first = parts[0];
    if ((op == "fptosi" || op == "fptoui") && first.size() == 5) {
      return check_conversion(first[1], first[2], number_type(first[4]), op == "fptosi");
    }
    // This is how clang reads a bool, whose byte may only be 0 or 1.
    if (op == "trunc" && first.size() == 5 && first[1] == "i8" && first[4] == "i1")
      return undefined_if(emit("icmp ugt i8 {}, 1", first[2]));
    if (parts.size() < 2 || first.size() < 3 || parts[1].size() != 1) return;
    const Type type = number_type(first[first.size() - 2]);
    if (!type.is_integer()) return;
    const unsigned width = type.width();
    if (op == "shl" || op == "lshr" || op == "ashr") {
      undefined_if(emit("icmp ugt i{} {}, {}", width, parts[1][0], width - 1));
    } else if (op == "add" || op == "sub" || op == "mul") {
      if (has_token(first, "nsw")) check_overflow(op, "sext", width, first.back(), parts[1][0]);
      if (has_token(first, "nuw")) check_overflow(op, "zext", width, first.back(), parts[1][0]);
    }
  }

  void check_overflow(std::string_view op, std::string_view extend, unsigned width,
                      std::string_view a, std::string_view b) {
    const unsigned wide = width <= 32 ? 64 : 128;
    const auto widened = [&](std::string_view value) {
      return emit("{} i{} {} to i{}", extend, width, value, wide);
    };
    const std::string wide_a = widened(a);
    const std::string exact = emit("{} i{} {}, {}", op, wide, wide_a, widened(b));
    const std::string wrapped = widened(emit("trunc i{} {} to i{}", wide, exact, width));
    undefined_if(emit("icmp ne i{} {}, {}", wide, exact, wrapped));
  }

  void check_conversion(std::string_view from, std::string_view value, Type to, bool is_signed) {
    if (!to.is_integer() || number_type(from).is_none()) return;
    const std::string number =
        from == "double" ? std::string(value) : emit("fpext float {} to double", value);
    const double end = std::ldexp(1.0, static_cast<int>(to.width()) - (is_signed ? 1 : 0));
    const double before_start = is_signed ? -end - 1 : -1;
    undefined_if(emit("fcmp uge double {}, 0x{:016X}", number, std::bit_cast<uint64_t>(end)));
    undefined_if(
        emit("fcmp ule double {}, 0x{:016X}", number, std::bit_cast<uint64_t>(before_start)));
  }

  /// `getelementptr [8 x i32], ptr @table, i64 0, i64 %i`: the optimiser may have folded the table.
  void check_indices(const std::vector<TokenSpan>& parts) {
    const auto open = std::find(parts[0].begin(), parts[0].end(), "[");
    if (parts.size() < 4 || parts[3].size() != 2 || parts[0].end() - open < 2 ||
        parts[0].back() != "]" || number_type(parts[3][0]).is_none()) {
      return;
    }
    undefined_if(emit("icmp uge {}, {}", text_of(parts[3]), open[1]));
  }

  void check_call(TokenSpan tokens) {
    const auto callee = std::find_if(tokens.begin(), tokens.end(), [](std::string_view token) {
      return token.starts_with("@llvm.");
    });
    const auto open = static_cast<size_t>(callee - tokens.begin()) + 1;
    if (open + 2 >= tokens.size()) return;
    const std::vector<TokenSpan> parts = split_at_commas(
        tokens.subspan(open + 1, std::max(after_group(tokens, open), open + 2) - open - 2));
    const Type type = parts.empty() ? Type() : number_type(parts[0][0]);
    if (type.is_none()) return;
    const std::string_view name = callee->substr(6, callee->find('.', 6) - 6);
    const std::string first = fmt::format("{} {}", parts[0][0], parts[0].back());
    const bool is_poison = parts.size() == 2 && parts[1].back() == "true";
    if (name == "assume") {
      undefined_if(emit("xor {}, true", first));
    } else if ((name == "ctlz" || name == "cttz") && is_poison) {
      undefined_if(emit("icmp eq {}, 0", first));
    } else if (name == "abs" && is_poison) {
      undefined_if(
          emit("icmp eq {}, {}", first, wrap(uint64_t{1} << (type.width() - 1), type.width())));
    } else if ((name == "maxnum" || name == "minnum") && parts.size() == 2) {
      // Of two zeros, either may be the result.
      const std::string is_zero = emit("fcmp oeq {}, 0.0", first);
      undefined_if(emit("and i1 {}, {}", is_zero, emit("fcmp oeq {}, {}", first, parts[1].back())));
    }
  }

  std::string out_;
  size_t next_ = 0;
};

/// graft takes undefined values for zero, and computes floats as they are written.
Edited as_graft_reads(std::string_view token) {
  if (token == "undef" || token == "poison") return "zeroinitializer";
  if (token == "\"target-cpu\"" || token == "\"target-features\"" || token == "\"tune-cpu\"") {
    return "\"ignored." + std::string(token.substr(1));
  }
  return std::nullopt;
}

std::string without_fast_math(std::string_view line) {
  if (line.find(" = ") == std::string_view::npos) return std::string(line);
  return edit_tokens(line, [](std::string_view token) {
    for (const std::string_view flag :
         {"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"}) {
      if (token == flag) return Edited("");
    }
    return Edited();
  });
}

std::string definition_of(const Entity& declaration, const Signature& signature,
                          std::string_view body) {
  std::string parameters;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const std::string_view type = signature.parameters[i].type;
    parameters += fmt::format("{}{}{}", i == 0 ? "" : ", ", type,
                              type == "..." ? "" : fmt::format(" %p{}", i));
  }
  return fmt::format("define internal {} @{}({}) {{\n{}\n}}", signature.result,
                     quoted_for_llvm(declaration.name.substr(1)), parameters, body);
}

/// The body of a function that has graft compute an op.
std::string ask_for_op(const Graph& graph, Op op, const Signature& signature,
                       std::vector<Graph>& ops) {
  const OpInfo& info = (*graph.ops)[op];
  Graph one(graph.ops);
  one.form = Form::control_flow;
  one.result = number_type(signature.result);
  if (!info.is_pure() || info.stateful || info.results != 1 || one.result.is_none()) {
    throw NotNative(fmt::format("the op {} is more than a function of numbers", info.name));
  }
  const size_t count = signature.parameters.size();
  std::string body = fmt::format("%words = alloca i64, i32 {}\nstore i64 {}, i64* %words\n",
                                 count + 1, ops.size());
  std::vector<Value> operands;
  for (size_t i = 0; i < count; ++i) {
    const std::string_view type = signature.parameters[i].type;
    if (one.arguments.emplace_back(number_type(type)).is_none()) {
      throw NotNative(fmt::format("the op {} takes more than numbers", info.name));
    }
    operands.push_back(one.argument(static_cast<uint32_t>(i)));
    body += fmt::format(
        "%w{0} = getelementptr i64, i64* %words, i32 {1}\n%t{0} = bitcast i64* %w{0} to {2}*\n"
        "store {2} %p{0}, {2}* %t{0}\n",
        i, i + 1, type);
  }
  const Type type = result_type(*graph.ops, op, one.arguments, one.result);
  one.add(Op::block, {}, {});
  const Value result = one.add(op, type, operands);
  one.add(Op::return_, {}, {type == one.result ? result : one.add(Op::zext, one.result, {result})});
  ops.push_back(std::move(one));
  return body +
         fmt::format(
             "call void @graft.ask(i64* %words, i64 {1})\n%typed = bitcast i64* %words to {0}*\n"
             "%result = load {0}, {0}* %typed\nret {0} %result",
             signature.result, 8 * (count + 1));
}

bool is_in_library(const Graph& graph, std::string_view symbol) {
  const std::optional<Op> op = op_of_function(*graph.ops, symbol);
  if (op) return is_math((*graph.ops)[*op]);
  return !intrinsic_of_function(symbol).empty();
}

/// Gives a body to what the C library is not to supply. Only a path that the graph does not have
/// can reach a function that is no op, and nothing must act outside the process then.
void define_function(Entity& declaration, const Graph& graph, std::vector<Graph>& ops) {
  const Signature signature(declaration);
  const std::string symbol = declaration.name.substr(kOwnPrefix.size());
  const std::optional<Op> op = op_of_function(*graph.ops, symbol);
  std::string body = "call void @graft.stop()\nunreachable";
  if (op) {
    body = ask_for_op(graph, *op, signature, ops);
  } else if (symbol.starts_with("llvm.fmuladd.")) {
    body = fmt::format("%product = fmul {0} %p0, %p1\n%sum = fadd {0} %product, %p2\nret {0} %sum",
                       signature.result);
  }
  declaration.text = definition_of(declaration, signature, body);
}

std::string call_of(const Entity& kernel, Harness& harness) {
  const Signature signature(kernel);
  std::string text;
  std::string arguments;
  uint64_t slot = kFirstParameterSlot;
  for (const Signature::Parameter& parameter : signature.parameters) {
    const Tokens type = tokens_of(parameter.type);
    const bool is_vector = !parameter.is_pointer() && type.size() == 5;
    const uint64_t lanes = is_vector ? std::stoull(std::string(type[1])) : 1;
    const uint64_t size = is_vector ? size_of(number_type(type[3])) : 8;
    if (lanes * size > kSlotBytes || (is_vector && number_type(type[3]).width() != 8 * size)) {
      throw NotNative("the kernel takes an unusual vector");
    }
    for (uint64_t lane = 0; lane < lanes; ++lane) {
      harness.argument_offsets.push_back(slot * kSlotBytes + lane * size);
      harness.is_by_value.push_back(has_token(parameter.attributes, "byval"));
    }
    text += fmt::format("%p{} = load {}, {}\n", slot, parameter.type,
                        typed_address(parameter.type, slot_address(slot)));
    arguments += fmt::format("{}{} {} %p{}", arguments.empty() ? "" : ", ", parameter.type,
                             text_of(parameter.attributes), slot);
    ++slot;
  }
  harness.fixed_bytes = slot * kSlotBytes;
  const auto convention = std::find_if(signature.before.begin(), signature.before.end(),
                                       [](std::string_view word) { return word.ends_with("cc"); });
  const std::string call =
      fmt::format("call {} {} @{}({})", convention == signature.before.end() ? "" : *convention,
                  signature.result, quoted_for_llvm(kernel.name.substr(1)), arguments);
  if (signature.result == "void") return text + call;
  return text + fmt::format("%result = {}\nstore {} %result, {}", call, signature.result,
                            typed_address(signature.result, slot_address(kResultSlot)));
}

/// Moves the globals that the caller can see into the image. The optimiser may split or shrink the
/// others.
void place_globals(IrModule& module, const Graph& graph, Harness& harness) {
  std::map<std::string, std::string> addresses;
  for (const Entity& entity : module.entities) {
    if (!entity.is_mutable()) continue;
    const std::string name = source_name(entity.name.substr(kOwnPrefix.size()));
    const auto is_it = [&](const Global& global) {
      return global.name == name && global.count > 0;
    };
    if (std::count_if(graph.globals.begin(), graph.globals.end(), is_it) != 1) continue;
    const auto global = std::find_if(graph.globals.begin(), graph.globals.end(), is_it);
    if (!entity.is_exported() && global->storage != Global::Storage::exported) continue;
    const Tokens tokens = tokens_of(entity.text);
    const auto start =
        static_cast<size_t>(std::find(tokens.begin(), tokens.end(), "global") - tokens.begin()) + 1;
    const std::string_view type =
        text_of(TokenSpan(tokens).subspan(start, after_type(tokens, start) - start));
    addresses[entity.name] = fmt::format("inttoptr (i64 {} to {})",
                                         kImageAddress + harness.fixed_bytes, pointer_to(type));
    harness.global_offsets[static_cast<size_t>(global - graph.globals.begin())] =
        harness.fixed_bytes;
    harness.fixed_bytes += (global->count * size_of(global->element) / kSlotBytes + 2) * kSlotBytes;
  }
  std::erase_if(module.entities,
                [&](const Entity& entity) { return addresses.contains(entity.name); });
  for (Entity& entity : module.entities) {
    entity.text = edit_tokens(entity.text, [&](std::string_view token) {
      const auto found =
          token.starts_with('@') ? addresses.find(plain_name(token)) : addresses.end();
      return found == addresses.end() ? Edited() : Edited(found->second);
    });
  }
}

}  // namespace

Harness::Harness(const NativeCode& code, const Graph& graph) {
  IrModule module(code.llvm_ir);
  if (module.find(kConstructors) != nullptr) throw NotNative("it needs code that runs before main");
  for (const Entity& entity : module.entities) {
    if (entity.text.find(" i128") == std::string::npos) continue;
    throw NotNative("compilers differ in where they put an i128");
  }
  // Without its flags, LLVM drops the debug information of a module.
  std::erase_if(module.entities, [](const Entity& entity) {
    return entity.name.starts_with("!llvm.") || entity.text.starts_with("target ");
  });
  module.rename([&](const Entity& entity) {
    const std::string symbol = entity.name.substr(1);
    const bool is_intrinsic = symbol.starts_with("llvm.") && !symbol.starts_with("llvm.fmuladd.");
    const std::string_view stem = std::string_view(symbol).substr(is_intrinsic ? 5 : 0);
    const bool is_library =
        entity.kind == Kind::declaration && is_in_library(graph, stem.substr(0, stem.find('.')));
    calls_library |= is_library && intrinsic_of_function(stem.substr(0, stem.find('.'))).empty();
    return is_intrinsic || is_library ? Edited() : Edited(std::string(kOwnPrefix) + symbol);
  });
  Instrumenter instrumenter;
  for (Entity& entity : module.entities) {
    if (entity.kind != Kind::metadata) entity.text = edit_tokens(entity.text, as_graft_reads);
    if (entity.kind == Kind::definition) {
      entity.text = edit_lines(entity.text, [&](std::string_view line) {
        return instrumenter.line(without_fast_math(line));
      });
    } else if (entity.kind == Kind::declaration && entity.name.starts_with(kOwnPrefix)) {
      define_function(entity, graph, ops);
    }
  }
  const std::string call = call_of(*module.find(std::string(kOwnPrefix) + code.symbol), *this);
  if (argument_offsets.size() != graph.arguments.size())
    throw NotNative("it has unusual parameters");
  place_globals(module, graph, *this);
  hides_restrictions = std::ranges::any_of(module.entities, [&](const Entity& entity) {
    return entity.name != std::string(kOwnPrefix) + code.symbol &&
           entity.text.find("noalias") != std::string::npos;
  });
  llvm_ir =
      module.text() +
      fmt::format(fmt::runtime(kSupport), fmt::arg("undefined", slot_address(kUndefinedSlot)),
                  fmt::arg("fill", slot_address(kFillSlot)), fmt::arg("image", kImageAddress),
                  fmt::arg("limit_core", int{RLIMIT_CORE}), fmt::arg("limit_time", int{RLIMIT_CPU}),
                  fmt::arg("limit_stack", int{RLIMIT_STACK}), fmt::arg("seconds", kNativeSeconds),
                  fmt::arg("stack", kStackBytes), fmt::arg("access", PROT_READ | PROT_WRITE),
                  fmt::arg("sharing", MAP_PRIVATE | MAP_FIXED), fmt::arg("call", call),
                  fmt::arg("fuel", slot_address(kFuelSlot)));
}

}  // namespace graft::frontend
