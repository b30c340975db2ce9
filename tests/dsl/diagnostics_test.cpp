#include <doctest/doctest.h>

#include "tests/support/netlists.h"

namespace graft::test {
namespace {

struct Fault {
  std::string text;  // `@` stands where the message must point
  std::string message;
};

void check_faults(const std::vector<Fault>& faults, const std::string& before = "",
                  const std::string& after = "") {
  for (const Fault& fault : faults) {
    std::string text = before + fault.text + after;
    const size_t column = text.find('@');
    text.erase(column, 1);
    const std::string error = error_of([&] { rules_of(text); });
    CHECK(error.substr(0, error.find('\n')) ==
          "t.rules:1:" + std::to_string(column + 1) + ": " + fault.message);
  }
}

void check_rule_faults(const std::vector<Fault>& faults) {
  check_faults(faults, "phase p { rule r { ", " } }");
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace

TEST_CASE("a message shows the file, line and column, the line and a caret") {
  for (const std::string end : {"\n", "\r\n"}) {
    CHECK(error_of([&] {
            rules_of("phase p {" + end + "rule r { r = mull(a, b) => r = a }" + end + "}");
          }) ==
          "t.rules:2:14: unknown op 'mull'; did you mean 'mul'?\n"
          "  rule r { r = mull(a, b) => r = a }\n"
          "               ^");
  }
}

TEST_CASE("a slip of syntax says what was expected") {
  const std::string top =
      "expected 'phase', 'op', 'pattern', 'function', 'class', 'table', 'helper', 'import' or "
      "'example'";
  check_faults({
      {"@phse p {}", top},
      {"@/* open", top + "; this comment is never closed"},
      {"@rule r { r = not(a) => r = a }",
       top + "; this belongs directly inside 'phase NAME { ... }'"},
      {"phase p {@",
       "expected 'rule', 'fuse', 'example', 'forbid', 'use' or '}', but the file ends"},
      {"phase @{}", "expected a name"},
      {"phase p @sometimes {}", "expected '{'"},
      {"table t { \"a\" @\"b\" }", "expected ':'"},
      {"import @3", "expected a set's name or a quoted path"},
      {"op f(a) @not(a)", "expected '='"},
  });
  check_rule_faults({
      {"r = add(a @b) => r = a", "expected ',' or ')'"},
      {"r = add(a, @) => r = a", "expected a value"},
      {"r = not(a) -@> r = a", "expected a value; the arrow of a rule is '=>'"},
      {"r = neura@.not(a) => r = a",
       "expected 'name = op(...)', a condition or '=>'; rules name ops without 'neura.'"},
      {"r = not(a) => @a", "expected 'name = ...' or '}'"},
      {"r = add(a, @99999999999999999999) => r = a",
       "'99999999999999999999' is not a number that fits 64 bits"},
  });
}

TEST_CASE("a faulty declaration is named") {
  check_faults({
      {"version @2", "this graft reads rule files of version 1"},
      {"import @loopz", "no shipped rule set is named 'loopz'; did you mean 'loops'?"},
      {"import @\"missing.rules\"", "there is no file 'missing.rules'"},
      {"import @\"-\"", "there is no file '-'"},
      {"class @add = sub", "an op already has this name"},
      {"class c = add | @loop_control", "prev and ops of several results cannot be in a class"},
      {"helper @h(a)", "expected a helper such as 'name(a, b): i1' or 'name(a, b): type(a)'"},
      {"helper h(a): @i32", "a helper's type is i1 or type(operand)"},
      {"phase p on @mapped {}", "expected 'control_flow', 'predicate' or 'steering'"},
      {"phase p @after p {}", "a phase cannot be placed by itself"},
      {"phase p { use @tidy }", "no phase 'tidy' comes before this one; import its set"},
      {"phase p { forbid @mull }", "unknown op 'mull'; did you mean 'mul'?"},
      {"phase p { rule r { r = not(a) => r = a } rule @r { r = not(a) => r = a } }",
       "this phase already has a rule 'r'"},
      {"example e { not(a) => @}", "each side of an example needs an op"},
      {"example e { not(a) => @not(b) }", "the name 'b' is never bound"},
      {"example e { phi(@xs...) => not(a) }", "only a rule can have a list"},
  });
}

TEST_CASE("a faulty op definition is named") {
  check_faults({
      {"op @add(a) = not(a)", "there is already an op named 'add'"},
      {"op f(a) = not(a) op @f(a) = add(a, 1)", "there is already an op named 'f'"},
      {"op @f() = add(1, 2)", "an op needs at least one operand"},
      {"op f(a, @a) = not(a)", "two operands are named 'a'"},
      {"op f(a, @b) = not(a)", "the body does not use this operand"},
      {"op f(b, @%k) = not(#k)", "expected the name of an operand"},
      {"op f(a) = @a", "expected an op, such as add(a, b)"},
      {"op f(a) = add(a, @#(1 + 1))", "an op's body cannot compute an immediate"},
      {"op f(a, p) = store(@cast(a, \"trunc\"), p)",
       "nothing says the type of this cast; write 'cast(...): i64'"},
      {"op f(a) = @grant_always(a)",
       "grant_always cannot be part of an op's body, which may hold arithmetic, loads, stores, "
       "grant_predicate, grant_once, phi, prev and loop_control"},
  });
}

TEST_CASE("a faulty pattern is named") {
  check_rule_faults({
      {"r = @add(a) => r = a", "add takes 2 operands, not 1"},
      {"r = @gep() => r = r", "gep takes at least 1 operand, not 0"},
      {"r, s = @not(a) => r = a", "not has 1 result"},
      {"r = not(a); @r = not(b) => r = a", "'r' is defined twice"},
      {"r = add(%a, @#a) => r = a", "'a' is an immediate here, but a wire elsewhere"},
      {"r = not(a); s = @not(b) => r = a", "this shares no wire with the rest of the pattern"},
      {"r = @reserve() => r = r",
       "rules never see reserve; write 'prev x' for the x of the round before"},
      {"r = add(a, @#(1 + 1)) => r = a", "only the right side of a rule can compute"},
      {"r = icmp(a, b, @\"sltt\") => r = a", "unknown cmpType 'sltt'; did you mean 'slt'?"},
      {"r = icmp(a, b, @3) => r = a", "the cmpType of icmp is a quoted word"},
      {"r = add(a, @\"slt\") => r = a", "operand 2 of add is a value, not a word"},
      {"r = @phi(a..., b..., c...) => r = r", "an op can match at most two lists"},
      {"r = not(a: @int) => r = a",
       "unknown type 'int'; the types are i1 to i64, index, f32, f64 and ptr"},
      {"r = not(a) if @usez(a) => r = a", "unknown term 'usez'; did you mean 'uses'?"},
      {"r = not(a) if @uses(a, r) => r = a", "uses takes 1 argument, not 2"},
      {"r = not(a) if @b => r = a", "the name 'b' is never bound"},
  });
}

TEST_CASE("a faulty right side is named") {
  check_rule_faults({
      {"r = not(a) => r = @b", "the name 'b' is never bound"},
      {"r = not(a) unless a = not(b) => r = @b", "the name 'b' is never bound"},
      {"r = not(a) => @s = a",
       "the rule replaces nothing: define a name of its pattern again after '=>'"},
      {"r = not(a) => @a = r",
       "'a' is an input of the pattern; only the result of a matched op can be replaced"},
      {"r = not(a) => r = @r", "this name is defined as itself"},
      {"r = not(a) => r = @not(r)",
       "this op needs its own result; a cycle must pass through 'prev', and a name that is "
       "defined after '=>' means its new value"},
      {"r = not(a) => r = a @if a",
       "after '=>' each line is 'name = value'; conditions stand before it"},
      {"r = not(a) => r = @unshared not(a)", "'unshared' belongs in a pattern, before '=>'"},
      {"r = phi(xs...) => r = @xs...", "a list cannot replace one value"},
      {"r = not(a) => r = @phi()", "phi takes at least 1 operand, not 0"},
      {"r = add(a, b) => r = fadd(@a, b)",
       "type mismatch: this is an integer, where a float is needed"},
  });
  check_faults({
      {"class c = add | sub phase p { rule r { r = mul(a, b) => r = @c(a, b) } }",
       "the class 'c' must be matched before '=>' to be made"},
      {R"(table t { "eq": "nee" } phase p { rule r { r = icmp(a, b, #p) => r = icmp(a, b, @#(t(#p))) } })",
       "unknown cmpType 'nee'; did you mean 'ne'?"},
  });
}

TEST_CASE("a file past a limit is refused") {
  const auto refusal = [](const std::string& text) { return error_of([&] { rules_of(text); }); };
  for (const char* opening : {"(", "not(", "-", "prev ", "#(", "x: type("}) {
    CHECK(contains(refusal(one_rule("r = not(" + repeated(opening, 100'000))),
                   "nested more than 32 deep"));
  }
  CHECK(contains(refusal(one_rule("r = not(a) if 1" + repeated(" + 1", 40) + " => r = a")),
                 "more than 32 operators in a row"));
  CHECK(contains(refusal(one_rule("r = phi(a" + repeated(", _", 2000) + ") => r = a")),
                 "more than 1,000 values in a rule"));
  CHECK(
      contains(refusal(repeated("phase p {}\n", 1001)), "t.rules:1001:1: more than 1,000 phases"));
  std::string doubling = "op f0(a) = not(a)\n";
  for (int i = 1; i < 40; ++i) {
    const std::string inner = "f" + std::to_string(i - 1);
    doubling += "op f" + std::to_string(i) + "(a) = " + inner + "(" + inner + "(a))\n";
  }
  CHECK(contains(refusal(doubling), "a body has more than 256 ops"));
}

}  // namespace graft::test
