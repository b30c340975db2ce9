module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1) <{cmpType = "slt"}> {rhs_value = 4 : i32} : (i32) -> i1
    neura.cond_br %2 : i1 then to ^bb2 else to ^bb6
  ^bb2:
    %3 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    %4 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %4, %4, %4 : i32, i32, i32 to ^bb3
  ^bb3(%5: i32, %6: i32, %7: i32):
    %8 = "neura.icmp"(%6, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %8 : i1 then to ^bb4 else to ^bb5
  ^bb4:
    %9 = neura.load_indexed %arg1[%6 : i32] !llvm.ptr : i32
    %10 = "neura.mul"(%9, %1) : (i32, i32) -> i32
    %11 = "neura.add"(%5, %10) : (i32, i32) -> i32
    %12 = "neura.add"(%6) {rhs_value = 1 : i32} : (i32) -> i32
    %13 = "neura.mul"(%9, %3) : (i32, i32) -> i32
    %14 = "neura.add"(%7, %13) : (i32, i32) -> i32
    neura.br %11, %12, %14 : i32, i32, i32 to ^bb3
  ^bb5:
    neura.store_indexed %5 to %arg0[%1 : i32] !llvm.ptr : i32
    neura.store_indexed %7 to %arg0[%3 : i32] !llvm.ptr : i32
    %15 = "neura.add"(%1) {rhs_value = 2 : i32} : (i32) -> i32
    neura.br %15 : i32 to ^bb1
  ^bb6:
    "neura.return"() : () -> ()
  }
}
