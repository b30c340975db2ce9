module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: i32) attributes {accelerator = "neura", graft.pointees = ["i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %2 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %3 = "neura.xor"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    %4 = neura.load_indexed %arg0[%3 : i32] !llvm.ptr : i32
    %5 = "neura.add"(%4, %1) : (i32, i32) -> i32
    neura.store_indexed %5 to %arg0[%3 : i32] !llvm.ptr : i32
    %6 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %6 : i32 to ^bb1
  ^bb3:
    "neura.return"() : () -> ()
  }
}
