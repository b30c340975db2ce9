// Writes docs/ops.md from the descriptions of the ops. With GRAFT_UPDATE_DOCS=1 it replaces the
// page.
#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <sstream>

#include "engine/graph/operation.h"
#include "support/output.h"
#include "support/source.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr std::string_view kIntroduction = R"(# The ops

<!-- Generated from patterns/core_ops.table and patterns/math_ops.table. To bring it up to date, run
     GRAFT_UPDATE_DOCS=1 build/tests/test_ops -tc='the reference*' -->

These are the ops that [rules](rule-language.md) match and make. In MLIR each is `neura.` and its
name, unless its row says otherwise. A rule file can [define more](new-ops.md).

Operands are `a`, `b`, `c` and so on, in their order. Those that say `int`, `float` or `any` have one
type, which a result that says the same has too. An `index` is an integer of any width, `other` is
anything, and a `given` result has the type that the op states. `?` marks an operand into which an
immediate can be folded, and `*` one that repeats. `@name` is an attribute, which rules write as a
quoted word. Integers wrap at their width, and floats are IEEE numbers that round to nearest.

A tile runs an op if its `fu_types` list all of the op's units.

| Property | Meaning |
|---|---|
| pure | its result is a function of its operands, and is valid when they all are |
| commutes | its first two operands can be swapped |
| reads, writes | it accesses memory |
| faults | it is an error for some values, so it must not act where the source does not |
| pinned | it stays although nothing uses its result |
| lenient | it does not simply act when all its operands are valid |
| stateful | it keeps values from one round to the next |
)";

std::string_view name_of(Sort sort) {
  constexpr std::string_view kNames[] = {"int",   "float", "any",   "bool", "address",
                                         "index", "other", "given", "none"};
  return kNames[static_cast<size_t>(sort)];
}

std::string signature(const OpInfo& info) {
  std::vector<std::string> operands;
  for (const Slot& slot : info.slots) {
    operands.push_back(slot.sort == Sort::attribute
                           ? "@" + slot.attribute
                           : fmt::format("{}{}", name_of(slot.sort), slot.folds ? "?" : ""));
  }
  if (info.variadic) operands.back() += "*";
  std::vector<std::string_view> results;
  for (size_t i = 0; i < info.results; ++i) results.push_back(name_of(info.result_sort(i)));
  return fmt::format("{}({}): {}", info.name, fmt::join(operands, ", "), fmt::join(results, ", "));
}

std::string body_text(const OpTable& ops, const OpInfo& info, size_t step) {
  std::vector<std::string> inputs;
  for (const BodyStep::Input& input : info.body[step].inputs) {
    inputs.push_back(input.kind == BodyStep::Input::Kind::step
                         ? body_text(ops, info, input.index)
                         : std::string(1, static_cast<char>('a' + input.index)));
  }
  return fmt::format("{}({})", ops[info.body[step].op].name, fmt::join(inputs, ", "));
}

std::string row(const OpTable& ops, Op op, std::string meaning) {
  const OpInfo& info = ops[op];
  if (!info.body.empty())
    meaning = fmt::format("`{}`, {}", body_text(ops, info, info.output(0)), meaning);
  std::vector<std::string_view> words;
  for (const AttributeWord& word : attribute_words(op)) words.push_back(word.text);
  if (!words.empty()) meaning += fmt::format("; the words are `{}`", fmt::join(words, "`, `"));
  for (const Slot& slot : info.slots) {
    if (!slot.default_keyword.empty()) meaning += ", by default `" + slot.default_keyword + "`";
  }
  if (info.spelling != "neura." + info.name) meaning += "; in MLIR `" + info.spelling + "`";
  std::vector<std::string_view> properties;
  for (const auto& [holds, name] : {std::pair{info.is_pure(), "pure"},
                                    {info.commutes, "commutes"},
                                    {info.reads, "reads"},
                                    {info.writes, "writes"},
                                    {info.faults, "faults"},
                                    {info.pinned, "pinned"},
                                    {info.lenient, "lenient"},
                                    {info.stateful, "stateful"}}) {
    if (holds) properties.emplace_back(name);
  }
  return fmt::format("| `{}` | {} | {} | {} |\n", signature(info), meaning,
                     fmt::join(info.units, ", "), fmt::join(properties, ", "));
}

/// A line `// # Title` starts a section, and the comment after an op is its meaning.
std::string reference() {
  const OpTable& ops = *OpTable::shipped();
  std::string page(kIntroduction);
  for (const std::string table : {"core_ops", "math_ops"}) {
    std::istringstream text(read_source(source_path("patterns/" + table + ".table")).text);
    for (std::string line; std::getline(text, line);) {
      if (line.starts_with("// # ")) {
        page += "\n## " + line.substr(5) +
                "\n\n| Op | Meaning | Units | Properties |\n|---|---|---|---|\n";
      }
      const std::optional<Op> op = ops.find(line.substr(0, line.find(' ')));
      const size_t comment = line.find("// ");
      if (!op) continue;
      CHECK_MESSAGE((comment != std::string::npos || ops[*op].units.empty()), line);
      if (comment != std::string::npos) page += row(ops, *op, line.substr(comment + 3));
    }
  }
  return page;
}

}  // namespace

TEST_CASE("the reference of the ops is current") {
  const std::string path = source_path("docs/ops.md");
  if (std::getenv("GRAFT_UPDATE_DOCS") != nullptr) write_file_atomically(path, reference());
  const bool current = read_source(path).text == reference();
  CHECK_MESSAGE(current, "run this test with GRAFT_UPDATE_DOCS=1");
}

}  // namespace graft::test
