#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "dialect/body_reader.h"
#include "dialect/dialect.h"
#include "dialect/mapping_text.h"
#include "dialect/module.h"
#include "dialect/neura_syntax.h"
#include "dialect/outline.h"

namespace graft {
namespace {

using mlir::Attribute;
using mlir::FunctionOutline;
using mlir::Parser;

void read_signature(Parser& in, const FunctionOutline& outline, Function& function) {
  Graph& graph = function.graph;
  KeptHeader& header = function.header;
  graph.file = in.source().name;
  graph.name = outline.name;
  header.visibility = outline.visibility;
  for (const mlir::Parameter& parameter : outline.parameters) {
    graph.arguments.push_back(parameter.type);
    std::string& text = header.arguments.emplace_back();
    for (const std::string_view part : {parameter.attributes, parameter.location}) {
      if (!part.empty()) text += ' ' + in.flatten(part);
    }
  }
  if (outline.results.empty()) return;
  graph.further_results.assign(outline.results.begin() + 1, outline.results.end());
  const std::string result = outline.results[0].text();
  if (result == "!llvm.void") {
    header.result = result;
    return;
  }
  graph.result = outline.results[0];
  if (!outline.result_attributes.empty() && graph.further_results.empty()) {
    header.result = fmt::format("({} {})", result, in.flatten(outline.result_attributes));
  }
}

Form read_form(Parser& in, const Attribute& mode) {
  const std::string_view word = in.string_value(mode);
  if (word == "predicate") return Form::predicate;
  if (word == "steering") return Form::steering;
  if (word == "staged") return Form::control_flow;
  in.fail(mode.value.data(), R"(dataflow_mode must be "predicate", "steering" or "staged")");
}

std::vector<std::string> read_argument_strings(Parser& in, const Attribute& list,
                                               const Graph& graph) {
  std::vector<std::string> strings;
  in.list_value(list, [&] { strings.push_back(mlir::unescape(in.string())); });
  if (strings.size() > graph.arguments.size())
    in.fail(list.value.data(), "this list is longer than that of the arguments");
  return strings;
}

Function read_function(Parser& in, const FunctionOutline& outline, const ReadOptions& options) {
  Function function{Graph(options.ops)};
  Graph& graph = function.graph;
  read_signature(in, outline, function);
  const Attribute* mode = find_attribute(outline.attributes, "dataflow_mode");
  if (mode != nullptr) graph.form = read_form(in, *mode);
  for (const Attribute& attribute : outline.attributes) {
    const std::string_view name = attribute.name;
    if (name == "mapping_info") {
      if (graph.form == Form::control_flow)
        in.fail(attribute.whole.data(), "a sequencer is not mapped");
      if (mode != nullptr) function.mapping = read_mapping_info(in, attribute, graph.form);
      graph.older_dialect |= mode == nullptr;
    } else if (name == "CompiledII" || name == "RecMII" || name == "ResMII") {
      graph.older_dialect = true;
    } else if (name == mlir::kArraysAttribute) {
      graph.globals = read_arrays(in, attribute);
    } else if (name == mlir::kPointeesAttribute) {
      graph.pointees = read_argument_strings(in, attribute, graph);
    } else if (name == mlir::kAccessesAttribute) {
      for (const std::string& word : read_argument_strings(in, attribute, graph)) {
        graph.aliasing.restricted.push_back(word == mlir::kRestrict);
        graph.aliasing.access_types.emplace_back(word == mlir::kRestrict ? "" : word);
      }
    } else if (name == mlir::kMayOverlapAttribute) {
      if (attribute.value != "true" && attribute.value != "false")
        in.fail(attribute.whole.data(), fmt::format("{} must be true or false", name));
      graph.aliasing.may_overlap = attribute.value == "true";
      graph.aliasing.is_fixed = true;
    } else if (name == mlir::kFirstBanksAttribute) {
      for (const int64_t bank : in.integers_value(attribute)) {
        if (bank < 0 || bank > INT32_MAX) in.fail(attribute.value.data(), "banks count from 0");
        graph.first_banks.push_back(static_cast<int>(bank));
      }
    } else if (name != "accelerator" && name != "dataflow_mode") {
      function.header.attributes.push_back(in.flatten(attribute.whole));
    }
  }
  if (!graph.further_results.empty() && graph.form != Form::predicate) {
    in.fail(outline.body.at, "a function can return only one value, unless it is a stage");
  }
  if (mode != nullptr && graph.form == Form::control_flow) {
    function.staged = mlir::read_sequencer(in, outline, graph);
  } else {
    read_body(in, outline, mode != nullptr, options, function);
  }
  return function;
}

/// Adds the text of each stage to `taken`.
void read_stages(Parser& in, const mlir::Outline& outline, const FunctionOutline& sequencer,
                 const ReadOptions& options, Staged& staged, std::map<const char*, size_t>& taken) {
  for (size_t index = 0; index < staged.stages.size(); ++index) {
    const std::string name = staged.stages[index].graph.name;
    const auto found = std::ranges::find(outline.functions, name, &FunctionOutline::name);
    if (found == outline.functions.end() || found->is_llvm) {
      in.fail(sequencer.text.data(),
              fmt::format("this calls @{}, which the file does not define", name));
    }
    Function stage = read_function(in, *found, options);
    if (!stage.mapping || stage.graph.form != Form::predicate) {
      in.fail(found->text.data(), "a stage must be in mapped form");
    }
    mlir::define_stage(staged, index, {std::move(stage.graph), std::move(*stage.mapping)});
    if (!found->is_marked) taken[found->text.data()] = found->text.size();
  }
}

/// The text from `from` to `to`, without the parts that are `taken`.
std::string text_between(const char* from, const char* to,
                         const std::map<const char*, size_t>& taken) {
  std::string text;
  for (auto part = taken.lower_bound(from); part != taken.end() && part->first < to; ++part) {
    text.append(from, part->first);
    text.erase(text.find_last_not_of(" \t\r\n") + 1);
    from = part->first + part->second;
  }
  return text.append(from, to);
}

}  // namespace

Module read_module(const Source& source, const ReadOptions& options) {
  Parser in(source);
  std::map<size_t, Function> read_early;
  const mlir::Outline outline =
      read_outline(in, [&](const FunctionOutline& function, size_t index) {
        const bool wanted =
            options.function.empty() ? function.is_marked : function.name == options.function;
        if (!wanted || function.is_llvm) return false;
        read_early.emplace(index, read_function(in, function, options));
        return true;
      });
  Module module{.graph_file = source.name};
  const std::vector<size_t> chosen = choose_functions(source, outline, options.function);
  std::map<const char*, size_t> stage_texts;
  for (const size_t index : chosen) {
    const FunctionOutline& found = outline.functions[index];
    if (found.is_llvm) {
      in.fail(found.text.data(), "this function is in the LLVM dialect, not in Neura's");
    }
    const auto early = read_early.find(index);
    Function& function = module.functions.emplace_back(
        early != read_early.end() ? std::move(early->second) : read_function(in, found, options));
    function.header.location = in.flatten(found.location);
    if (function.staged) read_stages(in, outline, found, options, *function.staged, stage_texts);
  }
  const char* passed = source.text.data();
  for (size_t i = 0; i < chosen.size(); ++i) {
    const std::string_view text = outline.functions[chosen[i]].text;
    module.functions[i].text_before = text_between(passed, text.data(), stage_texts);
    passed = text.data() + text.size();
  }
  module.text_after = text_between(passed, source.text.data() + source.text.size(), stage_texts);
  return module;
}

}  // namespace graft
