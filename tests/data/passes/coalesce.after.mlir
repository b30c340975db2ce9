module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = neura.sext %arg2 : i32 -> i64
    %1 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    %2 = "neura.icmp"(%1, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    %3 = "neura.constant"() <{value = 0 : i64}> : () -> i64
    %4 = "neura.sel"(%2, %0, %3) : (i1, i64, i64) -> i64
    %5 = "neura.mul"(%4) {rhs_value = 8 : i64} : (i64) -> i64
    neura.br %3 : i64 to ^bb1
  ^bb1(%6: i64):
    %7 = "neura.icmp"(%6, %5) <{cmpType = "slt"}> : (i64, i64) -> i1
    neura.cond_br %7 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %8 = "neura.udiv"(%6) {rhs_value = 8 : i64} : (i64) -> i64
    %9 = "neura.cast"(%8) <{cast_type = "trunc"}> : (i64) -> i32
    %10 = "neura.urem"(%6) {rhs_value = 8 : i64} : (i64) -> i64
    %11 = "neura.cast"(%10) <{cast_type = "trunc"}> : (i64) -> i32
    %12 = "neura.mul"(%9) {rhs_value = 16 : i32} : (i32) -> i32
    %13 = "neura.add"(%12, %11) : (i32, i32) -> i32
    neura.store_indexed %9 to %arg0[%13 : i32] !llvm.ptr : i32
    %14 = "neura.add"(%6) {rhs_value = 1 : i64} : (i64) -> i64
    neura.br %14 : i64 to ^bb1
  ^bb3:
    "neura.return"() : () -> ()
  }
}
