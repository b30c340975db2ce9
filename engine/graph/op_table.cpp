#include "engine/graph/op_table.h"

#include <algorithm>
#include <utility>

#include "support/embedded.h"
#include "support/error.h"
#include "support/text.h"

namespace graft {
namespace {

constexpr std::string_view kCoreTable = "core_ops.table";

template <typename T, size_t N>
T look_up(const std::pair<std::string_view, T> (&entries)[N], std::string_view word) {
  for (const auto& [name, entry] : entries) {
    if (name == word) return entry;
  }
  throw Error("op table: unknown word '" + std::string(word) + "'");
}

Sort parse_sort(std::string_view word) {
  static constexpr std::pair<std::string_view, Sort> kSorts[] = {
      {"int", Sort::shared_int}, {"float", Sort::shared_float}, {"any", Sort::shared_any},
      {"bool", Sort::boolean},   {"address", Sort::address},    {"index", Sort::index},
      {"other", Sort::other},    {"given", Sort::given},        {"none", Sort::none}};
  return look_up(kSorts, word);
}

void add_slot(OpInfo& info, std::string_view word) {
  Slot& slot = info.slots.emplace_back();
  if (word.starts_with('@')) {
    const auto parts = split_at(word.substr(1), "=");
    slot = {Sort::attribute, true, std::string(parts[0]),
            std::string(parts.size() > 1 ? parts[1] : "")};
    return;
  }
  info.variadic = word.ends_with('*');
  slot.folds = word.find('?') != std::string_view::npos;
  if (const size_t at = word.find('@'); at != std::string_view::npos)
    slot.attribute = word.substr(at + 1);
  slot.sort = parse_sort(word.substr(0, word.find_first_of("?*")));
}

void add_property(const OpTable& ops, OpInfo& info, std::string_view word) {
  static constexpr std::pair<std::string_view, bool OpInfo::*> kFlags[] = {
      {"commutes", &OpInfo::commutes}, {"reads", &OpInfo::reads},
      {"writes", &OpInfo::writes},     {"faults", &OpInfo::faults},
      {"pinned", &OpInfo::pinned},     {"lenient", &OpInfo::lenient},
      {"wireless", &OpInfo::wireless}, {"stateful", &OpInfo::stateful},
      {"yields", &OpInfo::yields}};
  const std::string_view value = word.substr(word.find('=') + 1);
  if (word.starts_with("unit=")) {
    for (const std::string_view unit : split_at(value, "+")) info.units.emplace_back(unit);
  } else if (word.starts_with("spelled=")) {
    info.spelling = value;
  } else if (word.starts_with("converts=")) {
    info.converts = value;
  } else if (word.starts_with("words=")) {
    info.slots.back().words = ops.find(value).value();
  } else if (word.starts_with("results=")) {
    info.results = static_cast<unsigned>(std::stoul(std::string(value)));
    info.further.assign(info.results - 1, Sort::boolean);
  } else {
    info.*look_up(kFlags, word) = true;
  }
}

/// Reads an expression such as `add(mul(a,b),c)`, in which `a` is the first operand.
BodyStep::Input parse_body(const OpTable& ops, std::string_view& text,
                           std::vector<BodyStep>& body) {
  const std::string_view name = text.substr(0, text.find_first_of("(,)"));
  text.remove_prefix(name.size());
  if (!text.starts_with('(')) {
    return {BodyStep::Input::Kind::parameter, static_cast<uint32_t>(name[0] - 'a')};
  }
  BodyStep step{ops.find(name).value()};
  while (!text.starts_with(')')) {
    text.remove_prefix(1);
    step.inputs.push_back(parse_body(ops, text, body));
  }
  text.remove_prefix(1);
  body.push_back(std::move(step));
  return {BodyStep::Input::Kind::step, static_cast<uint32_t>(body.size() - 1)};
}

std::optional<Op> find_in(const std::unordered_map<std::string, Op>& ops, std::string_view key) {
  const auto found = ops.find(std::string(key));
  return found == ops.end() ? std::nullopt : std::optional(found->second);
}

bool is_internal(Op op) { return op == Op::unknown || is_wiring(op); }

}  // namespace

const std::shared_ptr<const OpTable>& OpTable::shipped() {
  static const std::shared_ptr<const OpTable> table = [] {
    auto made = std::make_shared<OpTable>();
    for (const bool core : {true, false}) {
      for (const EmbeddedFile& file : shipped_patterns()) {
        if (file.name.ends_with(".table") && (file.name == kCoreTable) == core) {
          made->add_table(file.text);
        }
      }
    }
    return made;
  }();
  return table;
}

void OpTable::add_table(std::string_view text) {
  const std::vector<std::string_view> lines = split_at(text, "\n");
  ops_.reserve(ops_.size() + lines.size());
  for (const std::string_view line : lines) {
    const auto words = split_at(line.substr(0, line.find("//")), " ");
    if (words.empty()) continue;
    const auto arrow = std::find(words.begin(), words.end(), "->");
    if (words.end() - arrow < 2) throw Error("op table: no result in: " + std::string(line));
    OpInfo info;
    info.name = words[0];
    info.slots.reserve(static_cast<size_t>(arrow - words.begin()));
    std::for_each(words.begin() + 1, arrow, [&](auto word) { add_slot(info, word); });
    info.result = parse_sort(arrow[1]);
    const auto equals = std::find(arrow, words.end(), "=");
    std::for_each(arrow + 2, equals, [&](auto word) { add_property(*this, info, word); });
    if (equals != words.end()) {
      std::string_view body = equals[1];
      parse_body(*this, body, info.body);
    }
    add(std::move(info));
  }
}

Op OpTable::add(OpInfo info) {
  if (ops_.size() >= UINT16_MAX) throw Error("more than 65,535 ops are declared");
  const Op op = info.op = static_cast<Op>(ops_.size());
  if (info.spelling.empty()) info.spelling = "neura." + info.name;
  if (op == Op::loop_control) info.parent = 0;
  for (Slot& slot : info.slots) {
    if (slot.sort == Sort::attribute && slot.words == Op::dead) slot.words = op;
  }
  if (!is_internal(op)) {
    // Only a helper of the shipped sets, or an op that yields, can have the name already.
    if (op >= Op::first_declared && !info.units.empty()) {
      by_name_.erase(info.name);
      by_spelling_.erase(info.spelling);
    }
    by_name_.emplace(info.name, op);
    by_spelling_.emplace(info.spelling, op);
  }
  ops_.push_back(std::move(info));
  return op;
}

std::optional<Op> OpTable::find(std::string_view name) const { return find_in(by_name_, name); }

std::optional<Op> OpTable::find_spelled(std::string_view spelling) const {
  return find_in(by_spelling_, spelling);
}

std::vector<std::string> OpTable::names() const {
  std::vector<std::string> all;
  for (const OpInfo& info : ops_) {
    if (!is_internal(info.op)) all.push_back(info.name);
  }
  return all;
}

}  // namespace graft
