#include "dialect/statement.h"

#include <fmt/core.h>

#include "support/text.h"

namespace graft::mlir {
namespace {

constexpr int64_t kMaxResults = 256;

uint32_t result_number(Parser& in, int64_t lowest) {
  const char* at = in.next();
  const int64_t number = in.integer();
  if (number < lowest || number > kMaxResults) in.fail(at, "an op has from 1 to 256 results");
  return static_cast<uint32_t>(number);
}

[[noreturn]] void refuse_region(Parser& in, const Statement& statement) {
  fail_op(in, statement,
          "has a region, and graft reads only flat functions; lower it to blocks "
          "and branches first");
}

/// Whether `%a, %b:2 =` comes next.
bool at_definitions(Parser& in) {
  const Parser::Detour detour(in, in.position());
  do {
    if (in.peek() != '%') return false;
    in.name('%', "a value");
    if (in.accept(':') && is_digit(in.peek())) in.word();
  } while (in.accept(','));
  return in.peek() == '=';
}

bool at_op_name(Parser& in) {
  const Parser::Detour detour(in, in.position());
  const bool quoted = in.peek() == '"';
  if (!quoted && !is_letter(in.peek())) return false;
  const std::string_view name = quoted ? in.string() : in.word();
  if (quoted && in.peek() != '(') return false;
  return name == "return" || name.find('.') != std::string_view::npos;
}

bool at_dictionary(Parser& in) {
  const Parser::Detour detour(in, in.position() + 1);
  if (in.peek() == '}') return true;
  if (in.peek() != '"' && !is_letter(in.peek())) return false;
  in.skip_token();
  return in.peek() == '=' || in.peek() == ',' || in.peek() == '}';
}

}  // namespace

size_t Statement::result_count() const {
  size_t count = 0;
  for (const Definition& definition : results) count += definition.count;
  return count;
}

void fail_op(const Parser& in, const Statement& statement, std::string_view message) {
  in.fail(statement.name.data(), fmt::format("{} {}", statement.name, message));
}

void read_head(Parser& in, Statement& statement) {
  statement.results.clear();
  statement.operands.clear();
  statement.successors.clear();
  statement.attributes.clear();
  statement.result_types.clear();
  const bool has_results = in.peek() == '%';
  statement.line = in.line();
  if (has_results) {
    do {
      statement.results.push_back({in.name('%', "a value")});
      if (in.accept(':')) statement.results.back().count = result_number(in, 1);
    } while (in.accept(','));
    in.expect('=');
  }
  statement.is_generic = in.peek() == '"';
  if (!statement.is_generic && !is_letter(in.peek()))
    in.expected(has_results ? "an op" : "an op or '}'");
  statement.name = statement.is_generic ? in.string() : in.word();
}

Use read_use(Parser& in) {
  Use use{in.name('%', "a value such as %0")};
  if (*in.position() == '#' && in.accept('#')) use.result = result_number(in, 0);
  return use;
}

void read_uses(Parser& in, Statement& statement) {
  if (in.peek() != '%') return;
  do {
    statement.operands.push_back(read_use(in));
  } while (in.accept(','));
}

void read_use_types(Parser& in, Statement& statement, size_t first) {
  const char* start = in.next();
  size_t index = first;
  if (*start != ')' && *start != ']') {
    do {
      const Type type = in.type();
      if (index < statement.operands.size()) statement.operands[index].type = type;
      ++index;
    } while (in.accept(','));
  }
  if (index == statement.operands.size()) return;
  if (in.at_end()) in.expected("the rest of the op");
  in.fail(start, fmt::format("{} has {} here, but {}", statement.name,
                             counted(statement.operands.size() - first, "operand"),
                             counted(index - first, "type")));
}

void read_typed_uses(Parser& in, Statement& statement) {
  if (in.peek() != '%') return;
  const size_t first = statement.operands.size();
  read_uses(in, statement);
  in.expect(':');
  read_use_types(in, statement, first);
}

void read_generic(Parser& in, Statement& statement, Scanner::Mark* region) {
  in.expect('(');
  read_uses(in, statement);
  in.expect(')');
  if (in.accept('[')) {
    in.list(']', [&] { statement.successors.push_back({in.name('^', "a label such as ^bb1")}); });
  }
  if (in.accept('<')) {
    in.attributes(statement.attributes, true);
    in.expect('>');
  }
  if (region != nullptr) {
    if (in.peek() != '(') in.expected("a region");
    *region = in.mark();
    in.group();
  }
  if (in.peek() == '(') refuse_region(in, statement);
  read_function_type(in, statement);
}

void read_up_to_types(Parser& in, Statement& statement) {
  in.attributes(statement.attributes);
  in.expect(':');
}

void read_function_type(Parser& in, Statement& statement) {
  read_up_to_types(in, statement);
  in.expect('(');
  read_use_types(in, statement, 0);
  in.expect(')');
  in.expect("->");
  in.type_list(statement.result_types);
}

std::string read_unknown_custom(Parser& in, Statement& statement) {
  std::string text(statement.name);
  size_t depth = 0;
  bool has_types = false;
  for (char last = '\0';;) {
    const Scanner::Mark end = in.mark();
    const char c = in.peek();
    const char* start = in.position();
    const bool new_line = in.line() != end.line;
    if (depth == 0 && last != ',' && last != ':' && last != '=') {
      const bool may_end = new_line || has_types;
      if (c == '}' || (may_end && (c == '^' || at_definitions(in) || at_op_name(in)))) break;
      if (in.looking_at("loc(")) break;
    }
    if (c == '^') in.fail(start, fmt::format("graft does not know the branch {}", statement.name));
    if (c == '{' && !at_dictionary(in)) refuse_region(in, statement);
    if (c < ' ' || c > '~' || c == '}' || ((c == ')' || c == ']') && depth == 0)) {
      in.expected(fmt::format("the rest of {}", statement.name));
    }
    if (start != end.at) text += ' ';
    last = c;
    has_types |= c == ':' && depth == 0;
    if (c == '%') {
      statement.operands.push_back(read_use(in));
      text += kOperandMark;
      continue;
    }
    if (c == '(' || c == '[' || c == ')' || c == ']') {
      depth = c == '(' || c == '[' ? depth + 1 : depth - 1;
      in.accept(c);
    } else if (c == '<') {
      in.group();
    } else {
      in.skip_token();
    }
    if (in.since(start).find(kOperandMark) != std::string_view::npos) {
      in.fail(start, "a control character is not allowed here");
    }
    text += in.flatten(in.since(start));
  }
  return text;
}

Label read_label(Parser& in) {
  Label label{in.name('^', "a label"), in.line(), {}};
  if (in.accept('(')) {
    in.list(')', [&] {
      Use& argument = label.arguments.emplace_back(Use{in.name('%', "a block argument")});
      in.expect(':');
      argument.type = in.type();
      in.location();
    });
  }
  in.expect(':');
  return label;
}

}  // namespace graft::mlir
