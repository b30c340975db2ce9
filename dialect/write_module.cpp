#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

#include "dialect/body_plan.h"
#include "dialect/body_reader.h"
#include "dialect/dialect.h"
#include "dialect/mapping_text.h"
#include "dialect/module.h"
#include "dialect/neura_syntax.h"
#include "support/parallel.h"

namespace graft {
namespace {

using mlir::BodyPlan;

constexpr NodeId kChunkNodes = 1024;

enum class Role : uint8_t { kernel, sequencer, stage };

/// Nothing if the strings are all empty.
void add_argument_strings(std::string_view name, std::vector<std::string> strings,
                          std::vector<std::string>& attributes) {
  if (std::ranges::all_of(strings, &std::string::empty)) return;
  for (std::string& text : strings) text = mlir::quote(text);
  attributes.push_back(fmt::format("{} = [{}]", name, fmt::join(strings, ", ")));
}

void add_aliasing(const Graph& graph, std::vector<std::string>& attributes) {
  const Aliasing& assumed = graph.aliasing;
  if (std::ranges::none_of(graph.arguments, &Type::is_address)) return;
  if (assumed.may_overlap || assumed.is_fixed)
    attributes.push_back(fmt::format("{} = {}", mlir::kMayOverlapAttribute, assumed.may_overlap));
  std::vector<std::string> words(graph.arguments.size());
  for (size_t a = 0; a < words.size(); ++a) {
    if (assumed.may_overlap && a < assumed.access_types.size())
      words[a] = assumed.access_types[a].text();
    if (a < assumed.restricted.size() && assumed.restricted[a]) words[a] = mlir::kRestrict;
  }
  add_argument_strings(mlir::kAccessesAttribute, std::move(words), attributes);
}

std::string attributes_text(const BodyPlan& plan, Role role) {
  const Graph& graph = plan.graph;
  std::vector<std::string> attributes = plan.header.attributes;
  if (role != Role::stage) attributes.emplace_back("accelerator = \"neura\"");
  if (role == Role::sequencer) {
    attributes.emplace_back("dataflow_mode = \"staged\"");
  } else if (graph.form != Form::control_flow) {
    attributes.push_back(fmt::format("dataflow_mode = \"{}\"", form_name(graph.form)));
  }
  if (plan.mapping != nullptr) attributes.push_back(mlir::mapping_info_text(*plan.mapping));
  if (!plan.own_arrays.empty()) attributes.push_back(mlir::arrays_text(plan.own_arrays));
  add_argument_strings(mlir::kPointeesAttribute, graph.pointees, attributes);
  add_aliasing(graph, attributes);
  if (!graph.first_banks.empty()) {
    attributes.push_back(fmt::format("{} = array<i32: {}>", mlir::kFirstBanksAttribute,
                                     fmt::join(graph.first_banks, ", ")));
  }
  std::sort(attributes.begin(), attributes.end());
  return fmt::to_string(fmt::join(attributes, ", "));
}

std::string header_text(const BodyPlan& plan, Role role) {
  const KeptHeader& header = plan.header;
  const Graph& graph = plan.graph;
  std::string text = "func.func ";
  if (!header.visibility.empty()) text += header.visibility + ' ';
  text += mlir::symbol_text(graph.name) + '(';
  for (size_t i = 0; i < graph.arguments.size(); ++i) {
    text += fmt::format("{}%arg{}: {}", i == 0 ? "" : ", ", i, graph.arguments[i].text());
    if (i < header.arguments.size()) text += header.arguments[i];
  }
  text += ')';
  if (!graph.further_results.empty()) {
    text += " -> (" + mlir::types_text(graph.results()) + ')';
  } else if (!header.result.empty() || !graph.result.is_none()) {
    text += " -> " + (header.result.empty() ? graph.result.text() : header.result);
  }
  return text + " attributes {" + attributes_text(plan, role) + "} {\n";
}

std::string closing_text(const BodyPlan& plan, std::string_view indent) {
  const std::string& location = plan.header.location;
  return fmt::format("{}}}{}{}", indent, location.empty() ? "" : " ", location);
}

/// Threads format chunks of nodes, which reach the sink in order.
void write_function(const BodyPlan& plan, std::string_view indent, const TextSink& sink,
                    Role role = Role::kernel) {
  sink(header_text(plan, role));
  const NodeId size = plan.graph.size();
  const size_t chunks = size > kRunLength && plan.mapping == nullptr ? size / kChunkNodes : 1;
  std::array<std::string, kSlots> texts;
  const auto format = [&](size_t chunk, size_t slot) {
    write_nodes(plan, chunk * size / chunks, (chunk + 1) * size / chunks, indent, texts[slot]);
  };
  for_each_in_order(chunks, format, [&](size_t /*chunk*/, size_t slot) {
    sink(texts[slot]);
    return true;
  });
  sink(closing_text(plan, indent));
}

/// `plans` are those of the signature, and then of each stage.
void write_staged(const Function& function, std::span<const BodyPlan* const> plans,
                  std::string_view indent, const TextSink& sink) {
  sink(header_text(*plans[0], Role::sequencer) + mlir::sequencer_text(*function.staged, indent));
  sink(closing_text(*plans[0], indent));
  for (const BodyPlan* stage : plans.subspan(1)) {
    sink(fmt::format("\n{}", indent));
    write_function(*stage, indent, sink, Role::stage);
  }
}

/// Passes text through, with line breaks so that the functions beside it have their own lines.
/// Returns the indent of what follows.
std::string_view write_between(std::string_view text, bool after_function, bool before_function,
                               const TextSink& sink) {
  constexpr size_t kMaxIndent = 16;
  const size_t first = text.find_first_not_of(" \t\r");
  if (after_function && (first == std::string_view::npos || text[first] != '\n')) sink("\n");
  if (!text.empty()) sink(text);
  const std::string_view last_line = text.substr(text.find_last_of("\r\n") + 1);
  if (last_line.find_first_not_of(" \t") == std::string_view::npos) {
    return last_line.substr(0, kMaxIndent);
  }
  if (before_function) sink("\n");
  return {};
}

}  // namespace

void write_module(const Module& module, const TextSink& sink) {
  std::deque<KeptHeader> headers;
  std::deque<BodyPlan> all;
  std::vector<std::vector<const BodyPlan*>> plans;
  for (const Function& function : module.functions) {
    if (!function.staged) {
      const Mapping* mapping = function.mapping ? &*function.mapping : nullptr;
      plans.push_back({&all.emplace_back(function.graph, mapping, function.header)});
      continue;
    }
    KeptHeader& sequencer = headers.emplace_back(function.header);
    sequencer.symbols.clear();  // it passes every array as one of its own
    const KeptHeader& of_stages = headers.emplace_back(
        KeptHeader{.visibility = "private", .op_locations = sequencer.op_locations});
    plans.push_back({&all.emplace_back(function.staged->signature, nullptr, sequencer)});
    for (const Stage& stage : function.staged->stages) {
      plans.back().push_back(&all.emplace_back(stage.graph, &stage.mapping, of_stages));
    }
  }
  for (size_t i = 0; i < plans.size(); ++i) {
    const Function& function = module.functions[i];
    const std::string_view indent = write_between(function.text_before, i > 0, true, sink);
    function.staged ? write_staged(function, plans[i], indent, sink)
                    : write_function(*plans[i][0], indent, sink);
  }
  write_between(module.text_after, !plans.empty(), false, sink);
}

std::string to_text(const Module& module) {
  std::string text;
  write_module(module, [&](std::string_view chunk) { text += chunk; });
  return text;
}

std::string to_text(const Graph& graph, const Mapping* mapping) {
  std::string text = "module {\n  ";
  write_function(BodyPlan(graph, mapping, {}), "  ",
                 [&](std::string_view chunk) { text += chunk; });
  return text + "\n}\n";
}

}  // namespace graft
