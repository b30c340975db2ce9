// A function in any form: its stages, and the sequencer that calls them if it has one. Every form
// but staged form is one stage.
#pragma once

#include <cassert>
#include <optional>
#include <span>
#include <string_view>

#include "engine/graph/staged.h"

namespace graft {

class Program {
 public:
  enum class Kind : uint8_t { control_flow, predicate, steering, mapped, placed, staged };

  explicit Program(Graph graph = Graph(), std::optional<Mapping> mapping = {})
      : code_{Graph()}, is_on_array_(mapping.has_value()) {
    assert(!mapping || mapping->placements.size() == graph.size());
    code_.stages.push_back({std::move(graph), std::move(mapping).value_or(Mapping())});
  }
  explicit Program(Staged staged) : code_(std::move(staged)), is_on_array_(true) {
    assert(!code_.blocks.empty());
  }

  /// Their mappings are empty unless the program is on an array.
  std::span<const Stage> stages() const { return code_.stages; }
  std::span<Stage> stages() { return code_.stages; }
  /// With the stages that it calls; null if there is none.
  const Staged* sequencer() const { return code_.blocks.empty() ? nullptr : &code_; }

  /// The graph of the only stage, or else the sequencer's signature.
  const Graph& graph() const { return sequencer() ? code_.signature : code_.stages[0].graph; }
  void set_first_banks(std::vector<int> banks) {
    (sequencer() ? code_.signature : code_.stages[0].graph).first_banks = std::move(banks);
  }
  /// That of the only stage; null if it has none, or if there is a sequencer.
  const Mapping* mapping() const {
    return is_on_array_ && !sequencer() ? &code_.stages[0].mapping : nullptr;
  }

  /// Whether it is mapped, placed or staged.
  bool is_on_array() const { return is_on_array_; }
  Kind kind() const {
    if (sequencer()) return Kind::staged;
    if (graph().form == Form::steering) return is_on_array_ ? Kind::placed : Kind::steering;
    if (graph().form == Form::control_flow) return Kind::control_flow;
    return is_on_array_ ? Kind::mapped : Kind::predicate;
  }
  std::string_view kind_name() const {
    constexpr std::string_view kNames[] = {"control-flow", "predicate", "steering",
                                           "mapped",       "placed",    "staged"};
    return kNames[static_cast<size_t>(kind())];
  }

  /// The highest of the stages; 0 without a modulo mapping.
  int ii() const { return code_.ii(); }
  int control_words() const { return code_.control_words(); }
  size_t op_count() const { return code_.op_count(); }

 private:
  Staged code_;  // without blocks, only its one stage means anything
  bool is_on_array_;
};

}  // namespace graft
