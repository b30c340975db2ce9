// A guarded outer loop tests at the bottom, against a function of an argument.
module {
  func.func @kernel(%arg0: i32, %arg1: !llvm.ptr) attributes {accelerator = "neura", dataflow_mode = "predicate"} {
    %0 = "neura.grant_once"() <{constant_value = "%arg0"}> : () -> !neura.data<i32, i1>
    %1 = "neura.icmp"(%0) <{cmpType = "sgt"}> {rhs_value = 1 : i32} : (!neura.data<i32, i1>) -> !neura.data<i1, i1>
    %2 = "neura.constant"() <{value = 0 : i32}> : () -> !neura.data<i32, i1>
    %3 = neura.grant_predicate %2, %1 : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
    %4 = "neura.constant"() <{value = "%arg0"}> : () -> !neura.data<i32, i1>
    %5 = "neura.add"(%4) {rhs_value = -1 : i32} : (!neura.data<i32, i1>) -> !neura.data<i32, i1>
    %6 = "neura.not"(%1) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
    %7 = "neura.constant"() <{value = true}> : () -> !neura.data<i1, i1>
    %8 = neura.grant_predicate %7, %6 : !neura.data<i1, i1>, !neura.data<i1, i1> -> !neura.data<i1, i1>
    %9 = neura.reserve : !neura.data<i32, i1>
    %10 = "neura.phi"(%3, %9) : (!neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i32, i1>
    %11 = neura.reserve : !neura.data<i32, i1>
    %12 = "neura.phi"(%10, %11) : (!neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i32, i1>
    %13 = "neura.add"(%12) {rhs_value = 1 : i32} : (!neura.data<i32, i1>) -> !neura.data<i32, i1>
    %14 = "neura.icmp"(%12) <{cmpType = "slt"}> {rhs_value = 9 : i32} : (!neura.data<i32, i1>) -> !neura.data<i1, i1>
    %15 = neura.grant_predicate %13, %14 : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
    neura.ctrl_mov %15 -> %11 : !neura.data<i32, i1> !neura.data<i32, i1>
    neura.store_indexed %12 to [%12 : !neura.data<i32, i1>]  {rhs_value = "%arg1"} : !neura.data<i32, i1>
    %16 = "neura.not"(%14) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
    %17, %18 = "neura.loop_control"(%16, %5) <{iterationType = "increment", start = 1 : i32, step = 1 : i32}> : (!neura.data<i1, i1>, !neura.data<i32, i1>) -> (!neura.data<i32, i1>, !neura.data<i1, i1>)
    neura.ctrl_mov %17 -> %9 : !neura.data<i32, i1> !neura.data<i32, i1>
    %19 = "neura.not"(%18) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
    %20 = neura.grant_predicate %7, %19 : !neura.data<i1, i1>, !neura.data<i1, i1> -> !neura.data<i1, i1>
    %21 = "neura.phi"(%8, %20) : (!neura.data<i1, i1>, !neura.data<i1, i1>) -> !neura.data<i1, i1>
    neura.return_void %21 : !neura.data<i1, i1>
    neura.yield
  }
}
