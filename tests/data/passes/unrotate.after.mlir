module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %2 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    neura.store_indexed %1 to %arg0[%1 : i32] !llvm.ptr : i32
    %3 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %3 : i32 to ^bb1
  ^bb3:
    "neura.return"() : () -> ()
  }
}
