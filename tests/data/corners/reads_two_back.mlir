// A loop that reads two elements back, beside stores that nothing depends on.
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr) attributes {accelerator = "neura", dataflow_mode = "predicate"} {
    %0 = "neura.grant_always"() <{constant_value = true}> : () -> !neura.data<i1, i1>
    %1, %2 = "neura.loop_control"(%0) <{end = 24 : i32, iterationType = "increment", start = 2 : i32, step = 1 : i32}> : (!neura.data<i1, i1>) -> (!neura.data<i32, i1>, !neura.data<i1, i1>)
    %3 = "neura.add"(%1) {rhs_value = -2 : i32} : (!neura.data<i32, i1>) -> !neura.data<i32, i1>
    %4 = neura.load_indexed [%3 : !neura.data<i32, i1>]  {lhs_value = "%arg0"} : !neura.data<i32, i1>
    %5 = neura.load_indexed [%1 : !neura.data<i32, i1>]  {lhs_value = "%arg0"} : !neura.data<i32, i1>
    %6 = "neura.add"(%4, %5) : (!neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i32, i1>
    neura.store_indexed %6 to [%1 : !neura.data<i32, i1>]  {rhs_value = "%arg0"} : !neura.data<i32, i1>
    neura.store_indexed %1 to [%1 : !neura.data<i32, i1>]  {rhs_value = "%arg1"} : !neura.data<i32, i1>
    %7 = "neura.icmp"(%1) <{cmpType = "slt"}> {rhs_value = 5 : i32} : (!neura.data<i32, i1>) -> !neura.data<i1, i1>
    %8 = neura.grant_predicate %1, %7 : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
    neura.store_indexed %1 to [%8 : !neura.data<i32, i1>]  {rhs_value = "%arg2"} : !neura.data<i32, i1>
    %9 = "neura.not"(%2) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
    %10 = "neura.constant"() <{value = true}> : () -> !neura.data<i1, i1>
    %11 = neura.grant_predicate %10, %9 : !neura.data<i1, i1>, !neura.data<i1, i1> -> !neura.data<i1, i1>
    neura.return_void %11 : !neura.data<i1, i1>
    neura.yield
  }
}
