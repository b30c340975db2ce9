// Mutation testing of `graft check`: makes one small change to the text of a shipped rule, checks
// the rule as if a user had written it, and counts the changes that get through.
//
// A mutant that the prover proves is equivalent. So that this does not rest on the prover alone,
// each such mutant is also run on random programs, and counts as missed if one goes wrong. Every
// other mutant that passes counts as missed, though some of those are equivalent too.
//
//   build/tests/mutations [MUTANTS [SEED [SET...]]]
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "driver/rulebook.h"
#include "dsl/load.h"
#include "prover/trial/differential.h"
#include "support/embedded.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/random.h"

namespace {

using namespace graft;
using Kind = Syntax::Kind;

constexpr size_t kMutants = 200;
constexpr double kSecondOpinion = 0.1;  // the effort of the runs of a proved mutant

/// Each word may become the other of its pair.
constexpr std::pair<std::string_view, std::string_view> kPairs[] = {
    // clang-format off
    {"add", "sub"}, {"mul", "add"}, {"div", "udiv"}, {"rem", "urem"}, {"and", "or"}, {"xor", "or"},
    {"ashr", "lshr"}, {"shl", "lshr"}, {"sext", "zext"}, {"fadd", "fsub"}, {"fmax", "fmin"},
    {"grant_once", "grant_always"}, {"true_steer", "false_steer"}, {"true", "false"},
    {"\"slt\"", "\"sle\""}, {"\"sgt\"", "\"sge\""}, {"\"ult\"", "\"ule\""}, {"\"ugt\"", "\"uge\""},
    {"\"eq\"", "\"ne\""}, {"\"increment\"", "\"decrement\""}, {"smallest", "largest"},
    {"lowest", "highest"}, {"<", "<="}, {">", ">="}, {"==", "!="}, {"+", "-"}, {"&&", "||"},
    // clang-format on
};

/// One stretch of a set's text, and what takes its place.
struct Mutation {
  const Source* set;
  std::string_view rule;  // its name there
  std::string_view old_text;
  std::string new_text;

  size_t offset_of(std::string_view part) const {
    return static_cast<size_t>(part.data() - set->text.data());
  }
};

std::string_view from_to(std::string_view first, std::string_view last) {
  return {first.data(), last.data() + last.size()};
}

bool commutes(std::string_view name) {
  const std::optional<Op> op = OpTable::shipped()->find(name);
  return op && (*OpTable::shipped())[*op].commutes;
}

/// Lists the mutations of one set.
class Mutator {
 public:
  Mutator(const Source& set, std::vector<Mutation>& found) : set_(set), found_(found) {}

  void run() { find_rules(parse_syntax(set_, Examples::skip)); }

 private:
  void find_rules(const Syntax& syntax) {
    if (syntax.kind == Kind::inexact) return;
    if (syntax.kind != Kind::rule) {
      for (const Syntax& child : syntax.children) find_rules(child);
      return;
    }
    rule_ = syntax[0].text;
    for (const Syntax& side : std::span(syntax.children).subspan(1)) mutate(side);
  }

  void add(std::string_view old_text, std::string new_text) {
    found_.push_back({&set_, rule_, old_text, std::move(new_text)});
  }

  void mutate(const Syntax& syntax) {
    const auto& parts = syntax.children;
    if (syntax.kind == Kind::if_ || syntax.kind == Kind::unless) add(syntax.text, "if true ");
    if (syntax.kind == Kind::number && syntax.text.find('.') == std::string_view::npos) {
      add(syntax.text, std::to_string(std::stoull(std::string(syntax.text), nullptr, 0) + 1));
    }
    for (const auto& [one, other] : kPairs) {
      if (parts.empty() && syntax.text == one) add(syntax.text, std::string(other));
      if (parts.empty() && syntax.text == other) add(syntax.text, std::string(one));
    }
    for (size_t i = 1; i + 1 < parts.size(); ++i) {
      if (syntax.kind == Kind::call && !(i == 1 && commutes(parts[0].text)))
        swap(parts[i].text, parts[i + 1].text);
      if (syntax.kind == Kind::chain && parts[i].text == "&&") drop_around(parts, i);
    }
    for (const Syntax& part : parts) mutate(part);
  }

  void swap(std::string_view first, std::string_view second) {
    if (first != second) add(from_to(first, second), fmt::format("{}, {}", second, first));
  }

  /// Drops the guard after an `&&`, and the one before it if that is the first of its kind.
  void drop_around(const std::vector<Syntax>& chain, size_t at) {
    const auto joins = [&](size_t i) { return chain[i].text == "&&" || chain[i].text == "||"; };
    size_t last = at + 1;
    while (last + 1 < chain.size() && !joins(last + 1)) ++last;
    add(from_to(chain[at + 1].text, chain[last].text), "true ");
    size_t first = at - 1;
    while (first > 0 && !joins(first - 1)) --first;
    if (first == 0 || chain[first - 1].text == "||") {
      add(from_to(chain[first].text, chain[at - 1].text), "true ");
    }
  }

