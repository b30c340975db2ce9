// plan at depth 1: packs
// int kernel(const short *a, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[2 * i] * a[2 * i + 1]; return s; }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: i32) -> i32 attributes {accelerator = "neura", graft.pointees = ["i16", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0, %0 : i32, i32 to ^bb1
  ^bb1(%1: i32, %2: i32):
    %3 = "neura.icmp"(%2, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %3 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %4 = "neura.mul"(%2) {lhs_value = 2 : i32} : (i32) -> i32
    %5 = neura.sext %4 : i32 -> i64
    %6 = "neura.gep"(%arg0, %5) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %7 = "neura.load"(%6) : (!llvm.ptr) -> i16
    %8 = neura.sext %7 : i16 -> i32
    %9 = "neura.mul"(%2) {lhs_value = 2 : i32} : (i32) -> i32
    %10 = "neura.add"(%9) {rhs_value = 1 : i32} : (i32) -> i32
    %11 = neura.sext %10 : i32 -> i64
    %12 = "neura.gep"(%arg0, %11) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %13 = "neura.load"(%12) : (!llvm.ptr) -> i16
    %14 = neura.sext %13 : i16 -> i32
    %15 = "neura.mul"(%8, %14) : (i32, i32) -> i32
    %16 = "neura.add"(%1, %15) : (i32, i32) -> i32
    %17 = "neura.add"(%2) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %16, %17 : i32, i32 to ^bb1
  ^bb3:
    "neura.return"(%1) : (i32) -> ()
  }
}
