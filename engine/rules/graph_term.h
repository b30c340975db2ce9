#pragma once

#include <algorithm>
#include <utility>

#include "engine/analysis/analyses.h"
#include "engine/rules/term.h"

namespace graft {
namespace detail {

inline Datum as_datum(const Graph&, Datum datum) { return datum; }
inline Datum as_datum(const Graph&, bool truth) { return Datum::of(truth); }
inline Datum as_datum(const Graph& graph, Value value) { return Datum::of(graph, value); }

template <auto function, typename Result, typename... Values, size_t... index>
Datum call(Result (*)(Analyses&, Values...), const Snapshot& snapshot,
           [[maybe_unused]] std::span<const Datum> arguments, std::index_sequence<index...>) {
  if ((!arguments[index].value || ...)) return Datum::undefined();
  return as_datum(snapshot.graph, function(*snapshot.analyses, arguments[index].value...));
}

template <typename Result, typename... Values>
constexpr unsigned arity(Result (*)(Analyses&, Values...)) {
  return sizeof...(Values);
}

}  // namespace detail

/// The term for a function of Analyses and values of the graph. It gives a bool, Value or Datum.
template <auto function>
constexpr Term graph_term(std::string_view name) {
  return {name, detail::arity(function), Term::Reach::whole_graph,
          [](const Snapshot& snapshot, std::span<const Datum> arguments) {
            return detail::call<function>(function, snapshot, arguments,
                                          std::make_index_sequence<detail::arity(function)>());
          }};
}

}  // namespace graft
