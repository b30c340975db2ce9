module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %2 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %3 = "neura.mul"(%1) {rhs_value = 3 : i32} : (i32) -> i32
    %4 = "neura.add"(%3, %arg2) : (i32, i32) -> i32
    %5 = neura.load_indexed %arg1[%4 : i32] !llvm.ptr : i32
    %6 = "neura.add"(%4) {rhs_value = 1 : i32} : (i32) -> i32
    %7 = neura.load_indexed %arg1[%6 : i32] !llvm.ptr : i32
    %8 = "neura.add"(%5, %7) : (i32, i32) -> i32
    neura.store_indexed %8 to %arg0[%1 : i32] !llvm.ptr : i32
    %9 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %9 : i32 to ^bb1
  ^bb3:
    "neura.return"() : () -> ()
  }
}
