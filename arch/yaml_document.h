// Typed access to a YAML file, with messages that point into it.
#pragma once

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <string>
#include <vector>

#include "support/error.h"
#include "support/nearest.h"
#include "support/source.h"
#include "support/text.h"

namespace graft::yaml {

using Names = std::vector<std::string>;

inline constexpr size_t kMaxYamlBytes = size_t{1} << 20;

inline bool among(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// A key and its value. Messages point at the key where the value is empty.
struct KeyedValue {
  std::string name;
  YAML::Mark mark;
  YAML::Node value;
};

/// A YAML file whose values are read by type and range.
class YamlFile {
 public:
  explicit YamlFile(const Source& source) : source_(source) {}

  KeyedValue root() const {
    if (source_.text.size() > kMaxYamlBytes) {
      throw Error(fmt::format("{}: larger than the limit of 1 MiB", source_.name));
    }
    // To the parser such a file is one line, which a comment at its start would hide.
    const std::string& text = source_.text;
    if (const size_t at = text.find('\r');
        at != std::string::npos && text.find('\n') == std::string::npos) {
      source_.fail(at, "the lines end in a carriage return alone; save the file with LF or CRLF");
    }
    try {
      // LoadAll never ends on some malformed text, so a second document is looked for by hand.
      const YAML::Node node = YAML::Load(text);
      if (!node.IsNull()) refuse_second_document(node.Mark());
      return {"the file", node.IsNull() ? YAML::Mark() : node.Mark(), node};
    } catch (const YAML::DeepRecursion& error) {
      fail(error.mark, "this YAML is nested too deeply");
    } catch (const YAML::Exception& error) {
      fail(error.mark, "bad YAML: " + error.msg);
    }
  }

  [[noreturn]] void fail(const YAML::Mark& mark, std::string_view message) const {
    refuse_tabs(mark.line + 1);
    source_.fail(static_cast<size_t>(std::max(mark.pos, 0)), message);
  }
  [[noreturn]] void fail(const KeyedValue& setting, std::string_view message) const {
    fail(setting.value.IsScalar() ? setting.value.Mark() : setting.mark, message);
  }

  std::string place(const KeyedValue& setting) const {
    return fmt::format("{}:{}", source_.name, setting.mark.line + 1);
  }

  /// The entries of a map, each of which must have a known name, once.
  std::vector<KeyedValue> entries(const KeyedValue& map, const Names& known,
                                  std::string_view noun = "key") const {
    if (!map.value.IsNull() && !map.value.IsMap()) {
      fail(map, map.name + " must hold lines such as `name: value`");
    }
    std::vector<KeyedValue> found;
    for (const auto& entry : map.value) {
      const KeyedValue setting{entry.first.Scalar(), entry.first.Mark(), entry.second};
      if (setting.name == "<<") fail(setting.mark, "YAML merge keys are not read; list the keys");
      if (!among(known, setting.name)) {
        fail(setting.mark, fmt::format("unknown {} '{}' in {}{}", noun, setting.name, map.name,
                                       did_you_mean(setting.name, known)));
      }
      for (const KeyedValue& earlier : found) {
        if (earlier.name != setting.name) continue;
        fail(setting.mark,
             fmt::format("'{}' was already given on line {}", setting.name, earlier.mark.line + 1));
      }
      found.push_back(setting);
    }
    return found;
  }

  std::vector<KeyedValue> items(const KeyedValue& list) const {
    if (!list.value.IsNull() && !list.value.IsSequence()) fail(list, list.name + " must be a list");
    std::vector<KeyedValue> found;
    for (const auto& item : list.value) {
      found.push_back({"an entry of " + list.name, item.IsNull() ? list.mark : item.Mark(), item});
    }
    return found;
  }

  std::string word(const KeyedValue& setting) const {
    if (!setting.value.IsScalar()) fail(setting, setting.name + " must be a single value");
    return setting.value.Scalar();
  }

  /// The entries of a list, each of which must be a known word.
  Names words(const KeyedValue& list, const Names& known, std::string_view noun) const {
    Names found;
    for (const KeyedValue& item : items(list)) {
      const std::string text = word(item);
      if (!among(known, text)) {
        fail(item, fmt::format("unknown {} '{}' in {}{}", noun, text, list.name,
                               did_you_mean(text, known)));
      }
      if (!among(found, text)) found.push_back(text);
    }
    return found;
  }

  int number(const KeyedValue& setting, int low, int high) const {
    const std::string text = setting.value.IsScalar() ? setting.value.Scalar() : "";
    const std::optional<int> value = to_number<int>(text);
    if (!value || *value < low || *value > high) {
      fail(setting,
           fmt::format("{} must be a whole number from {} to {}", setting.name, low, high));
    }
    return *value;
  }

  bool flag(const KeyedValue& setting) const {
    const std::string text = word(setting);
    bool value = text == "1";
    if (text != "0" && text != "1" && !YAML::convert<bool>::decode(setting.value, value)) {
      fail(setting, setting.name + " must be true or false");
    }
    return value;
  }

 private:
  /// The parser misreads a line that is indented with a tab, and then complains of something else.
  void refuse_tabs(int last_line) const {
    const std::string& text = source_.text;
    size_t start = 0;
    for (int line = 0; line <= last_line && start < text.size(); ++line) {
      const size_t word = text.find_first_not_of(" \t", start);
      if (word == std::string::npos) return;
      const size_t tab = std::string_view(text).substr(start, word - start).find('\t');
      if (tab != std::string::npos && text[word] != '#' && text[word] != '\r' &&
          text[word] != '\n') {
        source_.fail(start + tab, "this line is indented with a tab; YAML needs spaces");
      }
      start = std::min(text.find('\n', word), text.size()) + 1;
    }
  }

  void refuse_second_document(const YAML::Mark& first) const {
    const std::string& text = source_.text;
    const auto start = static_cast<size_t>(first.pos);
    const size_t end = std::min(text.find("\n---", start), text.find("\n...", start));
    if (end != std::string::npos && !YAML::Load(text.substr(end + 4)).IsNull()) {
      source_.fail(end + 1, "a second YAML document; the file must hold one");
    }
  }

  const Source& source_;
};

/// The settings of one map, by name.
class Section {
 public:
  Section(const YamlFile& document, const KeyedValue& map, const Names& known)
      : document_(document), map_(map), settings_(document.entries(map, known)) {}

  const KeyedValue* find(std::string_view name) const {
    const auto found = std::ranges::find(settings_, name, &KeyedValue::name);
    return found == settings_.end() ? nullptr : &*found;
  }
  KeyedValue or_empty(const std::string& name) const {
    const KeyedValue* setting = find(name);
    return setting != nullptr ? *setting : KeyedValue{name, map_.mark, YAML::Node()};
  }
  const KeyedValue& require(std::string_view name) const {
    const KeyedValue* setting = find(name);
    if (setting == nullptr) document_.fail(map_.mark, fmt::format("{} lacks {}", map_.name, name));
    return *setting;
  }
  int number(std::string_view name, int low, int high, int otherwise) const {
    const KeyedValue* setting = find(name);
    return setting != nullptr ? document_.number(*setting, low, high) : otherwise;
  }

 private:
  const YamlFile& document_;
  KeyedValue map_;
  std::vector<KeyedValue> settings_;
};

}  // namespace graft::yaml
