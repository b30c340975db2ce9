#include "dsl/load.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "dsl/compile.h"
#include "support/embedded.h"
#include "support/error.h"
#include "support/nearest.h"

namespace graft {
namespace {

using Kind = Syntax::Kind;
constexpr std::string_view kExtension = ".rules";
constexpr size_t kMaxImportDepth = 16;
constexpr size_t kMaxPhases = 1000;

const EmbeddedFile* find_shipped(const std::string& name) {
  for (const EmbeddedFile& file : shipped_patterns()) {
    if (file.name == name + std::string(kExtension)) return &file;
  }
  return nullptr;
}

}  // namespace

struct RuleLoader::State {
  Scope shipped_scope;
  Scope user_scope{.ops = shipped_scope.ops, .outer = &shipped_scope};
  std::set<std::string> loaded;
  std::vector<std::string> imported_by_users;
  size_t phases = 0;

  size_t import_depth = 0;
  Examples shipped_examples = Examples::read;

  RuleSet load(const std::string& name, const std::filesystem::path& folder) {
    if (const EmbeddedFile* file = find_shipped(name)) {
      if (!loaded.insert(name).second) return {user_scope.ops};
      return parse({"patterns/" + std::string(file->name), std::string(file->text)}, true);
    }
    const std::filesystem::path path = folder / name;
    std::error_code ignored;
    if (name.find_first_of("/.") == std::string::npos && name != "-" && !exists(path, ignored)) {
      throw Error(fmt::format("'{}' is neither a file nor a shipped rule set ({}){}", name,
                              fmt::join(shipped_sets(), ", "), did_you_mean(name, shipped_sets())));
    }
    const std::filesystem::path identity = weakly_canonical(path, ignored);
    if (!loaded.insert(identity.empty() ? path : identity).second) return {user_scope.ops};
    return parse(read_source(path, kMaxRuleFileBytes), false);
  }

  RuleSet parse(Source text, bool shipped) {
    const auto source = std::make_shared<const Source>(std::move(text));
    Scope& scope = shipped ? shipped_scope : user_scope;
    RuleSet rules{scope.ops};
    // Its patterns serve as terms, which need no import.
    if (!shipped) load("terms", {});
    const Syntax file = parse_syntax(*source, shipped ? shipped_examples : Examples::read);
    for (const Syntax& item : file.children) {
      scope.source = source;
      if (item.kind == Kind::import) {
        merge_rules(rules, imported(scope, item));
      } else if (item.kind == Kind::phase) {
        merge_rules(rules, {scope.ops, {phase(scope, item)}});
      } else if (item.kind != Kind::example) {
        declare(scope, item);
      } else {
        rules.examples.push_back(
            std::make_shared<Example>(compile_example(scope, item, Form::predicate)));
      }
    }
    return rules;
  }

  RuleSet imported(const Scope& scope, const Syntax& item) {
    if (import_depth == kMaxImportDepth) scope.fail(item, "imports are nested more than 16 deep");
    const std::filesystem::path folder = std::filesystem::path(scope.source->name).parent_path();
    std::string name(item[0].text);
    if (item[0].kind == Kind::string) {
      name = name.substr(1, name.size() - 2);
      std::error_code ignored;
      if (find_shipped(name) == nullptr && !is_regular_file(folder / name, ignored)) {
        scope.fail(item[0], fmt::format("there is no file '{}'", (folder / name).string()));
      }
    } else if (find_shipped(name) == nullptr) {
      scope.fail(item[0], fmt::format("no shipped rule set is named '{}'{}", name,
                                      did_you_mean(name, shipped_sets())));
    }
    if (!scope.is_shipped() && find_shipped(name) != nullptr) imported_by_users.push_back(name);
    ++import_depth;
    RuleSet rules = load(name, folder);
    --import_depth;
    return rules;
  }

