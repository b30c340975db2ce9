#include "prover/fingerprint.h"

#include <fmt/format.h>

#include "engine/rules/named_pattern.h"
#include "engine/rules/term.h"
#include "support/embedded.h"

namespace graft::prover {
namespace {

/// Raise this when the prover could give another verdict on the same rule.
constexpr int kProverRevision = 2;

class Writer {
 public:
  explicit Writer(const OpTable& ops) : ops_(ops) {}

  template <typename... Parts>
  void add(const Parts&... parts) {
    text += '(';
    ((put(parts), text += ' '), ...);
    text += ')';
  }

  std::string text;

 private:
  template <typename Part>
  void put(const std::vector<Part>& parts) {
    for (const Part& part : parts) add(part);
  }
  template <typename Number>
  requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  void put(Number number) { text += std::to_string(static_cast<uint64_t>(number)); }

  void put(std::string_view word) { text += fmt::format("{}:{}", word.size(), word); }
  void put(const std::pair<Symbol, Symbol>& entry) { add(entry.first.text(), entry.second.text()); }
  void put(Type type) { put(type.is_none() ? "" : type.text()); }
  void put(const Immediate& x) { add(x.type, x.text(), x.is_number() ? x.bits : 0); }
  void put(Op op) { add(ops_[op].name, ops_[op].body, ops_[op].outputs, ops_[op].table); }
  void put(const BodyStep& step) { add(step.op, step.inputs, step.type); }
  void put(const BodyStep::Input& input) { add(input.kind, input.index, input.literal); }
  void put(const Variable& v) { add(v.name, v.kind, v.type_group, v.sort, v.type); }
  void put(const TypeNote& note) { add(note.type, note.like); }
  void put(const Operand& operand) { add(operand.kind, operand.variable, operand.computed); }
  void put(const Replacement& replacement) { add(replacement.old_value, replacement.new_value); }
  void put(const Condition& c) { add(c.kind, c.expression, c.variable, c.type, c.ops); }
  void put(const OpForm& form) {
    add(form.ops, form.same_op_as, form.results, form.operands, form.unshared, form.type);
  }
  void put(const Expression& e) {
    add(e.kind, e.literal, e.variable, e.term != nullptr ? e.term->name : "", e.inputs);
    if (e.table) put(e.table->entries);
    if (e.pattern) put(e.pattern->alternatives);
  }
  void put(const NamedPattern::Alternative& one) {
    add(one.parameters, one.netlist.variables, one.netlist.pattern, one.netlist.conditions);
  }

  const OpTable& ops_;
};

size_t hash_of_shipped_meanings() {
  std::string all;
  for (const EmbeddedFile& file : shipped_patterns()) {
    if (file.name.ends_with(".table") || file.name.ends_with(".contracts")) all += file.text;
  }
  return std::hash<std::string>()(all);
}

}  // namespace

std::string fingerprint(const Rule& rule, const OpTable& ops) {
  static const size_t meanings = hash_of_shipped_meanings();
  Writer writer(ops);
  writer.add(kProverRevision, meanings, rule.inexact, rule.variables, rule.pattern, rule.conditions,
             rule.made, rule.replacements);
  return std::move(writer.text);
}

}  // namespace graft::prover
