// The terms that compute numbers.
#include <algorithm>
#include <array>
#include <utility>

#include "engine/graph/fold.h"
#include "engine/graph/number_domain.h"
#include "engine/rules/bit_functions.h"
#include "engine/rules/term.h"

namespace graft {
namespace {

using Arguments = std::span<const Datum>;

Datum call(const BitFunction& function, Arguments arguments) {
  Type type;
  for (const Datum& argument : arguments.first(function.arity)) {
    const Immediate& number = argument.immediate;
    if (!argument.is_number() || number.kind != Immediate::Kind::integer) return Datum::undefined();
    if (type.is_none()) type = number.type;
  }
  std::array<Word, 2> in{};
  for (size_t i = 0; i < function.arity; ++i) {
    in[i] = wrap(arguments[i].immediate.bits, type.width());
  }
  NumberDomain numbers;
  const Word result = compute(numbers, function, in.data(), type.width());
  if (function.gives == BitFunction::Gives::truth) return Datum::of(result != 0);
  return Datum::of(
      Immediate::of_integer(function.gives == BitFunction::Gives::number ? type : Type(), result));
}

Datum folded(const Snapshot& snapshot, Arguments of) {
  const Graph& graph = snapshot.graph;
  if (!of[0].value.is_wire()) return of[0].is_number() ? of[0] : Datum();
  const NodeId id = of[0].value.node();
  const auto is_constant = [&](Value value) { return bool{graph.constant_behind(value)}; };
  if (!std::ranges::all_of(graph.operands(id), is_constant)) return {};
  std::vector<Immediate> operands;
  for (const Value value : graph.operands(id)) {
    operands.push_back(graph.immediate(graph.constant_behind(value)));
  }
  const std::optional<Immediate> value = fold(graph.ops, graph[id].op, graph[id].type, operands);
  return value ? Datum::of(*value) : Datum();
}

template <size_t... index>
constexpr auto make_terms(std::index_sequence<index...>) {
  return std::array{
      Term{"folded", 1, Term::Reach::local, folded},
      Term{kBitFunctions[index].name, kBitFunctions[index].arity, Term::Reach::local,
           [](const Snapshot&, Arguments of) { return call(kBitFunctions[index], of); }}...};
}

constexpr auto kNumberTerms = make_terms(std::make_index_sequence<std::size(kBitFunctions)>());

}  // namespace

std::span<const Term> number_terms() { return kNumberTerms; }

}  // namespace graft
