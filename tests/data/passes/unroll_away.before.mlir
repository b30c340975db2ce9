// plan at depth 2: vanishes
// void kernel(int *a, int *b, int n) { for (int i = 0; i < n; i++) for (int k = 0; k < 2; k++) a[i] += b[i + k]; }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    %3 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.cond_br %2 : i1 then %3 : i32 to ^bb2 else to ^bb5
  ^bb2(%4: i32):
    %5 = "neura.icmp"(%4) <{cmpType = "slt"}> {rhs_value = 2 : i32} : (i32) -> i1
    neura.cond_br %5 : i1 then to ^bb3 else to ^bb4
  ^bb3:
    %6 = "neura.add"(%1, %4) : (i32, i32) -> i32
    %7 = neura.sext %6 : i32 -> i64
    %8 = "neura.gep"(%arg1, %7) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %9 = "neura.load"(%8) : (!llvm.ptr) -> i32
    %10 = neura.sext %1 : i32 -> i64
    %11 = "neura.gep"(%arg0, %10) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %12 = "neura.load"(%11) : (!llvm.ptr) -> i32
    %13 = "neura.add"(%12, %9) : (i32, i32) -> i32
    "neura.store"(%13, %11) : (i32, !llvm.ptr) -> ()
    %14 = "neura.add"(%4) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %14 : i32 to ^bb2
  ^bb4:
    %15 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %15 : i32 to ^bb1
  ^bb5:
    "neura.return"() : () -> ()
  }
}
