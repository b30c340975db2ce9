// Two returns whose triggers differ in type. Stores 1 to a[0] if x is positive.
func.func @kernel(%arg0: !llvm.ptr, %arg1: i32) attributes {accelerator = "neura", dataflow_mode = "predicate"} {
  %x = "neura.grant_once"() <{constant_value = "%arg1"}> : () -> !neura.data<i32, i1>
  %positive = "neura.icmp"(%x) <{cmpType = "sgt"}> {rhs_value = 0 : i32} : (!neura.data<i32, i1>) -> !neura.data<i1, i1>
  %one = "neura.constant"() <{value = 1 : i32}> : () -> !neura.data<i32, i1>
  %value = neura.grant_predicate %one, %positive : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
  "neura.store"(%value) {rhs_value = "%arg0"} : (!neura.data<i32, i1>) -> ()
  neura.return_void %value : !neura.data<i32, i1>
  %other = "neura.not"(%positive) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
  %token = neura.grant_predicate %other, %other : !neura.data<i1, i1>, !neura.data<i1, i1> -> !neura.data<i1, i1>
  neura.return_void %token : !neura.data<i1, i1>
  neura.yield
}
