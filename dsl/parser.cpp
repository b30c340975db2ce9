// The grammar of rule files. This is the only file that includes Spirit.
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/spirit/home/x3.hpp>

#include "dsl/syntax.h"
#include "support/error.h"

namespace graft {
namespace {

namespace x3 = boost::spirit::x3;
using Kind = Syntax::Kind;
using Iterator = const char*;

struct Progress {
  const Source& source;
  Examples examples;
  std::vector<Syntax> orphans;  // the nodes whose parent is still being parsed
  size_t nesting = 0;
  size_t awaited_colons = 0;  // of `?`
  std::vector<std::string> errors;
};

/// Gives the orphans from `first` on to a new node, which becomes an orphan itself.
void adopt(std::vector<Syntax>& orphans, size_t first, Syntax parent) {
  const auto children = orphans.begin() + static_cast<ptrdiff_t>(first);
  parent.children.assign(std::move_iterator(children), std::move_iterator(orphans.end()));
  orphans.erase(children, orphans.end());
  orphans.push_back(std::move(parent));
}

/// Makes a node of what its subject parses, and gives it the nodes made meanwhile as children.
template <typename Subject>
struct NodeParser : x3::unary_parser<Subject, NodeParser<Subject>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr NodeParser(Kind made, const Subject& inner)
      : x3::unary_parser<Subject, NodeParser>(inner), kind(made) {}

  template <typename Context, typename RuleContext, typename Attribute>
  bool parse(Iterator& first, const Iterator& last, const Context& context, RuleContext& rule,
             Attribute&) const {
    Progress& progress = x3::get<Progress>(context);
    x3::skip_over(first, last, context);
    const Iterator begin = first;
    const auto offset = static_cast<size_t>(begin - progress.source.text.data());
    const bool nests = kind == Kind::spread || kind == Kind::branches;
    if (nests && ++progress.nesting > kMaxRuleNesting) {
      progress.source.fail(offset, "nested more than 32 deep");
    }
    const size_t earlier = progress.orphans.size();
    const bool parsed = this->subject.parse(first, last, context, rule, x3::unused);
    if (nests) --progress.nesting;
    if (!parsed) {
      while (progress.orphans.size() > earlier) progress.orphans.pop_back();
      return false;
    }
    // These wrap every value, and stay only where the text gave them more than that.
    const bool bare = kind >= Kind::typed && progress.orphans.size() == earlier + 1;
    if (!bare) adopt(progress.orphans, earlier, {kind, {begin, first}, offset, {}});
    return true;
  }

  Kind kind;
};

/// Notes a mistake in its subject, and goes on where `resume` says, so that one run shows them all.
template <typename Subject>
struct RecoveringParser : x3::unary_parser<Subject, RecoveringParser<Subject>> {
  using attribute_type = x3::unused_type;
  using Resume = size_t (*)(std::string_view rest);
  static constexpr bool has_attribute = false;
  static constexpr size_t kMostErrors = 20;

  constexpr RecoveringParser(const Subject& inner, Resume skip)
      : x3::unary_parser<Subject, RecoveringParser>(inner), resume(skip) {}

  template <typename Context, typename RuleContext, typename Attribute>
  bool parse(Iterator& first, const Iterator& last, const Context& context, RuleContext& rule,
             Attribute&) const {
    x3::skip_over(first, last, context);
    const std::string_view rest(first, last);
    Progress& progress = x3::get<Progress>(context);
    try {
      return this->subject.parse(first, last, context, rule, x3::unused);
    } catch (const Error& error) {
      const size_t skipped = resume(rest);
      if (skipped >= rest.size() || progress.errors.size() + 1 == kMostErrors) throw;
      progress.errors.emplace_back(error.what());
      progress.nesting = progress.awaited_colons = 0;
      first = rest.data() + skipped + 1;
      return true;
    }
  }

