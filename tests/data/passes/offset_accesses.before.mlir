// plan at depth 1: offsets
// void kernel(int *a, int *b, int n) { for (int i = 0; i < n; i++) a[i] = b[i] + b[i + 1] * b[i + 2]; }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %2 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %3 = neura.sext %1 : i32 -> i64
    %4 = "neura.gep"(%arg1, %3) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %5 = "neura.load"(%4) : (!llvm.ptr) -> i32
    %6 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    %7 = neura.sext %6 : i32 -> i64
    %8 = "neura.gep"(%arg1, %7) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %9 = "neura.load"(%8) : (!llvm.ptr) -> i32
    %10 = "neura.add"(%1) {rhs_value = 2 : i32} : (i32) -> i32
    %11 = neura.sext %10 : i32 -> i64
    %12 = "neura.gep"(%arg1, %11) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %13 = "neura.load"(%12) : (!llvm.ptr) -> i32
    %14 = "neura.mul"(%9, %13) : (i32, i32) -> i32
    %15 = "neura.add"(%5, %14) : (i32, i32) -> i32
    %16 = neura.sext %1 : i32 -> i64
    %17 = "neura.gep"(%arg0, %16) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    "neura.store"(%15, %17) : (i32, !llvm.ptr) -> ()
    %18 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %18 : i32 to ^bb1
  ^bb3:
    "neura.return"() : () -> ()
  }
}
