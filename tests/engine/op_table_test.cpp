#include "engine/graph/op_table.h"

#include <doctest/doctest.h>

namespace graft {

TEST_CASE("the core table lists its ops in the order of the enum") {
  const OpTable& ops = *OpTable::shipped();
  CHECK(ops[Op::prev].name == "prev");
  CHECK(ops[Op::constant].name == "constant");
  CHECK(ops[Op::fadd].name == "fadd");
  CHECK(ops[Op::gep].name == "gep");
  CHECK(ops[Op::phi].name == "phi");
  CHECK(ops[Op::order].name == "order");
  CHECK(ops.find_spelled("neura.constant") == Op::constant);
}

}  // namespace graft
