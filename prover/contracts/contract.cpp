#include "prover/contracts/contract.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "support/embedded.h"

namespace graft::prover {
namespace {

using Kind = Contract::Step::Kind;
constexpr size_t kNone = Contract::kNone;

/// Reads by recursive descent, and spells out the shorthands in the few kinds of step.
class Reader {
 public:
  explicit Reader(const Source& source) : source_(source), text_(source.text) {}

  std::vector<Contract> read() {
    std::vector<Contract> all;
    for (skip_blanks(); at_ < text_.size(); skip_blanks()) all.push_back(term());
    return all;
  }

 private:
  void skip_blanks() {
    while ((at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size())) < text_.size() &&
           text_.substr(at_).starts_with("//")) {
      const std::string_view line = text_.substr(at_, text_.find('\n', at_) - at_);
      if (line.starts_with("/// ")) sentence_ += line.substr(sentence_.empty() ? 4 : 3);
      at_ += line.size();
    }
  }

  std::string_view next_token() {
    skip_blanks();
    const std::string_view rest = text_.substr(at_);
    for (const std::string_view pair : {"->", "||", "&&", "==", "!=", "<=", ">="}) {
      if (rest.starts_with(pair)) return pair;
    }
    const auto end = std::ranges::find_if(
        rest, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    return rest.substr(0, std::max<size_t>(1, static_cast<size_t>(end - rest.begin())));
  }

  bool accept(std::string_view token) {
    if (next_token() != token) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) source_.fail(at_, fmt::format("expected '{}'", token));
  }

  std::string word() {
    const std::string_view token = next_token();
    if (token.empty() || std::isalpha(static_cast<unsigned char>(token[0])) == 0) {
      source_.fail(at_, "expected a name");
    }
    at_ += token.size();
    return std::string(token);
  }

  size_t index_of(const std::string& name) const {
    for (size_t i = 0; i < made_.names.size(); ++i) {
      if (made_.names[i].text == name) return i;
    }
    source_.fail(at_ - name.size(), fmt::format("unknown name '{}'", name));
  }

  template <typename Item>
  std::vector<size_t> arguments(const Item& item) {
    std::vector<size_t> all;
    expect("(");
    while (!accept(")")) {
      if (!all.empty()) expect(",");
      all.push_back(item());
    }
    return all;
  }

  std::vector<size_t> names() {
    return arguments([&] { return index_of(word()); });
  }

  size_t declare() {
    Contract::Name name{word()};
    if (accept(":")) {
      name.integer = accept("int");
      name.boolean = !name.integer && accept("i1");
      if (!name.integer && !name.boolean) name.like = index_of(word());
    }
    made_.names.push_back(std::move(name));
    return made_.names.size() - 1;
  }

  Contract term() {
    const size_t start = at_;
    made_ = {.sentence = std::exchange(sentence_, {})};
    shorthands_.clear();
    expect("term");
    if (made_.sentence.empty()) source_.fail(start, "a term needs a sentence, after '///'");
    made_.name = word();
    made_.arity = arguments([&] { return declare(); }).size();
    if (accept("=")) {
      using enum Contract::Answer;
      made_.answer = accept("number")     ? number
                     : accept("constant") ? constant
                     : accept("list")     ? list
                                          : value;
      if (made_.answer == value) expect("value");
      declare();
    } else {
      made_.names.emplace_back();
    }
    expect("{");
    for (; !accept("}"); expect(";")) statement();
    return std::move(made_);
  }

  void statement() {
    if (accept("ask")) {
      Contract::Name name{word()};
      expect("=");
      name.term = word();
      name.arguments = names();
      made_.names.push_back(std::move(name));
    } else if (accept("let")) {
      const std::string name = word();
      expect("=");
      shorthands_[name] = implication();
    } else {
      const size_t start = at_;
      const bool otherwise = accept("otherwise");
      const size_t fact = truth(implication());
      made_.facts.push_back({fact, otherwise, std::string(text_.substr(start, at_ - start))});
    }
  }

  /// Equal steps are one, so that what they remember is kept once.
  size_t add(Kind kind, std::vector<size_t> inputs, size_t like = kNone, int64_t literal = 0) {
    for (size_t i = 0; i < made_.steps.size(); ++i) {
      const Contract::Step& step = made_.steps[i];
      if (step.kind == kind && step.inputs == inputs && step.literal == literal) return i;
    }
    made_.steps.push_back({kind, std::move(inputs), literal, like});
    return made_.steps.size() - 1;
  }

  size_t like(size_t step) const { return made_.steps[step].like; }
  size_t truth(size_t step) const {
    if (like(step) != kNone) source_.fail(at_, "expected a truth value before this");
    return step;
  }
  size_t yes() { return add(Kind::truth, {}, kNone, 1); }
  size_t negation(size_t step) { return add(Kind::not_, {truth(step)}); }
  size_t choice(size_t condition, size_t a, size_t b) {
    if ((like(a) == kNone) != (like(b) == kNone)) source_.fail(at_, "the two sides differ in type");
    return add(Kind::choose, {truth(condition), a, b}, like(a));
  }

  size_t implication() {
    const size_t left = either();
    if (accept("->")) return add(Kind::or_, {negation(left), truth(implication())});
    if (!accept("?")) return left;
    const size_t chosen = either();
    expect(":");
    return choice(left, chosen, either());
  }

