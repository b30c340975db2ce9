// plan at depth 1: interchanges
// void kernel(int *a, int *b, int n) { for (int j = 0; j < 8; j++) for (int i = 0; i < n; i++) a[i * 8 + j] += j; }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1) <{cmpType = "slt"}> {rhs_value = 8 : i32} : (i32) -> i1
    %3 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.cond_br %2 : i1 then %3 : i32 to ^bb2 else to ^bb5
  ^bb2(%4: i32):
    %5 = "neura.icmp"(%4, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %5 : i1 then to ^bb3 else to ^bb4
  ^bb3:
    %6 = "neura.mul"(%4) {rhs_value = 8 : i32} : (i32) -> i32
    %7 = "neura.add"(%6, %1) : (i32, i32) -> i32
    %8 = neura.sext %7 : i32 -> i64
    %9 = "neura.gep"(%arg0, %8) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %10 = "neura.load"(%9) : (!llvm.ptr) -> i32
    %11 = "neura.add"(%10, %1) : (i32, i32) -> i32
    "neura.store"(%11, %9) : (i32, !llvm.ptr) -> ()
    %12 = "neura.add"(%4) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %12 : i32 to ^bb2
  ^bb4:
    %13 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %13 : i32 to ^bb1
  ^bb5:
    "neura.return"() : () -> ()
  }
}