  const Source& set_;
  std::vector<Mutation>& found_;
  std::string_view rule_;
};

/// The text of a shipped set, with its parts NAME_PART in place of their imports.
std::string whole_text(const std::string& set, std::set<std::string>& written) {
  if (!written.insert(set).second) return "";
  std::string text(
      std::ranges::find(shipped_patterns(), set + ".rules", &EmbeddedFile::name)->text);
  const std::string import = "\nimport " + set.substr(0, set.find('_')) + "_";
  for (size_t at = 0; (at = text.find(import)) != std::string::npos;) {
    const size_t name = text.find(' ', at) + 1;
    const size_t end = text.find('\n', name);
    text.replace(at + 1, end - at - 1, whole_text(text.substr(name, end - name), written));
  }
  return text;
}

struct Mutant {
  Mutation mutation;
  RuleSet rules;    // in which only the changed rule is a user's, so that only it is judged
  std::string key;  // of that rule
};

/// Nothing if the changed text cannot be read.
std::optional<Mutant> make_mutant(const Mutation& mutation) {
  Source changed{"mutant.rules", mutation.set->text};
  changed.text.replace(mutation.offset_of(mutation.old_text), mutation.old_text.size(),
                       mutation.new_text);
  Mutant mutant{mutation};
  try {
    mutant.rules = parse_rules(std::move(changed));
  } catch (const Error&) {
    return std::nullopt;
  }
  for (Phase& phase : mutant.rules.phases) {
    for (auto& rule : phase.rules) {
      if (rule->shipped) continue;
      if (rule->place.offset == mutation.offset_of(mutation.rule)) {
        mutant.key = prover::rule_key(*rule);
        continue;
      }
      auto copy = std::make_shared<Rule>(*rule);
      copy->shipped = true;
      rule = std::move(copy);
    }
  }
  return mutant;
}

enum Fate : uint8_t { kUnsound, kOtherFault, kEquivalent, kMissed, kFates };

bool runs_right(const Mutant& mutant) {
  prover::Trial trial;
  prover::try_examples(mutant.rules, trial);
  prover::try_programs(mutant.rules, mutant.rules, {mutant.key}, kSecondOpinion, trial);
  return trial.failures.empty() && trial.records[mutant.key].failure.empty();
}

Fate fate_of(const Mutant& mutant, const prover::CheckOptions& options) {
  const prover::CheckReport report = prover::check_rules(mutant.rules, options);
  const prover::Verdict verdict = report.rules.at(0).verdict;
  if (verdict == prover::Verdict::unsound) return kUnsound;
  if (verdict == prover::Verdict::proved) return runs_right(mutant) ? kEquivalent : kMissed;
  return report.faults.empty() ? kMissed : kOtherFault;
}

void print_row(std::string_view name, const std::array<size_t, kFates>& count) {
  const size_t rejected = count[kUnsound] + count[kOtherFault];
  const size_t differing = rejected + count[kMissed];
  fmt::print(
      "{:<14} {:>7} {:>10} {:>7} {:>11} {:>6} {:>7.1f}%\n", name, differing + count[kEquivalent],
      count[kEquivalent], count[kUnsound], count[kOtherFault], count[kMissed],
      100.0 * static_cast<double>(rejected) / static_cast<double>(std::max<size_t>(differing, 1)));
}

void run(size_t wanted, uint64_t seed, const std::vector<std::string>& names) {
  std::vector<Source> sets;
  for (const std::string& name : whole_shipped_sets()) {
    std::set<std::string> written;
    if (names.empty() || std::ranges::count(names, name) != 0)
      sets.push_back({name, whole_text(name, written)});
  }
  std::vector<Mutation> all;
  for (const Source& set : sets) {
    parse_rules(set);  // or no mutant of it could be read, and none would count
    Mutator(set, all).run();
  }
  Random random(seed);
  std::vector<Mutant> sample;
  size_t drawn = 0;
  for (; drawn < all.size() && sample.size() < wanted; ++drawn) {
    std::swap(all[drawn], all[drawn + random.below(all.size() - drawn)]);
    if (auto mutant = make_mutant(all[drawn])) sample.push_back(std::move(*mutant));
  }
  fmt::print("{} of {} mutations drawn, of which {} can be read\n", drawn, all.size(),
             sample.size());

  const prover::CheckOptions options = default_check_options();
  std::vector<Fate> fates(sample.size());
  const auto judge = [&](size_t i, size_t /*slot*/) { fates[i] = fate_of(sample[i], options); };
  for_each_in_order(sample.size(), judge, [&](size_t i, size_t /*slot*/) {
    const Mutation& mutation = sample[i].mutation;
    if (fates[i] == kMissed) {
      fmt::print("missed: {} {}: `{}` became `{}`\n", mutation.set->name, mutation.rule,
                 mutation.old_text, mutation.new_text);
    }
    return std::fflush(stdout) == 0;
  });

  std::map<std::string, std::array<size_t, kFates>> groups;
  std::array<size_t, kFates> total{};
  for (size_t i = 0; i < sample.size(); ++i) {
    const Mutation& mutation = sample[i].mutation;
    const std::string& set = mutation.set->name;
    ++groups[set == "steering"                   ? set
             : set == "llvm" || set == "upgrade" ? "llvm, upgrade"
                                                 : "fusions"][fates[i]];
    ++total[fates[i]];
  }
  fmt::print("sets           mutants equivalent unsound other fault missed rejected\n");
  for (const auto& [name, count] : groups) print_row(name, count);
  print_row("all", total);
}

}  // namespace

int main(int count, char** words) {
  try {
    run(count > 1 ? std::stoul(words[1]) : kMutants, count > 2 ? std::stoul(words[2]) : 1,
        {words + std::min(count, 3), words + count});
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
