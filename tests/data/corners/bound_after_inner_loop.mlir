// A loop_control tests after an inner loop, against a bound that passes through it.
module {
  func.func @kernel(%arg0: i32, %arg1: !llvm.ptr) -> i32 attributes {accelerator = "neura", dataflow_mode = "predicate"} {
    %0 = "neura.grant_once"() <{constant_value = "%arg0"}> : () -> !neura.data<i32, i1>
    %1 = neura.reserve : !neura.data<i32, i1>
    %2 = "neura.phi"(%0, %1) : (!neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i32, i1>
    %3 = neura.reserve : !neura.data<i32, i1>
    %4 = "neura.phi"(%2, %3) : (!neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i32, i1>
    %5 = "neura.icmp"(%4, %4) <{cmpType = "eq"}> : (!neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i1, i1>
    %6 = "neura.constant"() <{value = "%arg1"}> : () -> !neura.data<!llvm.ptr, i1>
    %7 = neura.grant_predicate %6, %5 : !neura.data<!llvm.ptr, i1>, !neura.data<i1, i1> -> !neura.data<!llvm.ptr, i1>
    %8 = "neura.load"(%7) : (!neura.data<!llvm.ptr, i1>) -> !neura.data<i32, i1>
    %9 = "neura.icmp"(%8) <{cmpType = "ne"}> {rhs_value = 0 : i32} : (!neura.data<i32, i1>) -> !neura.data<i1, i1>
    %10 = neura.grant_predicate %4, %9 : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
    neura.ctrl_mov %10 -> %3 : !neura.data<i32, i1> !neura.data<i32, i1>
    "neura.store"(%4) {rhs_value = "%arg1"} : (!neura.data<i32, i1>) -> ()
    %11 = "neura.not"(%9) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
    %12, %13 = "neura.loop_control"(%11, %4) <{iterationType = "increment", start = 0 : i32, step = 1 : i32}> : (!neura.data<i1, i1>, !neura.data<i32, i1>) -> (!neura.data<i32, i1>, !neura.data<i1, i1>)
    %14 = neura.grant_predicate %4, %13 : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
    neura.ctrl_mov %14 -> %1 : !neura.data<i32, i1> !neura.data<i32, i1>
    %15 = "neura.not"(%13) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
    %16 = neura.grant_predicate %4, %15 : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
    neura.return_value %16 : !neura.data<i32, i1>
    neura.yield
  }
}
