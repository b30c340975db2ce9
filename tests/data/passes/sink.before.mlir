// void kernel(int *a, int *b, int n) { for (int i = 0; i < n; i++) { int t = i * 3; for (int j = 0; j < n; j++) a[j] += t + i; } }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %2 : i1 then to ^bb2 else to ^bb6
  ^bb2:
    %3 = "neura.mul"(%1) {rhs_value = 3 : i32} : (i32) -> i32
    %4 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %4 : i32 to ^bb3
  ^bb3(%5: i32):
    %6 = "neura.icmp"(%5, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %6 : i1 then to ^bb4 else to ^bb5
  ^bb4:
    %7 = "neura.add"(%3, %1) : (i32, i32) -> i32
    %8 = neura.sext %5 : i32 -> i64
    %9 = "neura.gep"(%arg0, %8) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %10 = "neura.load"(%9) : (!llvm.ptr) -> i32
    %11 = "neura.add"(%10, %7) : (i32, i32) -> i32
    "neura.store"(%11, %9) : (i32, !llvm.ptr) -> ()
    %12 = "neura.add"(%5) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %12 : i32 to ^bb3
  ^bb5:
    %13 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %13 : i32 to ^bb1
  ^bb6:
    "neura.return"() : () -> ()
  }
}
