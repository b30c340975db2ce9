#include "frontend/source_types.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <unordered_map>

#include "interp/word.h"

namespace graft::frontend {
namespace {

constexpr int kMaxSourceDepth = 64;
constexpr size_t kMaxRecords = 64;         // pointers that lead further have no known target
constexpr size_t kMaxTypesSeen = 100'000;  // types that are looked at for one parameter
constexpr uint64_t kMaxInRegisters = 16;   // bytes of a struct that is passed by value

uint64_t number_in(std::string_view text) {
  uint64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::optional<Record> repeated(const std::optional<Record>& element, uint64_t count) {
  Record all;
  if (!element || count == 0 || !all.append(*element, 0, count)) return std::nullopt;
  all.size = count * element->size;
  return all;
}

/// The types of a module, each known by its text, and the records that pointers lead to.
class Types {
 public:
  explicit Types(const IrModule& module) {
    for (const Entity& entity : module.entities) entities_.emplace(entity.name, &entity);
  }
  Types(const Types&) = delete;
  Types& operator=(const Types&) = delete;
  virtual ~Types() = default;

  Pointee pointee(std::string_view element) {
    work_ = 0;
    targets_.clear();
    target(element);
    std::vector<std::optional<Record>> found;
    while (found.size() < targets_.size()) found.push_back(record(targets_[found.size()], 0));
    std::vector<int> places;
    Pointee all;
    for (const std::optional<Record>& each : found) {
      const bool is_known = each && !each->fields.empty();
      if (!is_known && all.records.empty()) return {};
      places.push_back(is_known ? static_cast<int>(all.records.size()) : -1);
      if (is_known) all.records.push_back(*each);
    }
    for (Record& each : all.records) {
      for (Field& field : each.fields) {
        if (field.target >= 0) field.target = places[static_cast<size_t>(field.target)];
      }
    }
    return all;
  }

 protected:
  /// Nothing for what has no fields of one meaning, such as a union.
  virtual std::optional<Record> record(std::string_view type, int depth) = 0;
  virtual std::string_view without_arrays(std::string_view type) = 0;

  Tokens definition(std::string_view name) const {
    const auto found = entities_.find(plain_name(name));
    return found == entities_.end() || name.empty() ? Tokens() : tokens_of(found->second->text);
  }
  bool is_past_limits(int depth) { return depth > kMaxSourceDepth || ++work_ > kMaxTypesSeen; }

  int target(std::string_view type) {
    type = without_arrays(type);
    const auto found = std::find(targets_.begin(), targets_.end(), type);
    if (found != targets_.end()) return static_cast<int>(found - targets_.begin());
    if (targets_.size() == kMaxRecords) return -1;
    targets_.push_back(type);
    return static_cast<int>(targets_.size() - 1);
  }

 private:
  std::unordered_map<std::string_view, const Entity*> entities_;
  std::vector<std::string_view> targets_;
  size_t work_ = 0;
};

class DebugTypes : public Types {
 public:
  using Types::Types;

  bool is_void(std::string_view type) const { return definition(bare(type)).empty(); }

  /// What each pointer among the parameters points to; nothing if they cannot be told apart.
  std::optional<std::vector<std::string_view>> pointer_parameters(const Entity& function) {
    const Signature signature(function);
    const std::string_view rest = std::string_view(function.text).substr(signature.end);
    const Tokens tail = tokens_of(rest.substr(0, rest.find('{')));
    const auto mark = std::find(tail.begin(), tail.end(), "!dbg");
    if (tail.end() - mark < 2) return std::nullopt;
    const std::vector<std::string_view> declared =
        list(metadata_field(definition(metadata_field(definition(mark[1]), "type")), "types"));
    if (declared.empty()) return std::nullopt;

    std::vector<const Signature::Parameter*> pointers;
    for (const Signature::Parameter& each : signature.parameters) {
      if (each.is_pointer()) pointers.push_back(&each);
    }
    std::vector<std::string_view> found;
    const auto next_is = [&](std::string_view attribute) {
      return found.size() < pointers.size() &&
             has_token(pointers[found.size()]->attributes, attribute);
    };
    if (next_is("sret")) found.push_back(declared[0]);
    for (size_t i = 1; i < declared.size(); ++i) {
      const Tokens node = definition(bare(declared[i]));
      const bool in_memory =
          bytes(node, "size") > kMaxInRegisters || has_token(node, "DIFlagTypePassByReference");
      if (is_struct(node) && in_memory) {
        found.push_back(declared[i]);
        continue;
      }
      const size_t before = found.size();
      const bool is_copied = next_is("byval");
      add_pointers(declared[i], found, 0);
      if (is_copied && found.size() > before) return std::nullopt;
    }
    return found.size() == pointers.size() ? std::optional(found) : std::nullopt;
  }

 private:
  static std::string_view tag(const Tokens& node) { return metadata_field(node, "tag"); }
  static std::string_view base(const Tokens& node) { return metadata_field(node, "baseType"); }
  static uint64_t bytes(const Tokens& node, std::string_view field) {
    return number_in(metadata_field(node, field)) / 8;
  }
  static bool is_struct(const Tokens& node) {
    return tag(node) == "DW_TAG_structure_type" || tag(node) == "DW_TAG_class_type";
  }
  static bool is_pointer(const Tokens& node) {
    return tag(node) == "DW_TAG_pointer_type" || tag(node).ends_with("reference_type");
  }

  std::vector<std::string_view> list(std::string_view name) const {
    Tokens entries = definition(name);
    if (!entries.empty()) entries.erase(entries.begin());
    std::erase_if(entries, [](std::string_view each) {
      return each != "null" && (each.size() < 2 || each[0] != '!');
    });
    return entries;
  }

  std::vector<Tokens> members(const Tokens& node) const {
    std::vector<Tokens> found;
    for (const std::string_view name : list(metadata_field(node, "elements"))) {
      Tokens member = definition(name);
      const bool takes_room = tag(member) == "DW_TAG_member" || tag(member) == "DW_TAG_inheritance";
      if (takes_room && !has_token(member, "DIFlagStaticMember"))
        found.push_back(std::move(member));
    }
    return found;
  }

  /// Without typedefs and qualifiers.
  std::string_view bare(std::string_view type, std::string_view also = "DW_TAG_typedef") const {
    for (int depth = 0; depth < kMaxSourceDepth; ++depth) {
      const Tokens node = definition(type);
      const std::string_view kind = tag(node);
      if (kind != also && kind != "DW_TAG_typedef" && kind != "DW_TAG_const_type" &&
          kind != "DW_TAG_volatile_type" && kind != "DW_TAG_restrict_type" &&
          kind != "DW_TAG_atomic_type") {
        break;
      }
      type = base(node);
    }
    return type;
  }

  std::string_view without_arrays(std::string_view type) override {
    return bare(type, "DW_TAG_array_type");
  }

  /// A small struct is passed as its fields.
  void add_pointers(std::string_view type, std::vector<std::string_view>& found, int depth) {
    const Tokens node = definition(bare(type));
    if (is_pointer(node)) found.push_back(base(node));
    if (!is_struct(node) || is_past_limits(depth)) return;
    for (const Tokens& member : members(node)) add_pointers(base(member), found, depth + 1);
  }

  static std::optional<Record> number(const Tokens& node) {
    const std::string_view encoding = metadata_field(node, "encoding");
    const uint64_t count = encoding == "DW_ATE_complex_float" ? 2 : 1;
    const uint64_t size = bytes(node, "size") / count;
    const bool is_float = encoding.ends_with("float");
    if (!std::has_single_bit(size) || size > 8 || (is_float && size < 4)) return std::nullopt;
    const auto width = static_cast<unsigned>(8 * size);
    const bool is_boolean = encoding == "DW_ATE_boolean" && size == 1;
    return repeated(
        Record::of(is_float ? Type::floating(width) : Type::integer(is_boolean ? 1 : width)),
        count);
  }

  std::optional<Record> record(std::string_view type, int depth) override {
    const Tokens node = definition(bare(type));
    if (is_past_limits(depth) || has_token(node, "DIFlagFwdDecl")) return std::nullopt;
    if (is_pointer(node)) return Record::of(Type::pointer(), target(base(node)));
    if (has_token(node, "!DIBasicType") || tag(node) == "DW_TAG_enumeration_type") {
      return number(node);
    }
    if (tag(node) == "DW_TAG_array_type") {
      const std::optional<Record> element = record(base(node), depth + 1);
      return repeated(element,
                      element && element->size > 0 ? bytes(node, "size") / element->size : 0);
    }
    if (!is_struct(node)) return std::nullopt;
    Record all;
    for (const Tokens& member : members(node)) {
      if (has_token(member, "DIFlagBitField") || has_token(member, "DIFlagVirtual")) return {};
      const std::optional<Record> part = record(base(member), depth + 1);
      if (!part || !all.append(*part, bytes(member, "offset"))) return std::nullopt;
    }
    if (all.size > bytes(node, "size")) return std::nullopt;
    all.size = bytes(node, "size");
    return all;
  }
};

/// LLVM's own types. They show neither padding nor bit fields, so a struct counts only if it has no
/// bytes among wider fields.
class LlvmTypes : public Types {
 public:
  using Types::Types;

 private:
  std::string_view without_arrays(std::string_view type) override {
    const Tokens tokens = tokens_of(type);
    TokenSpan rest = tokens;
    while (rest.size() > 4 && rest[0] == "[" && rest.back() == "]") {
      rest = rest.subspan(3, rest.size() - 4);
    }
    return text_of(rest);
  }

  std::optional<Record> record(std::string_view type, int depth) override {
    const Tokens tokens = tokens_of(type);
    const TokenSpan all = tokens;
    if (tokens.empty() || is_past_limits(depth)) return std::nullopt;
    if (type == "ptr") return Record::of(Type::pointer());
    if (tokens.back() == "*") {
      return Record::of(Type::pointer(), target(text_of(all.first(all.size() - 1))));
    }
    if (tokens.size() > 4 && tokens[2] == "x" && (tokens[0] == "[" || tokens[0] == "<")) {
      return repeated(record(text_of(all.subspan(3, all.size() - 4)), depth + 1),
                      number_in(tokens[1]));
    }
    if (tokens[0] == "{" && tokens.back() == "}")
      return fields(all.subspan(1, all.size() - 2), depth);
    if (type[0] == '%') {
      const Tokens named = definition(type);
      if (named.size() < 4 || type.find("union.") != std::string_view::npos) return std::nullopt;
      return record(text_of(TokenSpan(named).subspan(3)), depth + 1);
    }
    const Type number = Type::parse(type == "float" ? "f32" : type == "double" ? "f64" : type);
    if (!number.is_integer() && !number.is_float()) return std::nullopt;
    return Record::of(number);
  }

  std::optional<Record> fields(TokenSpan list, int depth) {
    Record all;
    uint64_t end = 0;
    uint64_t widest = 1;
    const auto aligned = [&](uint64_t alignment) {
      return (end + alignment - 1) / alignment * alignment;
    };
    for (const TokenSpan type : split_at_commas(list)) {
      const std::optional<Record> part = record(text_of(type), depth + 1);
      if (!part) return std::nullopt;
      uint64_t alignment = 1;
      for (const Field& field : part->fields) {
        alignment = std::max<uint64_t>(alignment, stride_of(field.type));
      }
      if (!all.append(*part, aligned(alignment))) return std::nullopt;
      end = aligned(alignment) + part->size;
      widest = std::max(widest, alignment);
    }
    all.size = aligned(widest);
    const auto may_be_padding = [&](const Field& field) {
      return widest > 1 && field.count > 1 && stride_of(field.type) == 1;
    };
    if (std::any_of(all.fields.begin(), all.fields.end(), may_be_padding)) return std::nullopt;
    return all;
  }
};

/// The one type by which unoptimised code steps or accesses a pointer, through its variables.
std::string_view used_type(const Entity& function, std::string_view parameter) {
  std::set<std::string_view> values = {parameter};
  std::set<std::string_view> variables;
  std::set<std::string_view> types;
  edit_lines(function.text, [&](std::string_view line) {
    const Tokens tokens = tokens_of(line);
    const bool has_result = tokens.size() > 3 && tokens[1] == "=";
    if (!has_result && (tokens.empty() || tokens[0] != "store")) return "";
    const std::string_view op = tokens[has_result ? 2 : 0];
    TokenSpan rest = TokenSpan(tokens).subspan(has_result ? 3 : 1);
    while (!rest.empty() && (rest[0] == "inbounds" || rest[0] == "nuw")) rest = rest.subspan(1);
    if (op == "bitcast" && after_type(rest, 0) < rest.size() &&
        values.contains(rest[after_type(rest, 0)])) {
      values.insert(tokens[0]);
    }
    const std::vector<TokenSpan> parts = split_at_commas(rest);
    if (parts.size() < 2 || (op != "load" && op != "store" && op != "getelementptr")) return "";
    const std::string_view address = parts[1].back();
    if (values.contains(address)) types.insert(text_of(parts[0].first(after_type(parts[0], 0))));
    if (op == "store" && values.contains(parts[0].back())) variables.insert(address);
    if (op == "load" && variables.contains(address)) values.insert(tokens[0]);
    return "";
  });
  return types.size() == 1 ? *types.begin() : "";
}

}  // namespace

std::string_view metadata_kind(const Entity& node) {
  const std::string_view text = node.text;
  const size_t start = text.find('!', 1);
  return start == std::string_view::npos ? "" : text.substr(start, text.find('(') - start);
}

std::string_view metadata_field(TokenSpan node, std::string_view name, std::string_view otherwise) {
  for (size_t i = 0; i + 2 < node.size(); ++i) {
    if (node[i] == name && node[i + 1] == ":") return node[i + 2];
  }
  return otherwise;
}

std::vector<Pointee> declared_pointees(const IrModule& module, const Entity& function,
                                       bool is_optimized) {
  DebugTypes debug_types(module);
  LlvmTypes llvm_types(module);
  const auto declared = debug_types.pointer_parameters(function);
  std::vector<Pointee> pointees;
  size_t next = 0;
  for (const Signature::Parameter& parameter : Signature(function).parameters) {
    Pointee& pointee = pointees.emplace_back();
    if (!parameter.is_pointer()) continue;
    const std::string_view type = parameter.type;
    const bool may_be_void =
        declared ? debug_types.is_void((*declared)[next]) : type == "i8*" || type == "ptr";
    if (declared) {
      pointee = debug_types.pointee((*declared)[next++]);
    } else if (!may_be_void) {
      pointee = llvm_types.pointee(type.substr(0, type.size() - 1));
    }
    if (may_be_void && !is_optimized) {
      pointee = llvm_types.pointee(used_type(function, parameter.name));
    }
  }
  return pointees;
}

}  // namespace graft::frontend
