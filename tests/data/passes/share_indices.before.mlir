// void kernel(int *a, int *b, int n) { for (int i = 0; i < n; i++) a[i] = b[i * 3 + n] + b[i * 3 + n + 1]; }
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
    %5 = neura.sext %4 : i32 -> i64
    %6 = "neura.gep"(%arg1, %5) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %7 = "neura.load"(%6) : (!llvm.ptr) -> i32
    %8 = "neura.mul"(%1) {rhs_value = 3 : i32} : (i32) -> i32
    %9 = "neura.add"(%8, %arg2) : (i32, i32) -> i32
    %10 = "neura.add"(%9) {rhs_value = 1 : i32} : (i32) -> i32
    %11 = neura.sext %10 : i32 -> i64
    %12 = "neura.gep"(%arg1, %11) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %13 = "neura.load"(%12) : (!llvm.ptr) -> i32
    %14 = "neura.add"(%7, %13) : (i32, i32) -> i32
    %15 = neura.sext %1 : i32 -> i64
    %16 = "neura.gep"(%arg0, %15) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    "neura.store"(%14, %16) : (i32, !llvm.ptr) -> ()
    %17 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %17 : i32 to ^bb1
  ^bb3:
    "neura.return"() : () -> ()
  }
}