  Resume resume;
};

size_t closing_brace(std::string_view rest) { return rest.find('}'); }

size_t next_declaration(std::string_view rest) {
  size_t nearest = std::string_view::npos;
  for (const char* start :
       {"\nphase ", "\nop ", "\npattern ", "\nfunction ", "\nclass ", "\ntable "}) {
    nearest = std::min(nearest, rest.find(start));
  }
  return nearest;
}

/// Space or a comment. It is tried before every token, so it must refuse in a few instructions.
struct BlankParser : x3::parser<BlankParser> {
  using attribute_type = x3::unused_type;

  template <typename Context, typename RuleContext, typename Attribute>
  bool parse(Iterator& first, const Iterator& last, const Context&, RuleContext&,
             Attribute&) const {
    if (first == last) return false;
    if (*first == '/') return skip_comment(first, last);
    if (*first != ' ' && *first != '\n' && *first != '\t' && *first != '\r') return false;
    ++first;
    return true;
  }

  static bool skip_comment(Iterator& first, Iterator last) {
    const std::string_view rest(first, last);
    if (rest.starts_with("//")) {
      first = std::find_if(first, last, [](char c) { return c == '\n' || c == '\r'; });
      return true;
    }
    const size_t end = rest.starts_with("/*") ? rest.find("*/", 2) : std::string_view::npos;
    if (end != std::string_view::npos) first += end + 2;
    return end != std::string_view::npos;
  }
};

template <typename Subject>
constexpr auto node(Kind kind, const Subject& subject) {
  return NodeParser<std::decay_t<decltype(x3::as_parser(subject))>>(kind, x3::as_parser(subject));
}

/// What to add to "expected ..." for the slips that people often make.
const char* hint_at(std::string_view text, size_t offset) {
  const std::string_view rest = text.substr(offset);
  if (rest.empty()) return ", but the file ends";
  if (rest.starts_with("/*")) return "; this comment is never closed";
  if (rest.starts_with("->") || (offset > 0 && text.substr(offset - 1).starts_with("->"))) {
    return "; the arrow of a rule is '=>'";
  }
  if (rest.starts_with('.') && text.substr(0, offset).ends_with("neura")) {
    return "; rules name ops without 'neura.'";
  }
  if (rest.starts_with("rule ") || rest.starts_with("forbid ") || rest.starts_with("fuse ")) {
    return "; this belongs directly inside 'phase NAME { ... }'";
  }
  return "";
}

/// Parses its subject, or stops with "expected WHAT".
template <typename Subject>
constexpr auto need(const char* what, const Subject& subject) {
  const auto stop = [what](auto& context) {
    const Source& source = x3::get<Progress>(context).source;
    const auto offset = static_cast<size_t>(x3::_where(context).begin() - source.text.data());
    source.fail(offset, std::string("expected ") + what + hint_at(source.text, offset));
  };
  return x3::omit[x3::as_parser(subject) | x3::eps[stop]];
}

// Spirit's character classes assert on bytes past ASCII, so these are spelled out.
const auto digit = x3::char_('0', '9');
const auto letter = x3::char_("a-zA-Z_");
const auto identifier = x3::lexeme[letter >> *(letter | digit)];

auto keyword(const char* word) { return x3::lexeme[x3::lit(word) >> !(letter | digit)]; }

const x3::rule<struct Name> name;
const x3::rule<struct Number> number;
const x3::rule<struct String> string;
const x3::rule<struct Call> call;
const x3::rule<struct Primary> primary;
const x3::rule<struct Operand> operand;
const x3::rule<struct Value> value;
const x3::rule<struct Assignment> assignment;
const x3::rule<struct Side> side;
const x3::rule<struct Sides> sides;
const x3::rule<struct Example> example;
const x3::rule<struct Phase> phase;
const x3::rule<struct Signature> signature;
const x3::rule<struct Block> block;
const x3::rule<struct Table> table;
const x3::rule<struct Declaration> declaration;

const auto a_name = need("a name", name);
const auto a_value = need("a value", value);
const auto an_operand = need("a value", operand);
const auto equals = x3::lexeme[x3::lit('=') >> !(x3::lit('=') | '>')];

const auto name_def = node(Kind::name, identifier);
const auto number_def = node(
    Kind::number, x3::lexeme[-x3::lit('-') >> digit >> *((x3::lit('e') >> (x3::lit('-') | '+')) |
                                                         digit | letter | ('.' >> !x3::lit('.')))]);
const auto string_def = node(
    Kind::string, x3::lexeme['"' >> *(x3::char_ - '"' - '\n') >> need("a closing quote", '"')]);
const auto call_def =
    node(Kind::call, name >> '(' >> -(value >> *(',' >> a_value)) >> need("',' or ')'", ')'));
const auto wire = node(Kind::wire, '%' >> a_name);
// Each alternative that fails costs time at start-up, so the commonest come first or are guarded.
const auto primary_def =
    (&letter >> (node(Kind::prev, keyword("prev") >> !x3::lit('(') >> an_operand) |
                 node(Kind::unshared, keyword("unshared") >> an_operand) | call | name)) |
    (&x3::lit('#') >>
     (node(Kind::computed, x3::lit('#') >> '(' >> a_value >> need("')'", ')')) |
      node(Kind::immediate, '#' >> need("a name, a number or '('", name | number)))) |
    number | string | wire | ('(' >> a_value >> need("')'", ')')) |
    node(Kind::unary, node(Kind::word, x3::lit('-') | '!' | '~') >> an_operand);
// Between `?` and its `:`, another `:` gives a type only if one follows.
const auto if_no_colon_awaited = [](auto& context) {
  x3::_pass(context) = x3::get<Progress>(context).awaited_colons == 0;
};
const auto type_word = x3::lexeme[x3::char_("if") >> +digit >> !letter] | keyword("index") |
                       keyword("ptr") |
                       ((keyword("type") | keyword("double") | keyword("half")) >> '(');
const auto type_note = ':' >> (x3::eps[if_no_colon_awaited] | &type_word) >>
                       need("a type", call | name);
const auto operand_def =
    node(Kind::spread, node(Kind::typed, primary >> -type_note) >> -node(Kind::word, "..."));
const auto binary_operator =
    node(Kind::word, x3::lit("==") | "!=" | "<=" | ">=" | "<<" | ">>" | "&&" | "||" | '<' | '>' |
                         '+' | '-' | '*' | '/' | '&' | '|' | '^' | x3::lexeme['%' >> !letter]);
const auto operator_start = x3::char_("=!<>&|+*/^%-");
const auto await_colon = [](auto& context) { ++x3::get<Progress>(context).awaited_colons; };
const auto found_colon = [](auto& context) { --x3::get<Progress>(context).awaited_colons; };
const auto branches = node(Kind::branches, x3::lit('?')[await_colon] >> a_value >>
                                               need("':'", ':') >> x3::eps[found_colon] >> a_value);
const auto value_def =
    node(Kind::chain, operand >> *(&operator_start >> binary_operator >> an_operand) >>
                          -(&x3::lit('?') >> branches));

const auto assignment_def = node(Kind::assignment, (wire | name) % ',' >> equals >> a_value);
const auto side_def = node(
    Kind::side, *((node(Kind::if_, keyword("if") >> a_value) |
                   node(Kind::unless, keyword("unless") >> (assignment | a_value)) |
                   node(Kind::let, keyword("let") >> an_operand >> need("'='", equals) >> a_value) |
                   assignment | (&(identifier >> (x3::lit('(') | ':')) >> operand)) >>
                  -x3::lit(';')));
const auto sides_def = a_name >> need("'{'", '{') >> side >>
                       need("'name = op(...)', a condition or '=>'", "=>") >> side >>
                       need("'name = ...' or '}'", '}');
const auto if_skipping = [](auto& context) {
  x3::_pass(context) = x3::get<Progress>(context).examples == Examples::skip;
};
const auto example_def =
    (keyword("example") >> x3::eps[if_skipping] >> x3::lexeme[*~x3::char_('}') >> '}']) |
    node(Kind::example, keyword("example") >> a_name >> need("'{'", '{') >> side >>
                            ('}' | (need("'name = op(...)', '=>' or '}'", "=>") >> side >>
                                    need("'name = ...' or '}'", '}'))));
const auto option = node(Kind::option, (node(Kind::word, keyword("before") | keyword("after") |
                                                             keyword("on") | keyword("makes")) >>
                                        a_name) |
                                           node(Kind::word, keyword("once") | keyword("choose")));
const auto rule = node(Kind::rule, keyword("rule") >> sides);
const auto inexact_rule = node(Kind::inexact, keyword("inexact") >> need("'rule'", rule));
const auto phase_def = node(
    Kind::phase,
    keyword("phase") >> a_name >> *option >> need("'{'", '{') >>
        *(RecoveringParser(rule | example | inexact_rule, closing_brace) |
          node(Kind::fuse, keyword("fuse") >> a_name % ',') |
          node(Kind::use, keyword("use") >> a_name) |
          node(Kind::forbid, keyword("forbid") >> name >> *((x3::lit(',') | '|') >> a_name))) >>
        need("'rule', 'fuse', 'example', 'forbid', 'use' or '}'", '}'));
const auto signature_def = need("a name and its operands", call) >>
                           node(Kind::results,
                                -("->" >> need("'(' and the names of the results", '(') >>
                                  a_name % ',' >> need("',' or ')'", ')')));
const auto block_def = '{' >> side >> need("'name = ...' or '}'", '}');
const auto member = node(Kind::property, '@' >> a_name) | a_name;
const auto table_def = keyword("table") >>
                       (node(Kind::numbers, name >> ':' >> need("a type", name) >>
                                                need("'{'", '{') >> *(number >> -x3::lit(',')) >>
                                                need("a number or '}'", '}')) |
                        node(Kind::table, a_name >> need("'{'", '{') >>
                                              *(string >> need("':'", ':') >>
                                                need("a string", string) >> -x3::lit(',')) >>
                                              need("a string or '}'", '}')));
const auto declaration_def =
    phase | example | table |
    node(Kind::import, keyword("import") >> need("a set's name or a quoted path", name | string)) |
    node(Kind::op, keyword("op") >> signature >> (block | (need("'='", equals) >> a_value))) |
    node(Kind::pattern, keyword("pattern") >> signature >> (&x3::lit('{') | need("'='", equals)) >>
                            (block | an_operand) % '|') |
    node(Kind::function, keyword("function") >> need("a name and its parameters", call) >>
                             need("'='", equals) >> a_value) |
    node(Kind::helper,
         keyword("helper") >> an_operand >> -(equals >> node(Kind::results, x3::eps) >> a_value)) |
    node(Kind::op_class, keyword("class") >> a_name >> need("'='", equals) >> member % '|');

BOOST_SPIRIT_DEFINE(name, number, string, call, primary, operand, value, assignment, side, sides,
                    example, phase, signature, block, table, declaration)

}  // namespace

Syntax parse_syntax(const Source& source, Examples examples) {
  Progress progress{source, examples};
  Iterator first = source.text.data();
  const auto file =
      -node(Kind::version, keyword("version") >> need("a number", number)) >>
      *RecoveringParser(declaration, next_declaration) >>
      need(
          "'phase', 'op', 'pattern', 'function', 'class', 'table', 'helper', 'import' or 'example'",
          x3::eoi);
  try {
    x3::phrase_parse(first, first + source.text.size(), x3::with<Progress>(progress)[file],
                     BlankParser());
  } catch (const Error& error) {
    progress.errors.emplace_back(error.what());
  }
  if (!progress.errors.empty()) throw Error(fmt::format("{}", fmt::join(progress.errors, "\n")));
  return {.children = std::move(progress.orphans)};
}

}  // namespace graft