  static void set_option(const Scope& scope, Phase& made, const Syntax& option) {
    const std::string_view word = option[0].text;
    if (word == "once" || word == "choose") {
      made.once = true;
      made.chooses |= word == "choose";
    } else if (word == "before" || word == "after") {
      if (option[1].text == made.name) scope.fail(option, "a phase cannot be placed by itself");
      (word == "before" ? made.before : made.after) = option[1].text;
    } else if (option[1].text == "predicate" || option[1].text == "steering") {
      (word == "on" ? made.on : made.makes) =
          option[1].text == "predicate" ? Form::predicate : Form::steering;
    } else if (word == "on" && option[1].text == "control_flow") {
      made.on = Form::control_flow;
    } else {
      scope.fail(option[1], word == "on" ? "expected 'control_flow', 'predicate' or 'steering'"
                                         : "expected 'predicate' or 'steering'");
    }
  }

  Phase phase(Scope& scope, const Syntax& syntax) {
    if (++phases > kMaxPhases) scope.fail(syntax, "more than 1,000 phases");
    Phase made{std::string(syntax[0].text), scope.place(syntax[0])};
    std::set<std::string_view> rule_names;
    const auto add_rules = [&](const Syntax& name, std::vector<Rule> alternatives, bool inexact) {
      if (!rule_names.insert(name.text).second) {
        scope.fail(name, fmt::format("this phase already has a rule '{}'", name.text));
      }
      uint32_t number = 0;
      for (Rule& rule : alternatives) {
        rule.shipped = scope.is_shipped();
        rule.inexact = inexact;
        rule.alternative = number++;
        rule.alternatives = static_cast<uint32_t>(alternatives.size());
        made.rules.push_back(std::make_shared<Rule>(std::move(rule)));
      }
    };
    for (const Syntax& item : std::span(syntax.children).subspan(1)) {
      if (item.kind == Kind::option) {
        set_option(scope, made, item);
      } else if (item.kind == Kind::rule || item.kind == Kind::inexact) {
        const Syntax& text = item.kind == Kind::rule ? item : item[0];
        add_rules(text[0], compile_rule(scope, text), item.kind == Kind::inexact);
      } else if (item.kind == Kind::fuse) {
        for (const Syntax& name : item.children) add_rules(name, compile_fuse(scope, name), false);
      } else if (item.kind == Kind::use) {
        const Scope& owner = scope.phases.contains(item[0].text) ? scope : shipped_scope;
        const auto used = owner.phases.find(item[0].text);
        if (used == owner.phases.end()) {
          scope.fail(item[0], fmt::format("no phase '{}' comes before this one; import its set",
                                          item[0].text));
        }
        made.rules.insert(made.rules.end(), used->second.begin(), used->second.end());
      } else if (item.kind == Kind::forbid) {
        for (const Syntax& name : item.children) {
          for (const Op op : scope.class_named(name).ops)
            made.forbidden.push_back({op, scope.place(name)});
        }
      } else {
        made.examples.push_back(std::make_shared<Example>(
            compile_example(scope, item, made.on.value_or(Form::predicate))));
      }
    }
    scope.phases.try_emplace(made.name, made.rules);
    return made;
  }
};

std::vector<std::string> shipped_sets() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : shipped_patterns()) {
    if (!file.name.ends_with(kExtension)) continue;
    names.emplace_back(file.name.substr(0, file.name.size() - kExtension.size()));
  }
  std::sort(names.begin(), names.end());
  return names;
}

RuleLoader::RuleLoader(Examples shipped_examples) : state_(std::make_unique<State>()) {
  state_->shipped_examples = shipped_examples;
}
RuleLoader::~RuleLoader() = default;

RuleSet RuleLoader::load(const std::string& name) { return state_->load(name, {}); }
RuleSet RuleLoader::parse(Source source) { return state_->parse(std::move(source), false); }
std::shared_ptr<const OpTable> RuleLoader::ops() const { return state_->user_scope.ops; }

std::span<const std::string> RuleLoader::imported_sets() const { return state_->imported_by_users; }

RuleSet load_rules(std::span<const std::string> names, Examples shipped_examples) {
  RuleLoader loader(shipped_examples);
  RuleSet rules{loader.ops()};
  for (const std::string& name : names) merge_rules(rules, loader.load(name));
  return rules;
}

RuleSet parse_rules(Source source) { return RuleLoader().parse(std::move(source)); }

}  // namespace graft
