#include "dialect/outline.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/nearest.h"
#include "support/text.h"

namespace graft::mlir {
namespace {

class OutlineReader {
 public:
  OutlineReader(Parser& parser, const BodyVisitor& visit) : in_(parser), visit_(visit) {}

  Outline run() {
    while (!in_.at_end()) step();
    if (!open_.empty()) {
      in_.fail(open_.back(),
               fmt::format("the file ends before this '{}' is closed", *open_.back()));
    }
    return std::move(outline_);
  }

 private:
  void step() {
    const char c = in_.peek();
    const Scanner::Mark start = in_.mark();
    const bool between_ops = std::exchange(between_ops_, false) && open_.empty();
    if ((c == '#' || c == '!') && open_.empty() && is_alias_definition()) {
      in_.alias_definition();
      between_ops_ = true;
    } else if (c == '"' || is_letter(c)) {
      const std::string_view word = c == '"' ? in_.string() : in_.word();
      const bool is_op = word.find('.') != std::string_view::npos;
      if (between_ops && !is_op && word != "module" && word != "loc") not_an_op(start);
      if (c != '"' || in_.peek() == '(') op(word, start);
    } else if (between_ops && c != '{' && c != '%') {
      not_an_op(start);
    } else if (c == '(' || c == '[' || c == '{') {
      if (open_.size() == kMaxNesting)
        in_.fail(start.at, "brackets nest deeper than the limit of 256");
      open_.push_back(start.at);
      in_.accept(c);
    } else if (c == ')' || c == ']' || c == '}') {
      close(c);
    } else {
      in_.skip_token();
    }
  }

  [[noreturn]] void not_an_op(Scanner::Mark start) {
    in_.go_to(start);
    in_.expected("MLIR text, such as 'module' or 'func.func'");
  }

  void close(char c) {
    const char opener = c == ')' ? '(' : c == ']' ? '[' : '{';
    if (open_.empty() || *open_.back() != opener) {
      in_.fail(in_.position(), fmt::format("this '{}' closes nothing", c));
    }
    open_.pop_back();
    in_.accept(c);
  }

  bool is_alias_definition() {
    const Parser::Detour detour(in_, in_.position());
    in_.skip_token();
    return in_.peek() == '=';
  }

  void op(std::string_view name, Scanner::Mark start) {
    outline_.has_globals |= name == "llvm.mlir.global";
    if (name != "func.func" && name != "llvm.func") return;
    FunctionOutline function;
    function.is_llvm = name == "llvm.func";
    if (!(*start.at == '"' ? generic_function(function) : custom_function(function))) return;
    const Scanner::Mark end = in_.mark();
    function.location = in_.location();
    if (function.location.empty()) in_.go_to(end);
    function.text = in_.since(start.at);
    outline_.functions.push_back(std::move(function));
    between_ops_ = true;
  }

  std::string_view braces() { return in_.peek() == '{' ? in_.group() : std::string_view(); }

  Parameter parameter() {
    Parameter found;
    if (in_.peek() == '%') {
      found.name = in_.name('%', "an argument");
      in_.expect(':');
    }
    found.type = in_.accept("...") ? Type::parse("...") : in_.type();
    found.attributes = braces();
    found.location = in_.location();
    return found;
  }

  void parameters(FunctionOutline& function) {
    in_.expect('(');
    in_.list(')', [&] { function.parameters.push_back(parameter()); });
  }

  /// Returns whether the function has a body.
  bool custom_function(FunctionOutline& function) {
    if (is_letter(in_.peek())) function.visibility = in_.word();
    while (function.is_llvm && is_letter(in_.peek())) in_.word();
    function.name = in_.symbol();
    parameters(function);
    if (in_.accept("->")) custom_results(function);
    while (function.is_llvm && (in_.accept_word("comdat") || in_.accept_word("vscale_range"))) {
      in_.group();
    }
    if (in_.accept_word("attributes")) in_.attributes(function.attributes);
    note_mark(function);
    const char* open = in_.next();
    if (!in_.accept('{')) {
      // Only the arguments of a declaration go without names.
      const bool named = !function.parameters.empty() && !function.parameters[0].name.empty();
      if (named || function.is_marked) in_.expected("'{'");
      return false;
    }
    if (in_.peek() == '^') entry_label(function);
    function.body = in_.mark();
    if (!visit_ || !visit_(function, outline_.functions.size())) in_.skip_region(open);
    return true;
  }

  void custom_results(FunctionOutline& function) {
    if (!in_.accept('(')) return function.results.push_back(in_.type());
    in_.list(')', [&] {
      function.results.push_back(in_.type());
      function.result_attributes = braces();
    });
  }

