module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.and"(%arg2) {rhs_value = -2 : i32} : (i32) -> i32
    %1 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    %2 = "neura.icmp"(%1, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    %3 = "neura.sel"(%2, %0, %1) : (i1, i32, i32) -> i32
    neura.br %1 : i32 to ^bb1
  ^bb1(%4: i32):
    %5 = "neura.icmp"(%4, %3) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %5 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    neura.store_indexed %4 to %arg0[%4 : i32] !llvm.ptr : i32
    %6 = "neura.add"(%4) {rhs_value = 1 : i32} : (i32) -> i32
    neura.store_indexed %6 to %arg0[%6 : i32] !llvm.ptr : i32
    %7 = "neura.add"(%4) {rhs_value = 2 : i32} : (i32) -> i32
    neura.br %7 : i32 to ^bb1
  ^bb3:
    %8 = "neura.icmp"(%3, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %8 : i1 then to ^bb4 else to ^bb8
  ^bb4:
    neura.br %3 : i32 to ^bb5
  ^bb5(%9: i32):
    %10 = "neura.icmp"(%9, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %10 : i1 then to ^bb6 else to ^bb7
  ^bb6:
    neura.store_indexed %9 to %arg0[%9 : i32] !llvm.ptr : i32
    %11 = "neura.add"(%9) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %11 : i32 to ^bb5
  ^bb7:
    neura.br to ^bb8
  ^bb8:
    "neura.return"() : () -> ()
  }
}
