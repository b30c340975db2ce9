// The returned value folds to a number. Returns 5.
func.func @kernel() -> i32 attributes {accelerator = "neura", dataflow_mode = "predicate"} {
  %two = "neura.constant"() <{value = 2 : i32}> : () -> !neura.data<i32, i1>
  %five = "neura.add"(%two) {rhs_value = 3 : i32} : (!neura.data<i32, i1>) -> !neura.data<i32, i1>
  neura.return_value %five : !neura.data<i32, i1>
  neura.yield
}
