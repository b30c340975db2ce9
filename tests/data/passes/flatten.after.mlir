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
    %7 = "neura.cast"(%6) <{cast_type = "trunc"}> : (i64) -> i32
    %8 = "neura.icmp"(%6, %5) <{cmpType = "slt"}> : (i64, i64) -> i1
    neura.cond_br %8 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    "neura.store_indexed"(%arg0, %7) <{operandSegmentSizes = array<i32: 0, 1, 1>}> {lhs_value = 1 : i32} : (!llvm.ptr, i32) -> ()
    %9 = "neura.add"(%6) {rhs_value = 1 : i64} : (i64) -> i64
    neura.br %9 : i64 to ^bb1
  ^bb3:
    "neura.return"() : () -> ()
  }
}
