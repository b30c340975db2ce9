// The bounds of a loop_control are computed in its header.
module {
  func.func @kernel(%arg0: !llvm.ptr) -> i32 attributes {accelerator = "neura", dataflow_mode = "predicate"} {
    %0 = "neura.grant_once"() <{constant_value = true}> : () -> !neura.data<i1, i1>
    %1 = "neura.grant_once"() <{constant_value = 2 : i32}> : () -> !neura.data<i32, i1>
    %2 = "neura.constant"() <{value = 1 : i32}> : () -> !neura.data<i32, i1>
    %3 = neura.reserve : !neura.data<i1, i1>
    %4 = "neura.phi"(%0, %3) : (!neura.data<i1, i1>, !neura.data<i1, i1>) -> !neura.data<i1, i1>
    %5 = "neura.constant"() <{value = "%arg0"}> : () -> !neura.data<!llvm.ptr, i1>
    %6 = neura.grant_predicate %5, %4 : !neura.data<!llvm.ptr, i1>, !neura.data<i1, i1> -> !neura.data<!llvm.ptr, i1>
    %7 = "neura.load"(%6) : (!neura.data<!llvm.ptr, i1>) -> !neura.data<i32, i1>
    %8 = neura.reserve : !neura.data<i32, i1>
    %9 = "neura.phi"(%1, %8) : (!neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i32, i1>
    %10 = "neura.add"(%9, %7) : (!neura.data<i32, i1>, !neura.data<i32, i1>) -> !neura.data<i32, i1>
    %11, %12 = "neura.loop_control"(%4, %9, %10, %2) <{iterationType = "increment"}> : (!neura.data<i1, i1>, !neura.data<i32, i1>, !neura.data<i32, i1>, !neura.data<i32, i1>) -> (!neura.data<i32, i1>, !neura.data<i1, i1>)
    %13 = neura.grant_predicate %12, %12 : !neura.data<i1, i1>, !neura.data<i1, i1> -> !neura.data<i1, i1>
    neura.ctrl_mov %13 -> %3 : !neura.data<i1, i1> !neura.data<i1, i1>
    %14 = neura.grant_predicate %9, %12 : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
    neura.ctrl_mov %14 -> %8 : !neura.data<i32, i1> !neura.data<i32, i1>
    %15 = "neura.not"(%12) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
    %16 = neura.grant_predicate %9, %15 : !neura.data<i32, i1>, !neura.data<i1, i1> -> !neura.data<i32, i1>
    neura.return_value %16 : !neura.data<i32, i1>
    neura.yield
  }
}