  size_t either() {
    size_t left = both();
    while (accept("||")) left = add(Kind::or_, {truth(left), truth(both())});
    return left;
  }

  size_t both() {
    size_t left = comparison();
    while (accept("&&")) left = add(Kind::and_, {truth(left), truth(comparison())});
    return left;
  }

  size_t comparison() {
    const size_t left = sum(kNone);
    if (accept("==")) return add(Kind::equal, {left, sum(left)});
    if (accept("!=")) return negation(add(Kind::equal, {left, sum(left)}));
    if (accept("<")) return add(Kind::less, {left, sum(left)});
    if (accept(">")) return add(Kind::less, {sum(left), left});
    if (accept("<=")) return negation(add(Kind::less, {sum(left), left}));
    if (accept(">=")) return negation(add(Kind::less, {left, sum(left)}));
    return left;
  }

  /// A number takes the type of `partner`.
  size_t sum(size_t partner) {
    size_t left = operand(partner);
    for (std::string_view sign; sign = next_token(), accept("+") || accept("&");) {
      left = add(sign == "+" ? Kind::add : Kind::bit_and, {left, operand(left)}, like(left));
    }
    if (partner != kNone && (like(left) == kNone) != (like(partner) == kNone)) {
      source_.fail(at_, "the two sides differ in type");
    }
    return left;
  }

  size_t operand(size_t partner) {
    if (accept("!")) return negation(operand(kNone));
    if (accept("(")) {
      const size_t inner = implication();
      expect(")");
      return inner;
    }
    const std::string token(next_token());
    if (token.empty() || std::isdigit(static_cast<unsigned char>(token[0])) == 0) return named();
    if (partner == kNone || like(partner) == kNone) source_.fail(at_, "this number has no type");
    at_ += token.size();
    return add(Kind::number, {partner}, like(partner), std::stoll(token));
  }

  size_t named() {
    const std::string name = word();
    if (name == "true") return yes();
    if (name == "returns") return add(Kind::returns, {});
    if (name == "first") return negation(add(Kind::last, {yes(), yes()}));
    if (shorthands_.contains(name)) return shorthands_[name];
    if (next_token() == "(") return call(name);
    return add(Kind::bits, {index_of(name)}, index_of(name));
  }

  size_t call(const std::string& name) {
    static const std::map<std::string, std::pair<Kind, size_t>> kFunctions = {
        {"valid", {Kind::valid, 1}},
        {"is", {Kind::valid, 1}},
        {"stepped", {Kind::stepped, 1}},
        {"continued", {Kind::continued, 1}},
        {"acts_without", {Kind::acts_without, 2}},
        {"alike", {Kind::alike, 2}},
        {"is_prev", {Kind::is_prev, 1}},
        {"is_operand", {Kind::is_operand, 2}},
        {"prev", {Kind::last, 1}},
        {"last", {Kind::last, 2}},
        {"latest", {Kind::last, 2}}};
    const size_t start = at_ - name.size();
    if (!kFunctions.contains(name)) source_.fail(start, fmt::format("unknown function '{}'", name));
    const auto [kind, arity] = kFunctions.at(name);
    const std::vector<size_t> in =
        kind == Kind::last ? arguments([&] { return implication(); }) : names();
    if (in.size() != arity) source_.fail(start, fmt::format("{} takes {}", name, arity));
    if (kind == Kind::last) {
      const size_t held = add(kind, {in[0], arity == 1 ? yes() : truth(in[1])}, like(in[0]));
      return name == "latest" ? choice(in[1], in[0], held) : held;
    }
    if (name != "is") return add(kind, in);
    const size_t bits = add(Kind::bits, in, in[0]);
    const size_t is_zero = add(Kind::equal, {bits, add(Kind::number, {bits}, in[0])});
    return add(Kind::and_, {add(Kind::valid, in), negation(is_zero)});
  }

  const Source& source_;
  const std::string_view text_;
  size_t at_ = 0;
  std::string sentence_;
  Contract made_;
  std::map<std::string, size_t> shorthands_;
};

}  // namespace

bool Contract::takes(std::span<const Type> arguments) const {
  for (size_t i = 0; i < arity; ++i) {
    const Name& parameter = names[i];
    if ((parameter.integer && !arguments[i].is_integer()) ||
        (parameter.boolean && !arguments[i].is_boolean())) {
      return false;
    }
  }
  return true;
}

Type Contract::answer_type(std::span<const Type> arguments) const {
  const Name& given = names[arity];
  if (given.boolean || answer == Answer::truth) return Type::boolean();
  return given.like != kNone ? arguments[given.like] : Type();
}

std::vector<Contract> parse_contracts(const Source& source) { return Reader(source).read(); }

std::span<const Contract> shipped_contracts() {
  static const std::vector<Contract> all = [] {
    const auto files = shipped_patterns();
    const auto file = std::ranges::find_if(
        files, [](const EmbeddedFile& one) { return one.name == "terms.contracts"; });
    return parse_contracts({"patterns/terms.contracts", std::string(file->text)});
  }();
  return all;
}

const Contract* contract_of(std::string_view term) {
  for (const Contract& contract : shipped_contracts()) {
    if (contract.name == term) return &contract;
  }
  return nullptr;
}

}  // namespace graft::prover
