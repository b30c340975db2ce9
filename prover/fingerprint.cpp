#include "prover/verdict_cache.h"

#include <fmt/format.h>

#include "engine/rules/named_pattern.h"
#include "engine/rules/term.h"

namespace graft::prover {
namespace {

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
  void put(const Place& place) {
    const auto [entry, added] = sources_.try_emplace(place.source.get(), sources_.size());
    if (added) add(place.source->name, std::hash<std::string>()(place.source->text));
    add(entry->second, place.offset);
  }
  void put(Type type) { put(type.is_none() ? "" : type.text()); }
  void put(const Immediate& x) { add(x.type, x.text(), x.is_number() ? x.bits : 0); }
  void put(Op op) {
    const OpInfo& info = ops_[op];
    add(info.name, info.body, info.outputs, info.table, info.slots, info.variadic, info.result,
        info.commutes);
  }
  void put(const Slot& slot) { add(slot.sort, static_cast<int>(slot.words)); }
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
  std::map<const Source*, size_t> sources_;
};

}  // namespace

std::string fingerprint(const Rule& rule, const OpTable& ops) {
  Writer writer(ops);
  writer.add(rule.inexact, rule.variables, rule.pattern, rule.conditions, rule.made,
             rule.replacements);
  return std::move(writer.text);
}

std::string fingerprint(std::span<const Phase> phases,
                        std::span<const std::shared_ptr<const Example>> examples,
                        const OpTable& ops) {
  Writer writer(ops);
  for (const OpInfo& info : ops.added()) writer.add(info.op);
  for (const auto& example : examples) writer.add(example->place);
  for (const Phase& phase : phases) {
    writer.add(phase.name, phase.place, phase.before, phase.after, phase.once, phase.chooses,
               phase.on ? form_name(*phase.on) : "", phase.makes ? form_name(*phase.makes) : "");
    for (const Forbidden& forbidden : phase.forbidden) writer.add(forbidden.op, forbidden.place);
    for (const auto& example : phase.examples) writer.add(example->place);
    for (const auto& rule : phase.rules) {
      writer.add(rule->place, rule->shipped, rule->shipped ? "" : fingerprint(*rule, ops));
    }
  }
  return std::move(writer.text);
}

}  // namespace graft::prover
