#include "prover/trial/blame.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "support/embedded.h"

namespace graft::prover {
namespace {

/// Whether it is no shipped rule, nor a copy of one.
bool is_new(const Rule& rule) {
  const std::string_view rest = std::string_view(rule.place.source->text).substr(rule.place.offset);
  const std::string_view text = rest.substr(0, std::min(rest.find('}'), rest.size() - 1) + 1);
  return !rule.shipped && std::ranges::none_of(shipped_patterns(), [&](const EmbeddedFile& file) {
    return file.text.find(text) != std::string_view::npos;
  });
}

bool has_fired(const Trial::Failure& failure, const std::string& key) {
  return std::ranges::any_of(failure.fired,
                             [&](const auto& rule) { return rule_key(*rule) == key; });
}

}  // namespace

void assign_blame(Trial& trial, const Suspects& suspects) {
  std::vector<Trial::Failure> left = std::exchange(trial.failures, {});
  while (!left.empty()) {
    const auto failures_of = [&](const std::string& key) {
      return std::ranges::count_if(left, [&](const auto& one) { return has_fired(one, key); });
    };
    const auto suspicion = [&](const std::shared_ptr<const Rule>& rule) {
      const std::string key = rule_key(*rule);
      const Trial::Record& record = trial.records[key];
      return std::tuple(suspects.known.contains(key) || !record.failure.empty(), is_new(*rule),
                        failures_of(key), suspects.likely.contains(key),
                        !suspects.cleared.contains(key), -static_cast<int64_t>(record.graphs));
    };
    const std::string blamed = rule_key(**std::ranges::max_element(left[0].fired, {}, suspicion));
    Trial::Record& record = trial.records[blamed];
    if (record.failure.empty()) {
      record.failure = fmt::format(
          "{}\n  of the {} rules that fired together it is the likeliest: it fired in {} graphs "
          "that went wrong, and in {} that did not",
          left[0].evidence, left[0].fired.size(), failures_of(blamed), record.graphs);
    }
    std::erase_if(left, [&](const Trial::Failure& one) { return has_fired(one, blamed); });
  }
}

}  // namespace graft::prover
