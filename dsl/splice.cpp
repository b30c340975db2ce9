#include "dsl/splice.h"

#include <algorithm>
#include <numeric>

#include "dsl/alternatives.h"
#include "engine/rules/traits.h"

namespace graft {
namespace {

constexpr size_t kMaxSize = 1000;

bool is_literal(const Operand& operand) { return operand.kind == Operand::Kind::computed; }

/// Narrows a variable to the values that are also of this kind.
void narrow(Rule& rule, VariableId id, Variable::Kind kind, size_t offset) {
  using enum Variable::Kind;
  Variable::Kind& known = rule.variables[id].kind;
  if ((known == list) != (kind == list)) {
    rule.place.source->fail(offset, "the pattern takes a list for a value, or a value for a list");
  }
  if (known == any) known = kind;
  if (kind != any && kind != known) {
    contradict(*rule.place.source, offset, "a value cannot be both a wire and an immediate");
  }
}

/// Puts an operand, which may be a literal, in the place of each variable.
class Substitution {
 public:
  Substitution(std::vector<Operand> images, const Source& source, std::optional<size_t> offset)
      : images_(std::move(images)), source_(source), offset_(offset) {}

  void apply(VariableId& id) const {
    if (id == kNoVariable) return;
    if (is_literal(images_[id])) {
      contradict(source_, offset_.value_or(0), "the pattern cannot take a literal here");
    }
    id = images_[id].variable;
  }

  void apply(Expression& expression) const {
    if (expression.variable != kNoVariable && is_literal(images_[expression.variable])) {
      expression = images_[expression.variable].computed;
    }
    apply(expression.variable);
    for (Expression& input : expression.inputs) apply(input);
  }

  void apply(OpForm& form) const {
    form.offset = offset_.value_or(form.offset);
    apply(form.same_op_as);
    for (VariableId& result : form.results) apply(result);
    for (Operand& operand : form.operands) {
      const size_t offset = offset_.value_or(operand.offset);
      if (!is_literal(operand)) operand = images_[operand.variable];
      operand.offset = offset;
    }
  }

  void apply(Condition& condition) const {
    condition.offset = offset_.value_or(condition.offset);
    apply(condition.expression);
    for (OpForm& form : condition.ops) apply(form);
    if (condition.kind == Condition::Kind::binds && is_literal(images_[condition.variable])) {
      condition.kind = Condition::Kind::holds;
      condition.expression = {
          .kind = Expression::Kind::equal,
          .inputs = {condition.expression, images_[condition.variable].computed}};
      condition.variable = kNoVariable;
    }
    apply(condition.variable);
    apply(condition.type.like);
  }

 private:
  std::vector<Operand> images_;
  const Source& source_;
  std::optional<size_t> offset_;
};

Operand operand_for(const Rule& rule, VariableId id) {
  const bool list = rule.variables[id].kind == Variable::Kind::list;
  return {list ? Operand::Kind::list : Operand::Kind::variable, id};
}

}  // namespace

Spliced splice(const NamedPattern::Alternative& alternative, std::span<const Operand> arguments,
               std::span<const VariableId> targets, size_t offset, Rule& rule, SameValues& same) {
  const Rule& netlist = alternative.netlist;
  const Source& source = *rule.place.source;
  std::vector<Operand> images(netlist.variables.size());
  const auto is_set = [&](VariableId id) {
    return is_literal(images[id]) || images[id].variable != kNoVariable;
  };
  const auto set = [&](VariableId id, const Operand& image) {
    const Variable::Kind kind = netlist.variables[id].kind;
    if (!is_literal(image)) {
      narrow(rule, image.variable, kind, offset);
    } else if (kind != Variable::Kind::any && kind != Variable::Kind::immediate) {
      contradict(source, offset, "the pattern cannot take a literal here");
    }
    if (!is_set(id)) {
      images[id] = image;
    } else if (!is_literal(image) && !is_literal(images[id])) {
      same.emplace_back(images[id].variable, image.variable);
    } else {
      source.fail(offset, "an alternative makes a literal stand for another value; use a name");
    }
  };
  for (size_t i = 0; i < arguments.size(); ++i) set(alternative.parameters[i], arguments[i]);
  for (size_t i = 0; i < targets.size(); ++i) {
    set(alternative.results[i], operand_for(rule, targets[i]));
  }
  for (VariableId id = 0; id < images.size(); ++id) {
    if (is_set(id)) continue;
    rule.variables.push_back({"", netlist.variables[id].kind});
    images[id] = operand_for(rule, static_cast<VariableId>(rule.variables.size() - 1));
  }

  Spliced spliced;
  for (const VariableId result : alternative.results) spliced.results.push_back(images[result]);
  const Substitution substitution(std::move(images), source, offset);
  for (OpForm form : netlist.pattern) {
    substitution.apply(form);
    rule.pattern.push_back(std::move(form));
  }
  for (Condition condition : netlist.conditions) {
    substitution.apply(condition);
    rule.conditions.push_back(std::move(condition));
  }
  if (std::max(rule.variables.size(), rule.conditions.size() + rule.pattern.size()) > kMaxSize) {
    source.fail(offset, "with this pattern the rule has more than 1,000 values or conditions");
  }
  spliced.classes = alternative.classes;
  for (auto& entry : spliced.classes) substitution.apply(entry.second);
  return spliced;
}

std::vector<VariableId> merge_variables(Rule& rule, const SameValues& same) {
  std::vector<VariableId> ids(rule.variables.size());
  std::iota(ids.begin(), ids.end(), 0);
  if (same.empty()) return ids;
  for (const auto& [a, b] : same) {
    const VariableId kept = std::min(ids[a], ids[b]);
    const VariableId dropped = std::max(ids[a], ids[b]);
    narrow(rule, kept, rule.variables[dropped].kind, rule.place.offset);
    if (rule.variables[kept].name.empty()) rule.variables[kept].name = rule.variables[dropped].name;
    std::replace(ids.begin(), ids.end(), dropped, kept);
  }
  std::vector<Variable> variables;
  for (VariableId id = 0; id < ids.size(); ++id) {
    if (ids[id] == id) variables.push_back(rule.variables[id]);
    ids[id] = ids[id] == id ? static_cast<VariableId>(variables.size() - 1) : ids[ids[id]];
  }
  rule.variables = std::move(variables);
  std::vector<Operand> images;
  for (const VariableId id : ids) images.push_back(operand_for(rule, id));
  const Substitution substitution(std::move(images), *rule.place.source, std::nullopt);
  for (OpForm& form : rule.pattern) substitution.apply(form);
  for (Condition& condition : rule.conditions) substitution.apply(condition);
  return ids;
}

}  // namespace graft
