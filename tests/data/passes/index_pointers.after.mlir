module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: i32) -> i32 attributes {accelerator = "neura", graft.pointees = ["i32", ""]} {
    %0 = "neura.and"(%arg1) {rhs_value = 7 : i32} : (i32) -> i32
    %1 = neura.sext %0 : i32 -> i64
    %2 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    %3 = "neura.constant"() <{value = 0 : i64}> : () -> i64
    neura.br %2, %3 : i32, i64 to ^bb1
  ^bb1(%4: i32, %5: i64):
    %6 = "neura.icmp"(%5, %1) <{cmpType = "slt"}> : (i64, i64) -> i1
    neura.cond_br %6 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %7 = neura.load_indexed %arg0[%5 : i64] !llvm.ptr : i32
    %8 = "neura.add"(%4, %7) : (i32, i32) -> i32
    %9 = "neura.add"(%5) {rhs_value = 1 : i64} : (i64) -> i64
    neura.br %8, %9 : i32, i64 to ^bb1
  ^bb3:
    "neura.return"(%4) : (i32) -> ()
  }
}
