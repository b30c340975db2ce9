module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: i32) -> i32 attributes {accelerator = "neura", graft.pointees = ["i16", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0, %0 : i32, i32 to ^bb1
  ^bb1(%1: i32, %2: i32):
    %3 = "neura.icmp"(%2, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %3 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %4 = "neura.mul"(%2) {rhs_value = 2 : i32} : (i32) -> i32
    %5 = neura.load_indexed %arg0[%4 : i32] !llvm.ptr : i32
    %6 = "neura.shl"(%5) {rhs_value = 16 : i32} : (i32) -> i32
    %7 = "neura.ashr"(%6) {rhs_value = 16 : i32} : (i32) -> i32
    %8 = "neura.ashr"(%5) {rhs_value = 16 : i32} : (i32) -> i32
    %9 = "neura.mul"(%7, %8) : (i32, i32) -> i32
    %10 = "neura.add"(%1, %9) : (i32, i32) -> i32
    %11 = "neura.add"(%2) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %10, %11 : i32, i32 to ^bb1
  ^bb3:
    "neura.return"(%1) : (i32) -> ()
  }
}
