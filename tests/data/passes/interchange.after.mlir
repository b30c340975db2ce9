module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %2 : i1 then to ^bb2 else to ^bb6
  ^bb2:
    %3 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %3 : i32 to ^bb3
  ^bb3(%4: i32):
    %5 = "neura.icmp"(%4) <{cmpType = "slt"}> {rhs_value = 8 : i32} : (i32) -> i1
    neura.cond_br %5 : i1 then to ^bb4 else to ^bb5
  ^bb4:
    %6 = "neura.mul"(%1) {rhs_value = 8 : i32} : (i32) -> i32
    %7 = "neura.add"(%6, %4) : (i32, i32) -> i32
    %8 = neura.load_indexed %arg0[%7 : i32] !llvm.ptr : i32
    %9 = "neura.add"(%8, %4) : (i32, i32) -> i32
    neura.store_indexed %9 to %arg0[%7 : i32] !llvm.ptr : i32
    %10 = "neura.add"(%4) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %10 : i32 to ^bb3
  ^bb5:
    %11 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %11 : i32 to ^bb1
  ^bb6:
    "neura.return"() : () -> ()
  }
}
