#include "tests/arch/kernels.h"

#include "dialect/module.h"
#include "engine/graph/graph.h"
#include "tests/support/fixtures.h"

namespace graft::test {

Graph case_graph(const std::string& path) {
  const Source source = read_source(path.starts_with('/') ? path : data_path("cases/" + path));
  Graph graph = read_module(source).functions.front().graph;
  legalize(graph);
  return graph;
}

Array named_array(const std::string& name) {
  return read_array(read_source(data_path("arch/" + name + ".yaml")), *OpTable::shipped());
}

Array array_of(const std::string& yaml) {
  return read_array({"a.yaml", yaml}, *OpTable::shipped());
}

Graph fan_graph(int users) {
  Graph graph;
  const Type word = Type::integer(32);
  const Value back = graph.add(Op::prev, word, {});
  const Value hub = graph.add(Op::phi, word, {back}, 1);
  std::vector<Value> feeds;
  for (int i = 0; i < users; ++i) feeds.push_back(graph.add(Op::not_, word, {hub}, 2 + i));
  graph.set_operands(back.node(), feeds);
  return graph;
}

}  // namespace graft::test
