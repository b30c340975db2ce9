#include "view/dot.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace graft::view {
namespace {

/// The bytes of the well-formed character that starts the text, or 0.
size_t character_length(std::string_view text) {
  const char* end = text.data();
  const uint32_t code = boost::locale::utf::utf_traits<char>::decode(end, end + text.size());
  const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
  const bool is_reserved = code > 0x10ffff || (code & 0xfffe) == 0xfffe;  // or not decoded
  return is_control || is_reserved ? 0 : static_cast<size_t>(end - text.data());
}

}  // namespace

std::string op_label(const Graph& graph, NodeId id) {
  std::string label = graph.op_name(id);
  std::vector<std::string> operands;
  bool folded = false;
  for (const Value value : graph.operands(id)) {
    if (value.is_wire()) {
      if (graph.op(value) != Op::block) operands.emplace_back("_");
    } else if (const Immediate& immediate = graph.immediate(value);
               immediate.kind == Immediate::Kind::keyword) {
      label.append(" ").append(immediate.keyword().text());
    } else {
      const bool is_global = immediate.kind == Immediate::Kind::global;
      operands.push_back(is_global ? "@" + graph.globals[immediate.bits].name : immediate.text());
      folded = true;
    }
  }
  if (folded) label += fmt::format(" {}", fmt::join(operands, ", "));
  return printable(label, 60);
}

std::string op_with_line(const Graph& graph, NodeId id) {
  const uint32_t line = graph[id].line;
  return op_label(graph, id) + (line == 0 ? "" : fmt::format(" on line {}", line));
}

std::string_view op_colour(const Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  if (op == Op::unknown) return "#e5e7eb";
  if (graph.info(id).accesses_memory()) return "#fde6b8";
  if (graph.info(id).stateful || is_return(op)) return "#e6d9fb";
  const bool control = graph.info(id).lenient || op == Op::constant || op == Op::grant_always ||
                       op == Op::br || op == Op::cond_br || op == Op::order;
  return control ? "#d9f0e1" : "#d8e8fd";
}

bool is_fused(const Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  return graph.info(id).stateful || op == Op::load_indexed || op == Op::store_indexed ||
         !graph.info(id).body.empty();
}

std::string printable(std::string_view text, size_t most) {
  std::string clean;
  while (!text.empty() && clean.size() < most) {
    const size_t length = character_length(text);
    clean += length == 0 ? "?" : text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return text.empty() ? clean : clean + "...";
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text, std::string::npos)) {
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace graft::view