  void entry_label(FunctionOutline& function) {
    in_.name('^', "a label");
    if (in_.peek() == '(') {
      if (!function.parameters.empty() && !function.parameters[0].name.empty()) {
        in_.fail(in_.position(), "the first block takes the function's arguments, and no others");
      }
      function.parameters.clear();
      parameters(function);
    }
    in_.expect(':');
  }

  bool generic_function(FunctionOutline& function) {
    const char* start = in_.position();
    in_.expect('(');
    in_.expect(')');
    Attributes all;
    if (in_.accept('<')) {
      in_.attributes(all);
      in_.expect('>');
    }
    in_.expect('(');
    const char* open = in_.next();
    in_.expect('{');
    const bool has_body = in_.peek() != '}';
    if (in_.peek() == '^') entry_label(function);
    function.body = in_.mark();
    in_.skip_region(open);
    in_.expect(')');
    in_.attributes(all);
    for (const std::string_view token : {":", "(", ")", "->", "(", ")"}) in_.expect(token);
    for (const std::string_view needed : {"sym_name", "function_type"}) {
      if (find_attribute(all, needed) == nullptr) {
        in_.fail(start, fmt::format("this function has no {}", needed));
      }
    }
    for (const Attribute& attribute : all) generic_attribute(function, attribute, has_body);
    note_mark(function);
    return has_body;
  }

  void generic_attribute(FunctionOutline& function, const Attribute& attribute, bool has_body) {
    if (attribute.name == "sym_name") {
      function.name = unescape(in_.string_value(attribute));
    } else if (attribute.name == "sym_visibility") {
      function.visibility = in_.string_value(attribute);
    } else if (attribute.name == "function_type") {
      if (has_body) function_type(function, attribute);
    } else if (attribute.name == "arg_attrs" || attribute.name == "res_attrs") {
      size_t index = 0;
      in_.list_value(attribute, [&] {
        const std::string_view text = in_.group();
        if (attribute.name == "res_attrs") {
          function.result_attributes = text;
        } else if (index < function.parameters.size() && text != "{}") {
          function.parameters[index].attributes = text;
        }
        ++index;
      });
    } else {
      function.attributes.push_back(attribute);
    }
  }

  void function_type(FunctionOutline& function, const Attribute& attribute) {
    const Parser::Detour detour(in_, attribute);
    if (in_.accept("!llvm.func<")) {
      if (in_.accept_word("void")) return;
      return function.results.push_back(in_.accept_word("ptr")     ? Type::pointer()
                                        : in_.looking_at("struct") ? Type::parse("!llvm.struct")
                                                                   : in_.type());
    }
    std::vector<Type> inputs;
    in_.type_list(inputs);
    in_.expect("->");
    in_.type_list(function.results);
    if (!std::ranges::equal(inputs, function.parameters, {}, {}, &Parameter::type)) {
      in_.fail(attribute.value.data(), "function_type differs from the entry block's arguments");
    }
  }

  void note_mark(FunctionOutline& function) {
    const Attribute* mark = find_attribute(function.attributes, "accelerator");
    if (mark == nullptr || mark->value.empty()) return;
    function.is_marked = mark->value == "\"neura\"" || in_.alias(mark->value) == "\"neura\"";
  }

  Parser& in_;
  const BodyVisitor& visit_;
  Outline outline_;
  std::vector<const char*> open_;
  bool between_ops_ = true;
};

}  // namespace

Outline read_outline(Parser& parser, const BodyVisitor& visit) {
  return OutlineReader(parser, visit).run();
}

std::vector<size_t> choose_functions(const Source& source, const Outline& outline,
                                     const std::string& name) {
  std::vector<size_t> chosen;
  std::vector<std::string> names;
  for (const FunctionOutline& function : outline.functions) {
    if (name.empty() ? function.is_marked : function.name == name) chosen.push_back(names.size());
    names.push_back(function.name);
  }
  if (!chosen.empty()) return chosen;
  if (names.empty()) {
    throw Error(fmt::format("{}:{}: the file holds no function with a body", source.name,
                            source.line_of(source.text.size())));
  }
  if (!name.empty()) {
    throw Error(fmt::format("{}: there is no function '{}'{}", source.name, name,
                            did_you_mean(name, names)));
  }
  if (names.size() == 1) return {0};
  throw Error(fmt::format(
      "{}: none of the functions ({}) has accelerator = \"neura\"; choose one with --function",
      source.name, first_few(names)));
}

}  // namespace graft::mlir
