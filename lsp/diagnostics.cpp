#include "lsp/server.h"

#include <algorithm>
#include <charconv>

#include "driver/rulebook.h"
#include "dsl/load.h"
#include "support/error.h"

namespace graft::lsp {
namespace {

/// Takes `:12` from the start of the text; 0 if it is not there.
size_t take_number(std::string_view& text) {
  size_t number = 0;
  if (!text.starts_with(':')) return 0;
  const char* end = std::from_chars(text.data() + 1, text.data() + text.size(), number).ptr;
  if (number != 0) text = {end, text.data() + text.size()};
  return number;
}

/// From one of graft's messages: "file:line[:column]: cause", perhaps with the line and a caret.
Diagnostic located(const Source& document, Severity severity, std::string_view message) {
  if (!message.starts_with(document.name + ':')) return {severity, 0, std::string(message)};
  message.remove_prefix(document.name.size());
  size_t offset = 0;
  for (size_t line = take_number(message); line > 1; --line) {
    offset = document.text.find('\n', offset) + 1;
  }
  const size_t column = take_number(message);
  offset = column != 0 ? offset + column - 1 : document.text.find_first_not_of(" \t", offset);
  std::string cause(message.substr(std::min<size_t>(2, message.size())));
  if (const size_t caret = cause.find(" ^"); column != 0 && caret != std::string::npos) {
    const size_t quoted = cause.find('\n');
    const size_t end = cause.find('\n', cause.find('\n', quoted + 1) + 1);
    if (quoted != std::string::npos) cause.erase(quoted, end - quoted);
  }
  return {severity, std::min(offset, document.text.size()), cause};
}

}  // namespace

std::vector<Diagnostic> load_errors(const Source& document) {
  try {
    RuleLoader().parse(document);
    return {};
  } catch (const Error& error) {
    return {located(document, Severity::error, error.what())};
  }
}

std::vector<Diagnostic> verdicts(const Source& document) {
  prover::CheckReport report;
  try {
    report = prover::check_rules(RuleLoader().parse(document), default_check_options());
  } catch (const Error& error) {
    return {located(document, Severity::error, error.what())};
  }
  std::vector<Diagnostic> found;
  for (const prover::Finding& fault : report.faults) {
    found.push_back(located(document, Severity::error, fault.message));
  }
  for (const prover::Finding& warning : report.warnings) {
    found.push_back(located(document, Severity::warning, warning.message));
  }
  for (const prover::Judgement& rule : report.rules) {
    if (rule.verdict == prover::Verdict::unsound || !rule.place.starts_with(document.name))
      continue;
    found.push_back(located(document, Severity::information,
                            rule.place + ": " + rule.rule + ": " + rule.verdict_text() +
                                (rule.note.empty() ? "" : " (" + rule.note + ')')));
  }
  return found;
}

}  // namespace graft::lsp
