// plan at depth 1: unroll=2
// void kernel(int *a, int *b, int n) { for (int i = 0; i < 4; i++) { int s = 0; for (int k = 0; k < n; k++) s += b[k] * i; a[i] = s; } }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1) <{cmpType = "slt"}> {rhs_value = 4 : i32} : (i32) -> i1
    %3 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.cond_br %2 : i1 then %3, %3 : i32, i32 to ^bb2 else to ^bb5
  ^bb2(%4: i32, %5: i32):
    %6 = "neura.icmp"(%5, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %6 : i1 then to ^bb3 else to ^bb4
  ^bb3:
    %7 = neura.sext %5 : i32 -> i64
    %8 = "neura.gep"(%arg1, %7) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %9 = "neura.load"(%8) : (!llvm.ptr) -> i32
    %10 = "neura.mul"(%9, %1) : (i32, i32) -> i32
    %11 = "neura.add"(%4, %10) : (i32, i32) -> i32
    %12 = "neura.add"(%5) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %11, %12 : i32, i32 to ^bb2
  ^bb4:
    %13 = neura.sext %1 : i32 -> i64
    %14 = "neura.gep"(%arg0, %13) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    "neura.store"(%4, %14) : (i32, !llvm.ptr) -> ()
    %15 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %15 : i32 to ^bb1
  ^bb5:
    "neura.return"() : () -> ()
  }
}
